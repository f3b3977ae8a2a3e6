package api

import (
	"net/http"

	"github.com/labstack/echo/v4"
)

func (h handlers) Capture(c echo.Context) error {
	return call(c, http.StatusCreated, h.appliance.Capture)
}

func (h handlers) ListDrafts(c echo.Context) error {
	return answer(c, http.StatusOK)(h.appliance.Drafts(contextOf(c)))
}

func (h handlers) GetDraft(c echo.Context, id string) error {
	return answer(c, http.StatusOK)(h.appliance.Draft(contextOf(c), id))
}

func (h handlers) SaveDraft(c echo.Context, id string) error {
	return callOn(c, http.StatusCreated, id, h.appliance.SaveDraft)
}

func (h handlers) DiscardDraft(c echo.Context, id string) error {
	return noContent(c, h.appliance.DiscardDraft(contextOf(c), id))
}
