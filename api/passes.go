package api

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/reprobox/reprobox/api/internal/routes"
)

func (h handlers) IssuePass(c echo.Context, id string) error {
	return answer(c, http.StatusCreated)(h.appliance.Passes.Issue(contextOf(c), id))
}

func (h handlers) GetPass(c echo.Context, id string, params routes.GetPassParams) error {
	wait, err := parseWait(params.Wait)
	if err != nil {
		return err
	}
	return answer(c, http.StatusOK)(h.appliance.Passes.Get(contextOf(c), id, wait))
}
