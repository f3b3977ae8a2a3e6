package api

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/reprobox/reprobox/api/internal/routes"
	"github.com/reprobox/reprobox/appliance"
)

func (h handlers) StartRun(c echo.Context) error {
	return call(c, http.StatusAccepted, h.appliance.StartRun)
}

func (h handlers) ListRuns(c echo.Context, params routes.ListRunsParams) error {
	return answer(c, http.StatusOK)(h.appliance.ListRuns(contextOf(c), params.Card, appliance.Page{Limit: params.Limit, Cursor: params.Cursor}))
}

func (h handlers) GetRun(c echo.Context, id string, params routes.GetRunParams) error {
	wait, err := parseWait(params.Wait)
	if err != nil {
		return err
	}
	return answer(c, http.StatusOK)(h.appliance.Run(contextOf(c), id, wait))
}

func (h handlers) CancelRun(c echo.Context, id string) error {
	return noContent(c, h.appliance.CancelRun(contextOf(c), id))
}

func (h handlers) GetBlob(c echo.Context, sha256 string) error {
	content, err := h.appliance.Blob(contextOf(c), sha256)
	if err != nil {
		return err
	}
	return sendBlob(c, content)
}

func (h handlers) StartVerification(c echo.Context) error {
	return call(c, http.StatusAccepted, h.appliance.StartVerification)
}

func (h handlers) GetVerification(c echo.Context, id string, params routes.GetVerificationParams) error {
	wait, err := parseWait(params.Wait)
	if err != nil {
		return err
	}
	return answer(c, http.StatusOK)(h.appliance.Verification(contextOf(c), id, wait))
}
