package web

import (
	"context"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/reprobox/reprobox/appliance/lists"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore"
)

const cardsOnAPage = 48

type libraryView struct {
	model.CardList
	Search string
	Sort   cardstore.Order
	// Later is set on every page but the first.
	Later  bool
	Drafts []model.Draft
}

func (s *Site) libraryPage(c echo.Context) error {
	window := lists.Page{Limit: cardsOnAPage, Cursor: c.QueryParam("cursor")}
	return s.follow(c, briskly, func(ctx context.Context) (page, error) {
		view := libraryView{Search: c.QueryParam("q"), Sort: cardstore.Order(c.QueryParam("sort")), Later: window.Cursor != ""}
		drafts, err := s.appliance.Drafts.List(ctx)
		if view.Drafts = drafts.Drafts; err == nil {
			view.CardList, err = s.appliance.Cards.Latest(ctx, view.Search, view.Sort, window)
		}
		return page{Template: "library", Title: "Library", Section: "library", Styles: []string{"library.css"}, Scripts: []string{"library.js", "search.js", "selection.js"}, Data: view}, err
	})
}

func (s *Site) captureSample(c echo.Context) error {
	card, err := s.appliance.Sample.Capture(c.Request().Context())
	if err != nil {
		return err
	}
	return c.JSON(http.StatusCreated, card)
}
