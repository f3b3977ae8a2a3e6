package api

import (
	"net/http"

	"github.com/labstack/echo/v4"
)

func (h handlers) GetRunMeasurements(c echo.Context, id string) error {
	return answer(c, http.StatusOK)(h.appliance.Runs.Measurements(contextOf(c), id))
}

func (h handlers) AddFinding(c echo.Context, id string) error {
	return callOn(c, http.StatusCreated, id, h.appliance.Findings.Add)
}

func (h handlers) ListFindings(c echo.Context, id string) error {
	return answer(c, http.StatusOK)(h.appliance.Findings.List(contextOf(c), id))
}

func (h handlers) RemoveFinding(c echo.Context, id, finding string) error {
	return noContent(c, h.appliance.Findings.Remove(contextOf(c), id, finding))
}
