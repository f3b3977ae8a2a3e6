package web

import (
	"html/template"
	"strings"
	"testing"

	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

func TestARunsPageShowsValuesAndLeadsAsText(t *testing.T) {
	parts := template.Must(template.New("").Funcs(formats).ParseFS(files, "templates/parts/causes.html"))
	render := func(name string, data any) string {
		var page strings.Builder
		if err := parts.ExecuteTemplate(&page, name, data); err != nil {
			t.Fatal(err)
		}
		return page.String()
	}
	check := card.Step{Action: card.Expect, Element: card.Element{Selector: "p"}, Text: new("72")}
	run := evidence.Run{
		Checks: []evidence.Check{{Step: 1, Status: evidence.Fail, Actual: "42"}, {Step: 2, Status: evidence.Fail, Actual: `missing: no element matches selector "p"`}},
		Leads:  []evidence.Lead{{Step: 1, Method: "GET", URL: "https://shop.test/cart", Fields: "/<b>"}},
	}
	page := render("origins", runView{Run: run, Origins: originsOf(run, []card.Step{check, check})})
	if !strings.Contains(page, "/cart /&lt;b&gt;") || strings.Count(page, "data-origin") != 1 {
		t.Error(page)
	}
	run.Options.App = "dist"
	if page = render("origins", runView{Run: run, Origins: originsOf(run, []card.Step{check})}); strings.Contains(page, "data-origin") || !strings.Contains(page, "--origin step:1") {
		t.Error(page)
	}
	page = render("locals", card.ConsoleEntry{Locals: map[string]string{"title": `"<i>"`}, Callers: []card.Call{{Source: "a.js:8", Locals: map[string]string{"user": "{}"}}}})
	if !strings.Contains(page, "&lt;i&gt;") || !strings.Contains(page, "a.js:8") || !strings.Contains(page, "<dt>user</dt>") {
		t.Error(page)
	}
}
