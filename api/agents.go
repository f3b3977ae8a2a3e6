package api

import (
	"net/http"

	"github.com/labstack/echo/v4"
)

func (h handlers) GetAgentSettings(c echo.Context) error {
	return answer(c, http.StatusOK)(h.appliance.Agents.Get(contextOf(c)))
}

func (h handlers) ChangeAgentSettings(c echo.Context) error {
	return call(c, http.StatusOK, h.appliance.Stages.ChangeAgentSettings)
}
