package api

import (
	"net/http"

	"github.com/labstack/echo/v4"
)

func (h handlers) Capture(c echo.Context) error {
	return call(c, http.StatusCreated, h.appliance.Stages.Capture)
}

func (h handlers) ListDrafts(c echo.Context) error {
	return answer(c, http.StatusOK)(h.appliance.Drafts.List(contextOf(c)))
}

func (h handlers) GetDraft(c echo.Context, id string) error {
	return answer(c, http.StatusOK)(h.appliance.Drafts.Get(contextOf(c), id))
}

func (h handlers) SaveDraft(c echo.Context, id string) error {
	return callOn(c, http.StatusCreated, id, h.appliance.Drafts.Save)
}

func (h handlers) DiscardDraft(c echo.Context, id string) error {
	return noContent(c, h.appliance.Drafts.Discard(contextOf(c), id))
}
