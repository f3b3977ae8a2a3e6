package api

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/reprobox/reprobox/api/internal/routes"
)

func (h handlers) DeleteCard(c echo.Context, id string, params routes.DeleteCardParams) error {
	return answer(c, http.StatusOK)(h.appliance.Housekeeping.DeleteCard(contextOf(c), id, params.AllRevisions))
}

func (h handlers) DeleteRun(c echo.Context, id string) error {
	return noContent(c, h.appliance.Housekeeping.DeleteRun(contextOf(c), id))
}

func (h handlers) CollectGarbage(c echo.Context) error {
	return call(c, http.StatusOK, h.appliance.Housekeeping.GC)
}

func (h handlers) CheckStore(c echo.Context) error {
	return answer(c, http.StatusOK)(h.appliance.Housekeeping.CheckStore(contextOf(c)))
}
