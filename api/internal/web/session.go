package web

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/reprobox/reprobox/appliance/access"
)

const sessionLife = 30 * 24 * time.Hour

// A browser shows its session's key in a header, or where it can set none, in the address.
// In static, keep-key.js stores the key, key.js adds it to requests, and unlock.js to the address of a page.
const (
	keyHeader    = "Reprobox-Session-Key"
	keyParameter = "session_key"
)

// WithSession turns a signed-in browser's cookie and key into the bearer token
// that it signed in with, so that the API's check decides on every request.
func (s *Site) WithSession(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		r := c.Request()
		if r.Header.Get(echo.HeaderAuthorization) != "" {
			return next(c)
		}
		key := takeKey(r)
		session, err := s.sessionOf(r)
		if errors.Is(err, access.ErrNoSession) {
			return next(c)
		} else if err != nil {
			return err
		}
		// Another site may link to a page, and do nothing else.
		opensPage := !changes(r) && s.Serves(r)
		if s.foreign(r) && (!opensPage || r.Header.Get("Sec-Fetch-Dest") != "document") {
			return errForeignOrigin
		}
		switch {
		case session.HasKey(key) || showsPicture(c) && session.HasPicturePass(key):
		case opensPage && wantsPage(r) && r.Header.Get(keyHeader) == "":
			return serveUnlock(c)
		default:
			return next(c)
		}
		r.Header.Set(echo.HeaderAuthorization, "Bearer "+session.Token)
		c.Set(picturePassKey, session.PicturePass())
		ctx, stop := access.Until(r.Context(), func(ctx context.Context) error {
			return only(access.ErrNoSession, s.appliance.Tokens.CheckSession(ctx, session))
		})
		defer stop()
		c.SetRequest(r.WithContext(ctx))
		return next(c)
	}
}

// only drops any error but wanted: an outage ends nobody's access.
func only(wanted, err error) error {
	if errors.Is(err, wanted) {
		return wanted
	}
	return nil
}

// takeKey leaves no key in the address, which may be handed on.
func takeKey(r *http.Request) string {
	key := r.URL.Query().Get(keyParameter)
	r.URL.RawQuery = strings.Join(slices.DeleteFunc(strings.Split(r.URL.RawQuery, "&"), func(pair string) bool {
		return strings.HasPrefix(pair, keyParameter+"=")
	}), "&")
	return cmp.Or(r.Header.Get(keyHeader), key)
}

// serveUnlock answers with a page whose script asks again with the key.
func serveUnlock(c echo.Context) error {
	page, err := files.ReadFile("templates/unlock.html")
	if err != nil {
		return err
	}
	return c.HTMLBlob(http.StatusOK, page)
}

func (s *Site) sessionOf(r *http.Request) (access.Session, error) {
	for _, cookie := range r.CookiesNamed(cookieName(r)) {
		sealed, _ := base64.RawURLEncoding.DecodeString(cookie.Value) // What does not decode does not unseal.
		if session, err := s.appliance.Tokens.OpenSession(r.Context(), sealed); !errors.Is(err, access.ErrNoSession) {
			return session, err
		}
	}
	return access.Session{}, access.ErrNoSession
}

// cookieName keeps two appliances on one host apart, as cookies ignore ports.
func cookieName(r *http.Request) string {
	sum := sha256.Sum256([]byte(r.Host))
	return fmt.Sprintf("reprobox_session_%x", sum[:3])
}

// startSession leads to the path next, whose script takes the key from its address.
func (s *Site) startSession(c echo.Context, token, next string) error {
	to, err := url.Parse(next)
	if err != nil {
		return err
	}
	session, sealed, err := s.appliance.Tokens.StartSession(token, sessionLife)
	if err != nil {
		return err
	}
	s.setCookie(c, base64.RawURLEncoding.EncodeToString(sealed), int(sessionLife.Seconds()))
	to.RawQuery = strings.TrimSuffix(keyParameter+"="+session.Key+"&"+to.RawQuery, "&")
	return c.Redirect(http.StatusSeeOther, to.String())
}

func (s *Site) signOut(c echo.Context) error {
	r := c.Request()
	if s.foreign(r) {
		return errForeignOrigin
	}
	session, err := s.sessionOf(r)
	if err == nil {
		err = s.appliance.Tokens.EndSession(r.Context(), session)
	}
	if err != nil && !errors.Is(err, access.ErrNoSession) {
		return err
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
