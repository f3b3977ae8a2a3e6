package web

import (
	"crypto/rand"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/reprobox/reprobox/appliance/access"
	"github.com/reprobox/reprobox/appliance/model"
)

const (
	ticketLife    = time.Hour
	maxSignInForm = 16 << 10
)

// A ticket stands for a token in a link, so that the token is in no URL and no log.
type ticket struct {
	token     string
	expiresAt time.Time
}

type tickets struct {
	mu     sync.Mutex
	unused map[string]ticket
}

func (t *tickets) issue(address, token, next string) model.SignIn {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.unused == nil {
		t.unused = map[string]ticket{}
	}
	maps.DeleteFunc(t.unused, func(_ string, old ticket) bool { return time.Now().After(old.expiresAt) })
	code, expiresAt := strings.ToLower(rand.Text()), time.Now().UTC().Add(ticketLife)
	t.unused[code] = ticket{token, expiresAt}
	return model.SignIn{URL: address + withNext("/signin/"+code, next), ExpiresAt: expiresAt}
}

func (t *tickets) redeem(code string) (token string, valid bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	found := t.unused[code]
	delete(t.unused, code)
	return found.token, time.Now().Before(found.expiresAt)
}

// FirstSignInLink is the link that a server prints when it starts.
func (s *Site) FirstSignInLink(token string) (string, error) {
	address, err := s.ownAddress()
	return s.tickets.issue(address, token, "").URL, err
}

// SignInLink returns a link that signs one browser in with the token that r has passed the API's check with.
func (s *Site) SignInLink(r *http.Request, next string) (model.SignIn, error) {
	if next != "" && ownPath(next) != next {
		return model.SignIn{}, badRequest("next is not a path of this appliance; write it like /cards/ID")
	}
	address, err := s.Address(r)
	if err != nil {
		return model.SignIn{}, err
	}
	_, token, _ := strings.Cut(r.Header.Get(echo.HeaderAuthorization), " ")
	return s.tickets.issue(address, strings.TrimSpace(token), next), nil
}

// AnnotatingLink is a sign-in link to the page on which a person annotates what req names.
func (s *Site) AnnotatingLink(r *http.Request, req model.AnnotatingRequest) (model.SignIn, error) {
	var path string
	switch {
	case req.Stage != "" && req.Run+req.Card == "":
		stage, err := s.appliance.Stages.Get(req.Stage)
		if err != nil {
			return model.SignIn{}, err
		}
		path = "/stages/" + stage.ID
	case req.Run != "" && req.Stage+req.Card == "":
		run, err := s.appliance.Runs.Get(r.Context(), req.Run, 0)
		if err != nil {
			return model.SignIn{}, err
		}
		path = "/runs/" + run.ID
	case req.Card != "" && req.Stage+req.Run == "":
		card, err := s.appliance.Cards.Summary(r.Context(), req.Card)
		if err != nil {
			return model.SignIn{}, err
		}
		path = "/cards/" + card.ID
	default:
		return model.SignIn{}, badRequest(`name one of "stage", "run" and "card"`)
	}
	return s.SignInLink(r, path+"?annotate")
}

type signInView struct{ Next, Trouble string }

func (s *Site) signInPage(c echo.Context) error { return s.askForToken(c, http.StatusOK, "") }

func (s *Site) askForToken(c echo.Context, status int, trouble string) error {
	c.Response().Header().Set(echo.HeaderReferrerPolicy, "strict-origin") // The form must tell its origin.
	return s.render(c, page{Template: "signin", Title: "Sign in", Status: status, Data: signInView{ownPath(c.FormValue("next")), trouble}})
}

func (s *Site) signInWithToken(c echo.Context) error {
	r := c.Request()
	if s.foreign(r) {
		return errForeignOrigin
	}
	r.Body = http.MaxBytesReader(c.Response(), r.Body, maxSignInForm)
	return s.signIn(c, strings.TrimSpace(r.PostFormValue("token")), "That is not a token of this appliance.")
}

func (s *Site) signInWithTicket(c echo.Context) error {
	token, valid := s.tickets.redeem(c.Param("ticket"))
	if !valid && s.config.Elsewhere(c) {
		return nil
	}
	if _, err := s.sessionOf(c.Request()); !valid && err == nil {
		return c.Redirect(http.StatusSeeOther, ownPath(c.FormValue("next"))) // A link that is opened again still leads to its page.
	}
	return s.signIn(c, token, "That sign-in link has been used or is more than an hour old.")
}

func (s *Site) signIn(c echo.Context, token, trouble string) error {
	client := access.Network(c.RealIP())
	if s.guesses.Spent(client) {
		return access.ErrTooManyTries
	}
	err := s.checkToken(c, token)
	if err != nil && s.config.Problem(err, c.Request()).Status == http.StatusUnauthorized {
		s.guesses.Take(client)
		return s.askForToken(c, http.StatusUnauthorized, trouble)
	}
	if err != nil {
		return err
	}
	return s.startSession(c, token, ownPath(c.FormValue("next")))
}

// checkToken asks the API whether it would show the library to this token.
func (s *Site) checkToken(c echo.Context, token string) error {
	r := c.Request().Clone(c.Request().Context())
	r.Method, r.URL = http.MethodGet, &url.URL{Path: "/"}
	r.Header.Set(echo.HeaderAuthorization, "Bearer "+token)
	trial := s.echo.NewContext(r, c.Response())
	trial.SetPath("/")
	return s.config.Guard(func(echo.Context) error { return nil })(trial)
}

// ownPath is next if a redirect to it stays on this site, and else the library's path.
func ownPath(next string) string {
	if _, err := url.Parse(next); err != nil || !strings.HasPrefix(next, "/") || strings.HasPrefix(next, "//") || strings.Contains(next, `\`) {
		return "/"
	}
	return next
}

func withNext(path, next string) string {
	if next == "" || next == "/" {
		return path
	}
	return path + "?next=" + url.QueryEscape(next)
}
