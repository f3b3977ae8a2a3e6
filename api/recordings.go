package api

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"

	"github.com/reprobox/reprobox/appliance/audit"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/card"
)

// recordingsRoute begins the routes that the Chrome extension calls.
const recordingsRoute = "/v1/recordings"

// allowExtension lets the extension call its routes with no permission for this host. They take no cookie.
var allowExtension = middleware.CORSWithConfig(middleware.CORSConfig{
	Skipper:         func(c echo.Context) bool { return !strings.HasPrefix(c.Request().URL.Path, recordingsRoute) },
	AllowOriginFunc: func(origin string) (bool, error) { return strings.HasPrefix(origin, "chrome-extension://"), nil },
})

func (h handlers) GetRecorder(c echo.Context) error {
	caller := audit.CallerOf(contextOf(c))
	return c.JSON(http.StatusOK, model.Recorder{Name: caller.Name, Role: caller.Role})
}

func (h handlers) CreateRecording(c echo.Context) error {
	if c.Request().ContentLength > card.MaxFileSize {
		return &http.MaxBytesError{Limit: card.MaxFileSize}
	}
	return answer(c, http.StatusCreated)(h.appliance.Drafts.FromRecording(contextOf(c), http.MaxBytesReader(c.Response(), c.Request().Body, card.MaxFileSize)))
}

func (h handlers) SaveRecording(c echo.Context, id string) (err error) {
	ctx := contextOf(c)
	address, err := h.site.Address(c.Request())
	if err = cmp.Or(err, h.appliance.Drafts.CheckRecorder(ctx, id)); err != nil {
		return err
	}
	var saved model.SavedRecording
	if saved.Card, err = h.appliance.Drafts.Save(ctx, id, model.SaveRequest{}); err == nil {
		saved.Link, err = h.links.Create(ctx, address, saved.Card.ID, model.ShareRequest{Label: "from the extension"})
	}
	return answer(c, http.StatusCreated)(saved, err)
}

func (h handlers) DiscardRecording(c echo.Context, id string) error {
	if err := h.appliance.Drafts.CheckRecorder(contextOf(c), id); err != nil {
		return err
	}
	return noContent(c, h.appliance.Drafts.Discard(contextOf(c), id))
}
