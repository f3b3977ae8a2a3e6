package api

import (
	"context"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/reprobox/reprobox/api/internal/routes"
	"github.com/reprobox/reprobox/appliance/model"
)

func (h handlers) StartHarden(c echo.Context) error {
	return call(c, http.StatusAccepted, h.appliance.Experiments.StartHarden)
}

func (h handlers) StartShrink(c echo.Context) error {
	return call(c, http.StatusAccepted, h.appliance.Experiments.StartShrink)
}

func (h handlers) ListExperiments(c echo.Context, params routes.ListExperimentsParams) error {
	return answer(c, http.StatusOK)(h.appliance.Experiments.List(contextOf(c), params.Card))
}

func (h handlers) GetExperiment(c echo.Context, id string, params routes.GetExperimentParams) error {
	wait, err := parseWait(params.Wait)
	if err != nil {
		return err
	}
	return answer(c, http.StatusOK)(h.appliance.Experiments.Get(contextOf(c), id, wait))
}

func (h handlers) CancelExperiment(c echo.Context, id string) error {
	return noContent(c, h.appliance.Experiments.Cancel(contextOf(c), id))
}

func (h handlers) SaveHardenFinding(c echo.Context, id string, number int) error {
	return call(c, http.StatusCreated, func(ctx context.Context, req model.SaveFindingRequest) (model.SavedFinding, error) {
		return h.appliance.Experiments.SaveHardenFinding(ctx, id, number, req)
	})
}
