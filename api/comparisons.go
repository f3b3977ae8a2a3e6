package api

import (
	"net/http"

	"github.com/labstack/echo/v4"
)

func (h handlers) CompareRuns(c echo.Context) error {
	return call(c, http.StatusOK, h.appliance.Runs.Compare)
}

func (h handlers) PromoteBaseline(c echo.Context) error {
	return call(c, http.StatusOK, h.appliance.Baselines.Promote)
}

func (h handlers) ListBaselines(c echo.Context) error {
	return answer(c, http.StatusOK)(h.appliance.Baselines.List(contextOf(c)))
}

func (h handlers) GetBaseline(c echo.Context, id string) error {
	return answer(c, http.StatusOK)(h.appliance.Baselines.Get(contextOf(c), id))
}

func (h handlers) RemoveBaseline(c echo.Context, id string) error {
	return noContent(c, h.appliance.Baselines.Remove(contextOf(c), id))
}
