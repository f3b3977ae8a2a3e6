package web

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/labstack/echo/v4"
)

const sessionLife = 30 * 24 * time.Hour

// WithSession turns a signed-in browser's cookie into the bearer token that it
// signed in with, so that the API's check decides on every request.
func (s *Site) WithSession(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		r := c.Request()
		if r.Header.Get(echo.HeaderAuthorization) != "" {
			return next(c)
		}
		token := s.sessionToken(r)
		if token == "" {
			return next(c)
		}
		// Another site may link to a page, and do nothing else.
		followsLink := !changes(r) && s.Serves(r) && r.Header.Get("Sec-Fetch-Dest") == "document"
		if s.foreign(r) && !followsLink {
			return errForeignOrigin
		}
		r.Header.Set(echo.HeaderAuthorization, "Bearer "+token)
		return next(c)
	}
}

func (s *Site) sessionToken(r *http.Request) string {
	for _, cookie := range r.CookiesNamed(cookieName(r)) {
		sealed, err := base64.RawURLEncoding.DecodeString(cookie.Value)
		if token := s.appliance.Tokens.SessionToken(sealed); err == nil && token != "" {
			return token
		}
	}
	return ""
}

// cookieName keeps two appliances on one host apart, as cookies ignore ports.
func cookieName(r *http.Request) string {
	sum := sha256.Sum256([]byte(r.Host))
	return fmt.Sprintf("reprobox_session_%x", sum[:3])
}

func (s *Site) startSession(c echo.Context, token string) error {
	sealed, err := s.appliance.Tokens.SealSession(token, time.Now().Add(sessionLife))
	if err == nil {
		s.setCookie(c, base64.RawURLEncoding.EncodeToString(sealed), int(sessionLife.Seconds()))
	}
	return err
}

func (s *Site) signOut(c echo.Context) error {
	if s.foreign(c.Request()) {
		return errForeignOrigin
	}
	s.setCookie(c, "", -1)
	return c.Redirect(http.StatusSeeOther, "/signin")
}

func (s *Site) setCookie(c echo.Context, value string, seconds int) {
	r := c.Request()
	c.SetCookie(&http.Cookie{
		Name: cookieName(r), Value: value, Path: "/", MaxAge: seconds, HttpOnly: true, SameSite: http.SameSiteLaxMode,
		Secure: c.Scheme() == "https" || strings.EqualFold(s.config.PublicURL, "https://"+r.Host),
	})
}
