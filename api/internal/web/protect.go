package web

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/reprobox/reprobox/appliance/access"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/share"
)

// pagePolicy allows the site's own files and nothing inline. Captured content is
// never served with a type that would let it pass for one of them.
const pagePolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; connect-src 'self'; " +
	"frame-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

var errForeignOrigin = &model.Problem{Status: http.StatusForbidden, Code: model.CodeForeignOrigin,
	Detail: "the request came from a page on another origin; use the appliance's own pages, or send a bearer token"}

// protect sets the headers of every answer, and refuses what another origin's page would change.
func (s *Site) protect(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		header := c.Response().Header()
		header.Set(echo.HeaderContentSecurityPolicy, pagePolicy)
		header.Set(echo.HeaderReferrerPolicy, "no-referrer")
		header.Set(echo.HeaderCacheControl, "no-store")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("X-Robots-Tag", "noindex, nofollow")
		// Under no-referrer a form's origin is "null". That will do where the address is the secret.
		if r := c.Request(); changes(r) && s.foreign(r) && (r.Header.Get("Origin") != "null" || r.Header.Get("Sec-Fetch-Site") != "" || c.IsWebSocket()) {
			return errForeignOrigin
		}
		return next(c)
	}
}

func changes(r *http.Request) bool {
	return r.Method != http.MethodGet && r.Method != http.MethodHead || r.Header.Get("Upgrade") != ""
}

// foreign reports whether a browser says that another origin's page made the request.
// Another port of the same host is another origin, though it gets the same cookies.
func (s *Site) foreign(r *http.Request) bool {
	if site := r.Header.Get("Sec-Fetch-Site"); site != "" {
		return site != "same-origin" && site != "none"
	}
	origin := r.Header.Get("Origin")
	if origin == "" || origin == s.config.PublicURL {
		return false
	}
	u, err := url.Parse(origin)
	return err != nil || u.Host != r.Host
}

const (
	holderKey = "link holder"
	ownerKey  = "owner"
)

// stranger limits a route that anyone may ask for.
func (s *Site) stranger(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if err := s.config.TakeRate(c, ""); err != nil {
			return err
		}
		return next(c)
	}
}

// holder lets through whoever has the link in the path's :token, and ends their request with the link.
func (s *Site) holder(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		holder, err := s.links.Open(c.Request().Context(), c.Param("token"), c.RealIP())
		if err != nil {
			return cmp.Or(s.config.TakeRate(c, ""), err)
		}
		if err := s.config.TakeRate(c, "link "+holder.ID+" "+access.Network(c.RealIP())); err != nil {
			return err
		}
		c.Set(holderKey, holder)
		return until(c, func(ctx context.Context) error { return only(share.ErrDead, holder.Check(ctx)) }, next)
	}
}

// until runs a handler until ended gives a cause, which is then the answer if there is none yet.
func until(c echo.Context, ended func(context.Context) error, handle echo.HandlerFunc) error {
	r := c.Request()
	ctx, stop := access.Until(r.Context(), ended)
	defer stop()
	c.SetRequest(r.WithContext(ctx))
	err := handle(c)
	if ctx.Err() != nil && r.Context().Err() == nil && !c.Response().Committed {
		return context.Cause(ctx)
	}
	return err
}

// stream sends content, and breaks the connection off when the request ends, also under a reader that is slow.
func stream(c echo.Context, contentType string, content io.Reader) error {
	ctx, connection := c.Request().Context(), http.NewResponseController(c.Response())
	defer context.AfterFunc(ctx, func() { _ = connection.SetWriteDeadline(time.Now()) })()
	return c.Stream(http.StatusOK, contentType, content)
}

// holderOf returns the holder of a route that has s.holder, and nil on any other.
func holderOf(c echo.Context) *share.Holder {
	holder, _ := c.Get(holderKey).(*share.Holder)
	return holder
}

// owner lets through whoever the API would, by cookie or by bearer token.
func (s *Site) owner(next echo.HandlerFunc) echo.HandlerFunc {
	return s.WithSession(s.config.Guard(func(c echo.Context) error {
		c.Set(ownerKey, true)
		c.Response().Header().Set(echo.HeaderReferrerPolicy, "same-origin")
		return next(c)
	}))
}
