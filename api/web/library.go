package web

import (
	"github.com/labstack/echo/v4"

	"github.com/reprobox/reprobox/appliance"
)

func (s *Site) libraryPage(c echo.Context) error {
	list, err := s.appliance.LatestCards(c.Request().Context(), c.QueryParam("q"), appliance.Page{})
	if err != nil {
		return err
	}
	return s.render(c, page{Template: "library", Title: "Library", Section: "library", Data: list})
}
