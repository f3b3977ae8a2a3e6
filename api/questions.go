package api

import (
	"net/http"

	"github.com/labstack/echo/v4"
)

func (h handlers) AskReplay(c echo.Context) error {
	return call(c, http.StatusOK, h.appliance.Questions.Ask)
}
