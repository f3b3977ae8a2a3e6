package web

import (
	"net/http"

	"github.com/labstack/echo/v4"
)

// routes lists every page. A route takes s.owner or s.holder, unless anyone may see it.
func (s *Site) routes(e *echo.Echo) {
	e.GET("/static/:name", serveStatic)
	e.GET("/signin", s.signInPage, s.stranger)
	e.POST("/signin", s.signInWithToken, s.stranger)
	e.GET("/signin/:ticket", s.signInWithTicket, s.stranger)
	e.POST("/signout", s.signOut, s.stranger)

	// Chat programs and link checkers ask with HEAD, and people add slashes.
	reading := []string{http.MethodGet, http.MethodHead}
	e.Match(reading, "/s/:token", s.linkPage, s.holder)
	e.Match(reading, "/s/:token/", s.linkPage, s.holder)
	e.Match(reading, "/s/:token/card", s.linkFile, s.holder)
	e.GET("/s/:token/alive", func(c echo.Context) error { return c.NoContent(http.StatusNoContent) }, s.holder)
	e.GET("/s/:token/blob/:hash", s.serveBlob, s.holder)
	e.GET("/s/:token/thumb/:hash", s.serveThumbnail, s.holder)
	e.GET("/s/:token/dom/:hash", s.serveSnapshot, s.holder)

	e.GET("/", s.libraryPage, s.owner)
	e.POST("/demo", s.captureSample, s.owner)
	e.GET("/journeys", s.journeysPage, s.owner)
	e.GET("/changes", s.changesPage, s.owner)
	e.GET("/cards/:id", s.cardPage, s.owner)
	e.GET("/cards/:id/journey", s.journeyPage, s.owner)
	e.GET("/cards/:id/experiments", s.experimentsPage, s.owner)
	e.GET("/cards/:id/cover", s.serveCover, s.owner)
	e.GET("/cards/:id/blob/:hash", s.serveBlob, s.owner)
	e.GET("/cards/:id/thumb/:hash", s.serveThumbnail, s.owner)
	e.GET("/cards/:id/dom/:hash", s.serveSnapshot, s.owner)
	e.GET("/runs", s.runsPage, s.owner)
	e.GET("/runs/:id", s.runPage, s.owner)
	e.GET("/compare", s.comparePage, s.owner)
	e.GET("/stages", s.stagesPage, s.owner)
	e.GET("/notes", s.notesPage, s.owner)
	e.GET("/links", s.linksPage, s.owner)
	e.GET("/agents", s.agentsPage, s.owner)

	s.liveRoutes(e)
}
