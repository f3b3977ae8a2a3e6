package api

import (
	"context"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/reprobox/reprobox/api/internal/routes"
	"github.com/reprobox/reprobox/appliance/model"
)

func (h handlers) StartAnnotating(c echo.Context) error {
	return call(c, http.StatusCreated, func(_ context.Context, req model.AnnotatingRequest) (model.SignIn, error) {
		return h.site.AnnotatingLink(c.Request(), req)
	})
}

func (h handlers) CreateAnnotation(c echo.Context) error {
	return call(c, http.StatusCreated, h.appliance.Annotations.Add)
}

func (h handlers) ListAnnotations(c echo.Context, params routes.ListAnnotationsParams) error {
	wait, err := parseWait(params.Wait)
	if err != nil {
		return err
	}
	return answer(c, http.StatusOK)(h.appliance.Annotations.List(contextOf(c), model.AnnotationQuery{
		Card: params.Card, Run: params.Run, Stage: params.Stage, Status: model.AnnotationStatus(params.Status), Wait: wait,
	}))
}

func (h handlers) GetAnnotation(c echo.Context, id string) error {
	return answer(c, http.StatusOK)(h.appliance.Annotations.Get(contextOf(c), id))
}

func (h handlers) ResolveAnnotation(c echo.Context, id string) error {
	return callOn(c, http.StatusOK, id, h.appliance.Annotations.Resolve)
}

func (h handlers) DeleteAnnotation(c echo.Context, id string) error {
	return noContent(c, h.appliance.Annotations.Delete(contextOf(c), id))
}
