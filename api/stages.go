package api

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/reprobox/reprobox/api/internal/routes"
)

func (h handlers) OpenStage(c echo.Context) error {
	return call(c, http.StatusCreated, h.appliance.Stages.Open)
}

func (h handlers) ListStages(c echo.Context) error {
	return c.JSON(http.StatusOK, h.appliance.Stages.List())
}

func (h handlers) GetStage(c echo.Context, id string) error {
	return answer(c, http.StatusOK)(h.appliance.Stages.Get(id))
}

func (h handlers) CloseStage(c echo.Context, id string) error {
	return noContent(c, h.appliance.Stages.Close(contextOf(c), id))
}

func (h handlers) PlayStage(c echo.Context, id string) error {
	return callOn(c, http.StatusOK, id, h.appliance.Stages.Play)
}

func (h handlers) ResumeStage(c echo.Context, id string) error {
	return callOn(c, http.StatusOK, id, h.appliance.Stages.Resume)
}

func (h handlers) ObserveStage(c echo.Context, id string) error {
	return callOn(c, http.StatusOK, id, h.appliance.Stages.Observe)
}

func (h handlers) ActOnStage(c echo.Context, id string) error {
	return callOn(c, http.StatusOK, id, h.appliance.Stages.Act)
}

func (h handlers) GetStageFrame(c echo.Context, id string, params routes.GetStageFrameParams) error {
	picture, err := h.appliance.Stages.Frame(contextOf(c), id, params.FullPage)
	if err != nil {
		return err
	}
	return c.Blob(http.StatusOK, "image/png", picture)
}

func (h handlers) GetStageEvidence(c echo.Context, id string) error {
	return answer(c, http.StatusOK)(h.appliance.Stages.Evidence(contextOf(c), id))
}

func (h handlers) MeasureStage(c echo.Context, id string) error {
	return answer(c, http.StatusOK)(h.appliance.Stages.Measure(contextOf(c), id))
}

func (h handlers) StopCapture(c echo.Context, id string) error {
	return answer(c, http.StatusCreated)(h.appliance.Stages.StopCapture(contextOf(c), id))
}
