package api

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"
	"github.com/rs/zerolog"

	"github.com/reprobox/reprobox/appliance"
	"github.com/reprobox/reprobox/appliance/access"
	"github.com/reprobox/reprobox/appliance/audit"
	"github.com/reprobox/reprobox/appliance/model"
)

// openRoutes need no token. Every other route does, whoever adds it.
var openRoutes = map[string]bool{"/healthz": true, "/readyz": true, "/openapi.json": true}

// gate lets a request in when its token has the role that its route takes.
type gate struct {
	appliance *appliance.Appliance
	// admin is a hash: hashes have one length, so comparing them does not give away the token's.
	admin [sha256.Size]byte
	rates *rates
	// mounted holds the paths that any token may reach, since all that is behind them goes through REST.
	mounted map[string]bool
}

func newGate(a *appliance.Appliance, adminToken string, rates *rates) *gate {
	return &gate{appliance: a, admin: sha256.Sum256([]byte(adminToken)), rates: rates, mounted: map[string]bool{}}
}

func (g *gate) guard(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if openRoutes[c.Path()] {
			return next(c)
		}
		secret := bearerOf(c.Request())
		token, err := g.identify(contextOf(c), secret)
		if errors.Is(err, access.ErrUnknownToken) {
			return g.refuse(c, secret)
		} else if err != nil {
			return err
		}
		zerolog.Ctx(contextOf(c)).UpdateContext(func(line zerolog.Context) zerolog.Context { return line.Str("token", token.Name) })
		if err := g.admit(c, token); err != nil {
			return err
		}
		ctx := audit.WithCaller(contextOf(c), audit.Caller{
			Name: token.Name, Role: token.Role, Address: c.RealIP(), RequestID: c.Response().Header().Get(echo.HeaderXRequestID),
		})
		if token.Name != access.AdminName {
			var cancel context.CancelFunc
			ctx, cancel = access.Until(ctx, func(ctx context.Context) error {
				if _, err := g.appliance.Tokens.Identify(ctx, secret); errors.Is(err, access.ErrUnknownToken) {
					return context.Canceled
				}
				return nil
			})
			defer cancel()
		}
		c.SetRequest(c.Request().WithContext(ctx))
		return next(c)
	}
}

func bearerOf(r *http.Request) string {
	scheme, secret, _ := strings.Cut(r.Header.Get(echo.HeaderAuthorization), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(secret)
}

func (g *gate) identify(ctx context.Context, secret string) (model.Token, error) {
	if given := sha256.Sum256([]byte(secret)); secret != "" && subtle.ConstantTimeCompare(given[:], g.admin[:]) == 1 {
		return model.Token{Name: access.AdminName, Role: model.RoleAdmin}, nil
	}
	return g.appliance.Tokens.Identify(ctx, secret)
}

func (g *gate) refuse(c echo.Context, secret string) error {
	if err := g.rates.take(c, ""); err != nil {
		return err
	}
	c.Response().Header().Set("WWW-Authenticate", `Bearer realm="reprobox"`)
	if secret == "" {
		return refusal(http.StatusUnauthorized, model.CodeUnauthorized,
			"the request has no token; send the header `Authorization: Bearer TOKEN`, or set REPROBOX_TOKEN for the command line")
	}
	return refusal(http.StatusUnauthorized, model.CodeUnauthorized, "the token is wrong, revoked or expired; use one from `reprobox token create`, "+
		"the REPROBOX_TOKEN that `reprobox serve` was given, or the one in the file `token` in its data folder")
}

func (g *gate) admit(c echo.Context, token model.Token) error {
	if err := g.rates.take(c, "token "+token.Name); err != nil || token.Role == model.RoleAdmin || g.mounted[c.Path()] {
		return err
	}
	needed, err := roleFor(c.Request(), c.Path())
	if err != nil || token.Role.Includes(needed) {
		return err
	}
	return refusal(http.StatusForbidden, model.CodeForbidden, "this takes the role %s, and the token %q has the role %s; ask an admin for a token that has it",
		needed, token.Name, token.Role)
}
