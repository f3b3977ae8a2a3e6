package answer

import (
	"fmt"
	"strings"
	"testing"

	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

func TestABundleThatTheBuildLacksIsReported(t *testing.T) {
	const cdn = "https://cdn.test"
	for name, c := range map[string]struct {
		// The page loads address, which the build lacks, and beside, which it has.
		address, text, beside, besideText string
		dataPaths                         []string
		kept                              int
	}{
		"on the app's site":                 {address: "https://static.shop.test/shop.js", kept: 1},
		"with a hash":                       {address: cdn + "/shop-Aa11Bb22.js", kept: 1},
		"the only script, named as entries": {address: cdn + "/app.js", kept: 1},
		"an entry beside a settings file":   {address: cdn + "/assets/app.js", beside: "/config.js", kept: 1},
		"among the build's files":           {address: cdn + "/v12/assets/cart.js", beside: cdn + "/v12/assets/app.js", kept: 1},
		"styles among the build's files":    {address: cdn + "/v12/assets/cart.css", beside: cdn + "/v12/assets/app.js", kept: 1},
		"it asks the app's server":          {address: cdn + "/cart.js", text: "fetch(`/api/cart/${id}`)", beside: "/app.js", kept: 1},

		"a library":                          {address: cdn + "/htmx.js"},
		"a library at the top of the CDN":    {address: cdn + "/htmx.js", beside: cdn + "/app.js"},
		"a library among the build's files":  {address: cdn + "/js/htmx.js", text: "/*! htmx v2.0.4 */", beside: cdn + "/js/app.js"},
		"a minified library among them":      {address: cdn + "/js/htmx.min.js", beside: cdn + "/js/app.js"},
		"a widget beside the app's entry":    {address: "https://chat.test/widget/main.js", beside: "/app.js"},
		"a service on the app's site":        {address: "https://stats.shop.test/count.js", beside: "/app.js"},
		"a package":                          {address: "https://unpkg.com/a/dist/index.js"},
		"the app spells that path too":       {address: cdn + "/sdk.js", text: `get("/api/cart/7")`, beside: "/app.js", besideText: `fetch("/api/cart/" + id)`},
		"another path that holds the app's":  {address: cdn + "/sdk.js", text: `get("/v2/api/cart/7")`, beside: "/app.js"},
		"named as no part of what is tested": {address: cdn + "/app.js", dataPaths: []string{cdn + "/*"}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			page, files := "", map[string]string{}
			kindOf := func(address string) card.Kind {
				return map[bool]card.Kind{true: card.KindStylesheet, false: card.KindScript}[strings.HasSuffix(address, ".css")]
			}
			run := evidence.Run{Code: []evidence.Code{{URL: c.address, Kind: kindOf(c.address), From: evidence.FromCard}}}
			if c.beside != "" {
				page = `<script src="` + c.beside + `"></script>`
				files[strings.TrimPrefix(strings.TrimPrefix(c.beside, cdn), "/v12")] = "new"
				f.add(card.KindScript, "GET "+c.beside, c.besideText+";")
				run.Code = append(run.Code, evidence.Code{URL: c.beside, Kind: card.KindScript, From: evidence.FromApp})
			}
			files["/"] = page + `<script src="` + c.address + `"></script>`
			f.withFolder(files)
			f.Run.DataPaths = c.dataPaths
			f.add(kindOf(c.address), "GET "+c.address, c.text+";")
			f.add(card.KindFetch, "GET /api/cart/7", "{}")
			f.ask(card.KindDocument, "GET /")
			f.source.Report(&run)
			equal(t, fmt.Sprint(len(run.KeptCode)), fmt.Sprint(c.kept))
		})
	}
}
