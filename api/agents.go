package api

import (
	"net/http"

	"github.com/labstack/echo/v4"
)

func (h handlers) GetAgentSettings(c echo.Context) error {
	return answer(c, http.StatusOK)(h.appliance.AgentSettings(contextOf(c)))
}

func (h handlers) ChangeAgentSettings(c echo.Context) error {
	return call(c, http.StatusOK, h.appliance.ChangeAgentSettings)
}
