package api

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/reprobox/reprobox/api/internal/routes"
)

func (h handlers) FindAffected(c echo.Context) error {
	return call(c, http.StatusOK, h.appliance.Changes.Affected)
}

func (h handlers) BlameRun(c echo.Context, id string, params routes.BlameRunParams) error {
	return answer(c, http.StatusOK)(h.appliance.Changes.Blame(contextOf(c), id, params.Base))
}
