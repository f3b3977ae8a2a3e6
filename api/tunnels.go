package api

import (
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"
	"github.com/rs/zerolog"

	"github.com/reprobox/reprobox/api/internal/tunnel"
	"github.com/reprobox/reprobox/appliance/model"
)

func (h handlers) OpenTunnel(c echo.Context) error {
	if !strings.EqualFold(c.Request().Header.Get(echo.HeaderUpgrade), "websocket") {
		return refusal(http.StatusBadRequest, model.CodeBadRequest, "a tunnel is a WebSocket; a proxy before the appliance must pass the Upgrade header on")
	}
	t, err := tunnel.Accept(c.Response(), c.Request(), func(t *tunnel.Tunnel) { h.appliance.Network.Attach(t) })
	if err != nil {
		zerolog.Ctx(contextOf(c)).Warn().Err(err).Msg("no tunnel") // The request has been answered.
		return nil
	}
	select {
	case <-t.Done():
	case <-contextOf(c).Done(): // Its token was revoked.
		_ = t.Close()
	}
	return nil
}
