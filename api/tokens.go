package api

import (
	"net/http"

	"github.com/labstack/echo/v4"
)

func (h handlers) CreateToken(c echo.Context) error {
	c.Response().Header().Set(echo.HeaderCacheControl, "no-store")
	return call(c, http.StatusCreated, h.appliance.Tokens.Create)
}

func (h handlers) ListTokens(c echo.Context) error {
	return answer(c, http.StatusOK)(h.appliance.Tokens.List(contextOf(c)))
}

func (h handlers) RevokeToken(c echo.Context, name string) error {
	return noContent(c, h.appliance.Tokens.Revoke(contextOf(c), name))
}
