package api

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/reprobox/reprobox/api/internal/routes"
)

func (h handlers) OpenStage(c echo.Context) error {
	return call(c, http.StatusCreated, h.appliance.OpenStage)
}

func (h handlers) ListStages(c echo.Context) error {
	return c.JSON(http.StatusOK, h.appliance.Stages())
}

func (h handlers) GetStage(c echo.Context, id string) error {
	return answer(c, http.StatusOK)(h.appliance.Stage(id))
}

func (h handlers) CloseStage(c echo.Context, id string) error {
	return noContent(c, h.appliance.CloseStage(contextOf(c), id))
}

func (h handlers) PlayStage(c echo.Context, id string) error {
	return callOn(c, http.StatusOK, id, h.appliance.Play)
}

func (h handlers) ResumeStage(c echo.Context, id string) error {
	return callOn(c, http.StatusOK, id, h.appliance.Resume)
}

func (h handlers) ObserveStage(c echo.Context, id string) error {
	return callOn(c, http.StatusOK, id, h.appliance.Observe)
}

func (h handlers) ActOnStage(c echo.Context, id string) error {
	return callOn(c, http.StatusOK, id, h.appliance.Act)
}

func (h handlers) GetStageFrame(c echo.Context, id string, params routes.GetStageFrameParams) error {
	picture, err := h.appliance.StageFrame(contextOf(c), id, params.FullPage)
	if err != nil {
		return err
	}
	return c.Blob(http.StatusOK, "image/png", picture)
}

func (h handlers) GetStageEvidence(c echo.Context, id string) error {
	return answer(c, http.StatusOK)(h.appliance.StageEvidence(contextOf(c), id))
}

func (h handlers) MeasureStage(c echo.Context, id string) error {
	return answer(c, http.StatusOK)(h.appliance.Measure(contextOf(c), id))
}

func (h handlers) StopCapture(c echo.Context, id string) error {
	return answer(c, http.StatusCreated)(h.appliance.StopCapture(contextOf(c), id))
}
