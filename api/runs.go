package api

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/reprobox/reprobox/api/internal/routes"
	"github.com/reprobox/reprobox/appliance/lists"
)

func (h handlers) StartRun(c echo.Context) error {
	return call(c, http.StatusAccepted, h.appliance.Runner.Start)
}

func (h handlers) ListRuns(c echo.Context, params routes.ListRunsParams) error {
	return answer(c, http.StatusOK)(h.appliance.Runs.List(contextOf(c), params.Card, lists.Page{Limit: params.Limit, Cursor: params.Cursor}))
}

func (h handlers) GetRun(c echo.Context, id string, params routes.GetRunParams) error {
	wait, err := parseWait(params.Wait)
	if err != nil {
		return err
	}
	return answer(c, http.StatusOK)(h.appliance.Runs.Get(contextOf(c), id, wait))
}

func (h handlers) CancelRun(c echo.Context, id string) error {
	return noContent(c, h.appliance.Runner.Cancel(contextOf(c), id))
}

func (h handlers) GetBlob(c echo.Context, sha256 string) error {
	content, err := h.appliance.Runs.Blob(contextOf(c), sha256)
	if err != nil {
		return err
	}
	return sendBlob(c, content)
}

func (h handlers) StartVerification(c echo.Context) error {
	return call(c, http.StatusAccepted, h.appliance.Verdicts.Start)
}

func (h handlers) GetVerification(c echo.Context, id string, params routes.GetVerificationParams) error {
	wait, err := parseWait(params.Wait)
	if err != nil {
		return err
	}
	return answer(c, http.StatusOK)(h.appliance.Verdicts.Get(contextOf(c), id, wait))
}
