package api

import (
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/reprobox/reprobox/appliance/model"
)

// openRoutes need no token. Every other route does, whoever adds it.
var openRoutes = map[string]bool{"/healthz": true, "/readyz": true, "/openapi.json": true}

func authenticate(token string) echo.MiddlewareFunc {
	// Hashes have one length, so comparing them does not give away the token's.
	want := sha256.Sum256([]byte(token))
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			if openRoutes[c.Path()] {
				return next(c)
			}
			scheme, given, _ := strings.Cut(c.Request().Header.Get("Authorization"), " ")
			given = strings.TrimSpace(given)
			got := sha256.Sum256([]byte(given))
			switch {
			case !strings.EqualFold(scheme, "Bearer") || given == "":
				return unauthorized(c, "the request has no token; send the header `Authorization: Bearer TOKEN`, or set REPROBOX_TOKEN for the command line")
			case subtle.ConstantTimeCompare(got[:], want[:]) != 1:
				return unauthorized(c, "the token is wrong; use the REPROBOX_TOKEN that `reprobox serve` was given, or the one in the file `token` in its data folder")
			}
			return next(c)
		}
	}
}

func unauthorized(c echo.Context, detail string) error {
	c.Response().Header().Set("WWW-Authenticate", `Bearer realm="reprobox"`)
	return refusal(http.StatusUnauthorized, model.CodeUnauthorized, "%s", detail)
}
