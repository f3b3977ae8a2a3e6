package api

import (
	"context"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/reprobox/reprobox/api/internal/routes"
	"github.com/reprobox/reprobox/api/internal/web"
	"github.com/reprobox/reprobox/appliance/lists"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/card"
)

func (h handlers) UploadCard(c echo.Context) error {
	if c.Request().ContentLength > card.MaxFileSize {
		return &card.LimitError{Limit: card.LimitFileSize, Max: card.MaxFileSize}
	}
	id, isNew, err := h.appliance.Cards.Upload(contextOf(c), callersBody{c.Request().Body})
	status := http.StatusOK
	if isNew {
		status = http.StatusCreated
	}
	return answer(c, status)(model.Created{ID: id}, err)
}

func (h handlers) ListCards(c echo.Context, params routes.ListCardsParams) error {
	return answer(c, http.StatusOK)(h.appliance.Cards.List(contextOf(c), params.Q, lists.Page{Limit: params.Limit, Cursor: params.Cursor}))
}

func (h handlers) InspectCard(c echo.Context, id string) error {
	return answer(c, http.StatusOK)(h.appliance.Cards.Inspect(contextOf(c), id))
}

func (h handlers) GetCardFile(c echo.Context, id string) error {
	file, summary, err := h.appliance.Cards.File(contextOf(c), id)
	if err != nil {
		return err
	}
	return web.SendCard(c, file, summary)
}

func (h handlers) ListExchanges(c echo.Context, id string) error {
	return answer(c, http.StatusOK)(h.appliance.Cards.Exchanges(contextOf(c), id))
}

func (h handlers) GetCardBlob(c echo.Context, id, sha256 string) error {
	content, err := h.appliance.Cards.Blob(contextOf(c), id, sha256)
	if err != nil {
		return err
	}
	return sendBlob(c, content)
}

func (h handlers) ListRevisions(c echo.Context, id string) error {
	return answer(c, http.StatusOK)(h.appliance.Cards.History(contextOf(c), id))
}

func (h handlers) ReviseCard(c echo.Context, id string) error {
	return call(c, http.StatusCreated, func(ctx context.Context, req model.RevisionRequest) (model.CardSummary, error) {
		if req.IfNewest {
			return h.appliance.Revisions.ReviseNewest(ctx, id, req)
		}
		return h.appliance.Revisions.Revise(ctx, id, req)
	})
}
