package web

import (
	"bytes"
	"fmt"
	"image"
	"image/jpeg"
	"image/png"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

func contextFor(method, target string) (echo.Context, *httptest.ResponseRecorder) {
	answer := httptest.NewRecorder()
	return echo.New().NewContext(httptest.NewRequest(method, target, nil), answer), answer
}

func TestEveryTemplateParsesAndEveryFileThatIsNamedExists(t *testing.T) {
	pages, _ := fs.Glob(files, "templates/*.html")
	for _, page := range pages {
		if _, err := templateOf(strings.TrimSuffix(path.Base(page), ".html")); err != nil {
			t.Error(err)
		}
	}
	icons, _ := files.ReadFile("static/icons.svg")
	staticFile, icon := regexp.MustCompile(`(?:"/static/|from "\./)([\w.-]+)`), regexp.MustCompile(`template "icon" "(\w+)"`)
	_ = fs.WalkDir(files, ".", func(name string, _ fs.DirEntry, _ error) error {
		text, _ := files.ReadFile(name)
		for _, named := range staticFile.FindAllSubmatch(text, -1) {
			if _, err := fs.Stat(files, "static/"+string(named[1])); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
		for _, named := range icon.FindAllSubmatch(text, -1) {
			if !bytes.Contains(icons, fmt.Appendf(nil, `id="%s"`, named[1])) {
				t.Errorf("%s: there is no icon %s", name, named[1])
			}
		}
		return nil
	})
}

// brokenCheckout is a run whose cause lies a step and many requests before its failed check.
func brokenCheckout(text string) filmSource {
	run := evidence.Run{
		Status: evidence.Failed,
		Steps:  []evidence.Step{{Status: card.StepOK}, {Status: card.StepFailed}, {Status: card.StepOK}},
		Checks: []evidence.Check{{Name: text, Step: 2, Expected: "$42", Actual: text}},
		Requests: []evidence.Request{
			{Method: "GET", URL: "https://shop.test/favicon.ico", Status: 404},
			{Method: "GET", URL: "https://shop.test/api/total", Status: 500, Step: 1},
		},
		Console: []card.ConsoleEntry{{Level: "error", Text: "no total " + text, Step: 1}},
	}
	for i := range 2 * mostEarlierRows {
		run.Requests = append(run.Requests, evidence.Request{Method: "GET", URL: fmt.Sprint("https://shop.test/", i), Status: 200, Step: 1})
		run.Console = append(run.Console, card.ConsoleEntry{Level: "log", Text: "noise", Step: 1})
	}
	run.Requests = append(run.Requests, evidence.Request{Method: "GET", URL: "https://shop.test/later", Status: 503, Step: 3})
	return filmSource{card: model.Inspection{CardSummary: model.CardSummary{ID: "a", Name: text}}, told: run, drawn: run, base: "/s/token"}
}

func TestAFailedCheckIsShownWithWhatFailedBeforeIt(t *testing.T) {
	source := brokenCheckout("total")
	v := source.verdict()
	if len(v.Causes) != 1 || v.Causes[0].Status != 500 || len(v.Logged) != 1 || !v.Wrong() {
		t.Errorf("the causes are %+v and %+v", v.Causes, v.Logged)
	}
	c, _ := contextFor("GET", "/")
	film := source.view(c)
	if film.Shown.N != 2 || !slices.ContainsFunc(film.Requests.Earlier, filmRequest.failed) || len(film.Console.Earlier) != mostEarlierRows+1 {
		t.Errorf("step %d is shown, after %+v and %+v", film.Shown.N, film.Requests.Earlier, film.Console.Earlier)
	}
	for query, want := range map[string]int{"step=0": 0, "step=3": 3, "step=4": 2, "step=-1": 2, "step=x": 2} {
		if c, _ := contextFor("GET", "/?"+query); source.view(c).Shown.N != want {
			t.Errorf("%s shows step %d", query, source.view(c).Shown.N)
		}
	}
}

func TestALinksPageKeepsMarkupAsTextAndHidesTheLabel(t *testing.T) {
	source := brokenCheckout("<img class=planted>")
	c, answer := contextFor("GET", "/")
	view := linkView{Link: model.Share{Label: "the difficult customer"}, Card: source.card, Verdict: source.verdict(), Film: source.view(c)}
	if err := new(Site).render(c, page{Template: "link", Title: source.card.Name, Data: view}); err != nil {
		t.Fatal(err)
	}
	html := answer.Body.String()
	if !strings.Contains(html, "no total &lt;img class=planted&gt;") || regexp.MustCompile(`<img class=planted|difficult|data-role`).MatchString(html) {
		t.Errorf("the page is:\n%s", html)
	}
}

func TestThePicturePassOpensOnlyPicturesThatAreNamedInFull(t *testing.T) {
	whole := strings.Repeat("a", 64)
	for _, c := range []struct {
		method, route, id, query string
		want                     bool
	}{
		{"GET", "/cards/:id/cover", whole, "", true}, {"GET", "/cards/:id/cover", "a", "", false},
		{"GET", "/cards/:id/thumb/:hash", whole, "", true}, {"GET", "/cards/:id", whole, "", false},
		{"GET", "/v1/journeys", "", "card=" + whole, true}, {"GET", "/v1/journeys", "", "card=" + whole + "&card=a", false},
		{"GET", "/v1/journeys", "", "", false}, {"GET", "/v1/cards/:id/file", whole, "", false}, {"POST", "/cards/:id/cover", whole, "", false},
	} {
		request, _ := contextFor(c.method, "/?"+c.query)
		request.SetPath(c.route)
		request.SetParamNames("id")
		request.SetParamValues(c.id)
		if showsPicture(request) != c.want {
			t.Errorf("%+v", c)
		}
	}
}

func TestTheKeyIsTakenOutOfTheAddress(t *testing.T) {
	r := httptest.NewRequest(http.MethodGet, "/runs?annotate&session_key=K&step=2", nil)
	if key := takeKey(r); key != "K" || r.URL.RequestURI() != "/runs?annotate&step=2" {
		t.Errorf("got %q and %s", key, r.URL)
	}
}

func TestTypedAddressesAreCompleted(t *testing.T) {
	for typed, want := range map[string]string{
		"shop.example.com/cart": "https://shop.example.com/cart false", "localhost:5173": "http://localhost:5173 true",
		"http://127.0.0.1/": "http://127.0.0.1/ true", "http://shop.example.com": "http://shop.example.com false", "": " false",
	} {
		if address, local := completeURL(typed); fmt.Sprint(address, " ", local) != want {
			t.Errorf("%q gives %q, %v", typed, address, local)
		}
	}
}

func TestFormats(t *testing.T) {
	for _, c := range [][2]string{
		{span(59 * time.Second), "under a minute"}, {span(59*time.Minute + 40*time.Second), "1 hour"}, {span(47 * time.Hour), "47 hours"},
		{span(7*24*time.Hour - time.Second), "7 days"}, {size(999), "999 B"}, {size(2_500_000), "2.5 MB"},
		{sentence("échec."), "Échec."}, {sentence(""), ""}, {titleOf(" "), "Untitled card"}, {pathOf("https://a.test/b?c"), "/b?c"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestAThumbnailShowsTheTopOfALongPage(t *testing.T) {
	var picture bytes.Buffer
	_ = png.Encode(&picture, image.NewGray(image.Rect(0, 0, 2*thumbnailWidth, 3000)))
	var drawn thumbnails
	small, err := jpeg.DecodeConfig(bytes.NewReader(drawn.of("long", &picture)))
	if err != nil || small.Width != thumbnailWidth || small.Height != thumbnailWidth {
		t.Errorf("got %+v, %v", small, err)
	}
	if drawn.of("text", strings.NewReader("<svg>")) != nil {
		t.Error("what is no PNG has a thumbnail")
	}
}
