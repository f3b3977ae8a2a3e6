package api

import (
	"net"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"
	"github.com/rs/zerolog"

	"github.com/reprobox/reprobox/api/internal/tunnel"
	"github.com/reprobox/reprobox/appliance/model"
)

func (h handlers) OpenProxy(c echo.Context) error {
	return call(c, http.StatusCreated, h.appliance.Proxies.Open)
}

func (h handlers) GetProxyTraffic(c echo.Context, id string) error {
	return answer(c, http.StatusOK)(h.appliance.Proxies.Traffic(id))
}

func (h handlers) ConnectProxy(c echo.Context, id string) error {
	if !strings.EqualFold(c.Request().Header.Get(echo.HeaderUpgrade), "websocket") {
		return refusal(http.StatusBadRequest, model.CodeBadRequest, "this is a WebSocket; a proxy before the appliance must pass the Upgrade header on")
	}
	answered := false
	err := h.appliance.Proxies.Serve(id, func() (net.Listener, error) {
		answered = true
		return tunnel.AcceptForward(c.Response(), c.Request())
	})
	if err != nil && answered {
		zerolog.Ctx(contextOf(c)).Warn().Err(err).Msg("no socket for the proxy")
		return nil
	}
	return err
}
