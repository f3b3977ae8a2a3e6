package api

import (
	"net/http"

	"github.com/labstack/echo/v4"
)

func (h handlers) GetRunMeasurements(c echo.Context, id string) error {
	return answer(c, http.StatusOK)(h.appliance.RunMeasurements(contextOf(c), id))
}

func (h handlers) AddFinding(c echo.Context, id string) error {
	return callOn(c, http.StatusCreated, id, h.appliance.AddFinding)
}

func (h handlers) ListFindings(c echo.Context, id string) error {
	return answer(c, http.StatusOK)(h.appliance.Findings(contextOf(c), id))
}

func (h handlers) RemoveFinding(c echo.Context, id, finding string) error {
	return noContent(c, h.appliance.RemoveFinding(contextOf(c), id, finding))
}
