package web

import "github.com/labstack/echo/v4"

// routes lists every page. A route takes s.owner or s.holder, unless anyone may see it.
func (s *Site) routes(e *echo.Echo) {
	e.GET("/static/:name", serveStatic)
	e.GET("/signin", s.signInPage)
	e.POST("/signin", s.signInWithToken)
	e.GET("/signin/:ticket", s.signInWithTicket)
	e.POST("/signout", s.signOut)

	e.GET("/s/:token", s.linkPage, s.holder)
	e.GET("/s/:token/card", s.linkFile, s.holder)

	e.GET("/", s.libraryPage, s.owner)
}
