package importer_test

import (
	"strings"
	"testing"

	"github.com/reprobox/reprobox/appliance/internal/importer"
	"github.com/reprobox/reprobox/cardstore/card"
)

func TestRecorderFlow(t *testing.T) {
	got := mustImport(t, har(page), importer.Input{Journey: []byte(`{"title":"Order","steps":[
		{"type":"setViewport","width":800,"height":600},
		{"type":"navigate","url":"https://shop.test/"},
		{"type":"click","selectors":[["#buy"],["aria/Buy[role=\"button\"]"]]},
		{"type":"change","value":"Sam","selectors":[["aria/Name"],["my-form","input"]]},
		{"type":"change","value":"L","selectors":["#size"],"frame":[0]},
		{"type":"keyDown","key":"Control"},{"type":"keyDown","key":"Enter"},{"type":"keyUp","key":"Enter"},{"type":"keyUp","key":"Control"},
		{"type":"doubleClick","target":"https://pay.test/","selectors":[["text/Pay"]]},
		{"type":"scroll","y":200},
		{"type":"waitForElement","selectors":["li"],"operator":"==","count":2},
		{"type":"waitForElement","selectors":["#total"],"properties":{"innerText":"$4"}},
		{"type":"waitForElement","selectors":["#spinner"],"visible":false},
		{"type":"waitForExpression","expression":"ready"},
		{"type":"click","selectors":[["xpath///a"]]},
		{"type":"emulateNetworkConditions","latency":9},
		{"type":"swipe"}]}`)})
	var steps []string
	for _, step := range got.Journey {
		if step.Action == card.Manual {
			step.Value = nil
		}
		steps = append(steps, step.String())
	}
	equal(t, "steps", steps, []string{
		`click button "Buy"`, `fill my-form input with "Sam"`, `select #size "L" in frame iframe`, `press "Control+Enter"`,
		`dblclick text "Pay" in tab 1`, "scroll to x 0, y 200", "expect li count 2", `expect #total text "$4"`, "expect #spinner absent",
		"manual", "manual", "manual",
	})
	equal(t, "card", []any{got.Name, got.URL, got.Environment.Viewport.Width}, []any{"Order", site + "/", 800})
	contains(t, got.warnings, `step 15 ("waitForExpression")`, "XPath", "emulateNetworkConditions", "swipe")
}

func TestScenarioAsJourney(t *testing.T) {
	scenario := []byte(`{"name":"up","observed":"NaN","steps":[{"action":"upload","selector":"input","value":"a.txt"}]}`)
	got := mustImport(t, har(page), importer.Input{Journey: scenario, Uploads: map[string][]byte{"a.txt": []byte("abc")}})
	equal(t, "card", []any{got.Name, got.URL, got.Bug.Observed, got.Files["a.txt"].Size}, []any{"up", site + "/", "NaN", 3})

	_, _, err := importer.Import(importer.Input{HAR: strings.NewReader(har(page)), Journey: scenario}, &card.MemoryBlobs{})
	if err == nil || !strings.Contains(err.Error(), `"a.txt" was not given`) {
		t.Errorf("got %v", err)
	}
}

func TestCookieExports(t *testing.T) {
	want := []card.Cookie{{Name: "sid", Value: "1", Domain: ".shop.test", Path: "/", Expires: 1900000000, HTTPOnly: true}}
	for _, file := range []string{
		`{"cookies":[{"name":"sid","value":"1","domain":".shop.test","path":"/","expires":1900000000,"httpOnly":true}],"origins":[]}`,
		"\ufeff" + `[{"name":"sid","value":"1","domain":"shop.test","hostOnly":false,"expirationDate":1900000000,"httpOnly":true,"sameSite":null}]`,
		`[{"name":"sid","value":1,"domain":".shop.test","expiry":1900000000000,"httpOnly":true,"sameSite":"unspecified"}]`,
		"# Netscape HTTP Cookie File\r\n#HttpOnly_.shop.test\tTRUE\t/\tFALSE\t1900000000\tsid\t1\r\n",
	} {
		equal(t, file, mustImport(t, har(page), importer.Input{Storage: []byte(file)}).Initial.Cookies, want)
	}
	for _, file := range []string{"", "{}", "sid=1", `{"cookies":3}`, `[{"name":`} {
		if _, _, err := importer.Storage([]byte(file)); err == nil {
			t.Errorf("%q is accepted", file)
		}
	}
}

