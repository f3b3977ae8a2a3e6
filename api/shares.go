package api

import (
	"context"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/reprobox/reprobox/api/internal/routes"
	"github.com/reprobox/reprobox/appliance/model"
)

func (h handlers) CreateShare(c echo.Context, id string) error {
	return call(c, http.StatusCreated, func(ctx context.Context, req model.ShareRequest) (model.Share, error) {
		address, err := h.site.Address(c.Request())
		if err != nil {
			return model.Share{}, err
		}
		return h.links.Create(ctx, address, id, req)
	})
}

func (h handlers) ListShares(c echo.Context, params routes.ListSharesParams) error {
	return answer(c, http.StatusOK)(h.links.List(contextOf(c), params.Card))
}

func (h handlers) RevokeShare(c echo.Context, id string) error {
	return noContent(c, h.links.Revoke(contextOf(c), id))
}

func (h handlers) CreateSignIn(c echo.Context) error {
	return call(c, http.StatusCreated, func(_ context.Context, req model.SignInRequest) (model.SignIn, error) {
		return h.site.SignInLink(c.Request(), req.Next)
	})
}
