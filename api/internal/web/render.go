package web

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"embed"
	"fmt"
	"html/template"
	"net/http"
	"path"
	"sync"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/reprobox/reprobox/appliance/audit"
	"github.com/reprobox/reprobox/appliance/model"
)

//go:embed templates static
var files embed.FS

// page is one answer in the site's layout.
type page struct {
	// Template names a file in templates, whose "main" gets Data.
	Template string
	Data     any
	Title    string
	// Status is 200 unless it is set.
	Status int
	// Section is the entry of the owner's menu that the page belongs to.
	Section string
	// Scripts and Styles name files in static. Scripts are modules.
	Scripts, Styles []string
	// Wide lets the page use all of the window's width.
	Wide bool
	// Version is set on a page that keeps itself up to date; see [Site.follow].
	Version string
	// Role is set by render on an owner's page. It shows the menu, and hides what the token may not do.
	Role model.Role
}

// parsed holds each page's template from its first use, so that a command that shows no page parses none.
var parsed sync.Map

func templateOf(name string) (*template.Template, error) {
	if t, found := parsed.Load(name); found {
		return t.(*template.Template), nil
	}
	t, err := template.New(name).Funcs(formats).ParseFS(files, "templates/parts/*.html", "templates/"+name+".html")
	if err == nil {
		parsed.Store(name, t)
	}
	return t, err
}

func (s *Site) render(c echo.Context, p page) error {
	t, err := templateOf(p.Template)
	if err != nil {
		return err
	}
	if c.Get(ownerKey) != nil {
		p.Role = audit.CallerOf(c.Request().Context()).Role
	}
	var html bytes.Buffer
	if err := t.ExecuteTemplate(&html, "layout", p); err != nil {
		return err
	}
	return c.HTMLBlob(cmp.Or(p.Status, http.StatusOK), withPicturePass(c, html.Bytes()))
}

// staticTypes does not ask the system, which on Windows may call a script plain text.
var staticTypes = map[string]string{".js": "text/javascript; charset=utf-8", ".css": "text/css; charset=utf-8", ".svg": "image/svg+xml"}

func serveStatic(c echo.Context) error {
	name := c.Param("name")
	content, err := files.ReadFile("static/" + name)
	if err != nil {
		return echo.ErrNotFound
	}
	header := c.Response().Header()
	header.Set(echo.HeaderContentType, staticTypes[path.Ext(name)])
	header.Set(echo.HeaderCacheControl, "no-cache")
	header.Set("ETag", fmt.Sprintf(`"%.8x"`, sha256.Sum256(content)))
	http.ServeContent(c.Response(), c.Request(), name, time.Time{}, bytes.NewReader(content))
	return nil
}

// needsRun refuses a token that may only read a page on which all is for changing.
func needsRun(c echo.Context) error {
	if audit.CallerOf(c.Request().Context()).Role.Includes(model.RoleRun) {
		return nil
	}
	return &model.Problem{Status: http.StatusForbidden, Code: model.CodeForbidden, Detail: "this takes a token with the role run, and yours may only read; ask an admin for one"}
}

func badRequest(detail string) error {
	return &model.Problem{Status: http.StatusBadRequest, Code: model.CodeBadRequest, Detail: detail}
}

type errorView struct {
	Icon, Heading, Detail, RequestID string
	// Home is set for those who have a library to go back to.
	Home bool
}

// showError answers a browser with a page, and a program with a problem document.
func (s *Site) showError(err error, c echo.Context) {
	r := c.Request()
	if !wantsPage(r) || c.Response().Committed {
		s.config.WriteProblem(err, c)
		return
	}
	p := s.config.Problem(err, r)
	if p.Status == http.StatusUnauthorized && r.Method == http.MethodGet {
		_ = c.Redirect(http.StatusSeeOther, withNext("/signin", r.URL.RequestURI())) // The caller may be gone.
		return
	}
	view := errorView{Icon: "alert", Heading: "That did not work", Detail: sentence(p.Detail), Home: c.Get(ownerKey) != nil}
	switch {
	case p.Code == model.CodeLinkDead:
		view.Icon, view.Heading = "clock", "This link is no longer active"
		view.Detail = "Links expire, and their owners can revoke them. Ask the person who sent it for a new one."
	case p.Code == model.CodeNotFound:
		view.Icon, view.Heading, view.Detail = "search", "There is no such page", "Check the address for a typo."
		_, signedOut := s.sessionOf(r)
		view.Home = view.Home || signedOut == nil
	case p.Status == http.StatusNotFound:
		view.Icon, view.Heading = "search", "That is not here"
	case p.Status == http.StatusTooManyRequests:
		view.Icon, view.Heading = "clock", "Not just now"
		c.Response().Header().Set(echo.HeaderRetryAfter, "5")
	case p.Status >= http.StatusInternalServerError:
		view.RequestID = c.Response().Header().Get(echo.HeaderXRequestID)
		if !view.Home {
			view.Detail = "The appliance could not answer. Try again in a moment."
		}
	}
	c.Response().Header().Del(echo.HeaderContentLength)
	c.Response().Header().Del(echo.HeaderContentDisposition)
	if s.render(c, page{Template: "error", Title: view.Heading, Status: p.Status, Data: view}) != nil {
		s.config.WriteProblem(err, c)
	}
}