func TestStorageStateImportsBackTheSame(t *testing.T) {
	first, warnings, err := importer.Storage([]byte(`{"cookies":[{"name":"a","value":"1","domain":"shop.test","expires":-1,"sameSite":"Lax"}],
		"origins":[{"origin":"https://shop.test","localStorage":[{"name":"k","value":"v"}],"indexedDB":[{"name":"db","version":2,"stores":[
		{"name":"s","indexes":[{"name":"i","keyPathArray":["a","b"]}],"records":[{"key":1,"value":{"$":[null]}},
		{"key":2,"valueEncoded":{"o":[{"k":"at","v":{"d":"2024-01-01T00:00:00.000Z"}}],"id":1}},{"key":3,"valueEncoded":{"ref":9}}]}]}]}]}`))
	if err != nil {
		t.Fatal(err)
	}
	contains(t, strings.Join(warnings, ""), "record 3")
	contains(t, quoted(first), `{"$":"object","value":{"$":[null]}}`, `{"at":{"$":"date","value":"2024-01-01T00:00:00.000Z"}}`)
	var file strings.Builder
	if _, err := importer.ExportStorage(&file, first); err != nil {
		t.Fatal(err)
	}
	second, _, err := importer.Storage([]byte(file.String()))
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "state", second, first)
}

func recorded(t *testing.T, file, steps string) (texts []string) {
	for _, step := range mustImport(t, file, importer.Input{Journey: []byte(`{"title":"a","steps":[` + steps + `]}`)}).Journey {
		if step.Action == card.Manual {
			step.Value = nil
		}
		texts = append(texts, step.String())
	}
	return texts
}

func TestARecorderCountIsALeastNumberUnlessItSaysOtherwise(t *testing.T) {
	for members, want := range map[string]string{
		`"count":2`:                                 "expect li count at least 2",
		`"count":1`:                                 "expect li count at least 1",
		`"count":2,"operator":"=="`:                 "expect li count 2",
		`"operator":"=="`:                           "expect li count 1",
		`"count":2,"operator":"<="`:                 "expect li count at most 2",
		`"count":3,"visible":false`:                 "expect li count at most 2",
		`"count":3,"operator":"<=","visible":false`: "expect li count at least 4",
		`"count":3,"operator":"==","visible":false`: "manual",
		`"visible":true`:                            "expect li visible",
	} {
		equal(t, members, recorded(t, har(page), `{"type":"waitForElement","selectors":["li"],`+members+`}`), []string{want})
	}
}

func TestARecorderTargetIsAFrameWhereTheHARShowsOne(t *testing.T) {
	document := func(second int, address, dest, referer, response string) string {
		return entry(second, "GET", address, headerList("Sec-Fetch-Dest", dest, "Referer", referer), response, `"_resourceType":"document"`)
	}
	file := har(entry(0, "GET", "/", "", ok(htmlType, `<iframe src="//plain.test/chat?a=1&amp;b=2"></iframe>`), ""),
		entry(1, "GET", "https://plain.test/chat?a=1&b=2", "", ok(htmlType, "chat"), ""),
		document(2, "https://pay.test/start?id=7", "iframe", site+"/", `"status":302,"redirectURL":"/form"`),
		document(3, "https://pay.test/form", "iframe", site+"/", ok(htmlType, "form")),
		document(4, "https://bank.test/", "iframe", "https://pay.test/", ok(htmlType, "code")),
		document(5, "https://id.test/login", "document", site+"/", ok(htmlType, "login")))
	click := func(target, more string) string {
		return `{"type":"click","selectors":["a"],"target":"` + target + `"` + more + `}`
	}
	equal(t, "steps", recorded(t, file, strings.Join([]string{
		click("https://plain.test/chat?a=1&b=2", ""), click("https://pay.test/form#top", `,"frame":[0]`), click("https://bank.test/", ""),
		click("https://id.test/login", `,"assertedEvents":[{"type":"navigation","url":"https://id.test/consent"}]`), click("https://id.test/consent", ""), click("main", ""),
	}, ",")), []string{
		`click a in frame iframe[src*="//plain.test/chat"]`, `click a in frame iframe[src*="//pay.test/start"] >> iframe`,
		`click a in frame iframe[src*="//pay.test/start"] >> iframe[src*="//bank.test"]`, "click a in tab 1", "click a in tab 1", "click a",
	})
}

func TestARecorderFlowKeepsButtonsModifiersAttributesAndThePhone(t *testing.T) {
	got := mustImport(t, har(page), importer.Input{Journey: []byte(`{"title":"a","steps":[
		{"type":"setViewport","width":390,"height":844,"deviceScaleFactor":3,"isMobile":true,"hasTouch":true},
		{"type":"keyDown","key":"Shift"},{"type":"click","selectors":["a"],"button":"secondary"},{"type":"keyUp","key":"Shift"},
		{"type":"waitForElement","selectors":["a"],"attributes":{"aria-current":"page"}}]}`)})
	equal(t, "device", got.Environment.Device, card.Device{Scale: 3, Touch: true, Mobile: true})
	equal(t, "steps", []any{len(got.Journey), got.Journey[0].Button, got.Journey[0].Modifiers, got.Journey[1].Attribute},
		[]any{2, "right", []string{"Shift"}, map[string]string{"aria-current": "page"}})
}
