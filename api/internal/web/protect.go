package web

import (
	"net/http"
	"net/url"

	"github.com/labstack/echo/v4"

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

// holder lets through whoever has the link in the path's :token, while it lasts.
func (s *Site) holder(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		holder, err := s.links.Open(c.Request().Context(), c.Param("token"), c.RealIP())
		if err != nil {
			return err
		}
		c.Set(holderKey, holder)
		return next(c)
	}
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
