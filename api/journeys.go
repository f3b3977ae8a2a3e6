package api

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/reprobox/reprobox/api/internal/routes"
	"github.com/reprobox/reprobox/appliance/model"
)

func (h handlers) DrawJourney(c echo.Context, params routes.DrawJourneyParams) error {
	content, mediaType, err := h.appliance.Journeys.Diagram(contextOf(c), params.Card, params.Run, model.DiagramFormat(params.Format))
	if err != nil {
		return err
	}
	c.Response().Header().Set(echo.HeaderContentSecurityPolicy, "default-src 'none'; sandbox")
	return c.Blob(http.StatusOK, mediaType, content)
}

func (h handlers) ValidateJourney(c echo.Context, id string) error {
	return callOn(c, http.StatusOK, id, h.appliance.Journeys.Validate)
}

func (h handlers) ExportReport(c echo.Context, id string, params routes.ExportReportParams) error {
	report, err := h.appliance.Journeys.ExportReport(contextOf(c), id, params.Run, params.Reference)
	if err != nil {
		return err
	}
	return c.Blob(http.StatusOK, "text/markdown; charset=utf-8", []byte(report))
}

func (h handlers) ExportPlaywright(c echo.Context, id string) error {
	c.Response().Header().Set(echo.HeaderContentType, "application/zip")
	return h.appliance.Journeys.ExportPlaywright(contextOf(c), id, c.Response())
}
