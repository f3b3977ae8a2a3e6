package api

import (
	"net/http"

	"github.com/labstack/echo/v4"
)

func (h handlers) CompareRuns(c echo.Context) error {
	return call(c, http.StatusOK, h.appliance.Compare)
}

func (h handlers) PromoteBaseline(c echo.Context) error {
	return call(c, http.StatusOK, h.appliance.Promote)
}

func (h handlers) ListBaselines(c echo.Context) error {
	return answer(c, http.StatusOK)(h.appliance.Baselines(contextOf(c)))
}

func (h handlers) GetBaseline(c echo.Context, id string) error {
	return answer(c, http.StatusOK)(h.appliance.Baseline(contextOf(c), id))
}

func (h handlers) RemoveBaseline(c echo.Context, id string) error {
	return noContent(c, h.appliance.RemoveBaseline(contextOf(c), id))
}
