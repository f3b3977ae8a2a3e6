package journey_test

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/reprobox/reprobox/appliance/internal/journey"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func TestValidate(t *testing.T) {
	codes := func(w journey.Walk) string {
		var all []string
		for _, p := range journey.Validate(w) {
			all = append(all, fmt.Sprint(p.Code, " ", p.Step))
		}
		return strings.Join(all, ", ")
	}
	equal(t, codes(refund().walk()), "")

	twice := newCard("", "/").then(click("Add"), card.StepStopped, "").then(click("Pay"), card.StepSkipped, "")
	twice.Outcomes[0].Error = "ambiguous: 2 elements match"
	equal(t, codes(twice.walk()), "no_positive_check 0, target_not_unique 1, unreachable_step 2")

	named := expectText("li", "a")
	named.Name = "item"
	edited := card.Card{Journey: []card.Step{named, {Action: card.Manual}, named, {Action: card.Click}}}
	equal(t, codes(journey.Walk{Card: &edited}), "unreachable_step 3, duplicate_name 3, invalid_step 4")

	equal(t, codes(journey.Walk{Card: &card.Card{Journey: []card.Step{named, click("Pay")}}, Run: &evidence.Run{
		Steps:  []evidence.Step{{Status: card.StepFailed}, {Status: card.StepStopped, Error: "missing: no element matches"}},
		Checks: []evidence.Check{{Step: 1, Actual: "ambiguous: 3 elements match"}},
	}}), "target_not_unique 1, target_missing 2")
}

func TestMarkdown(t *testing.T) {
	b := newCard("Total <b>wrong</b>", "/").then(click("a`b"), card.StepOK, "").then(expectText("#total", "$4"), card.StepFailed, "")
	b.Bug = card.Bug{Description: "# no\n1. [l](http://x) @sam", Expected: "Four dollars."}
	b.Exchanges = []card.Exchange{{Request: card.Request{Method: "GET", URL: site + "/api"}, Response: &card.Response{Status: 500}}}
	run := &evidence.Run{
		Steps:   []evidence.Step{{Status: card.StepOK}, {Status: card.StepFailed}},
		Checks:  []evidence.Check{{Step: 2, Actual: "NaN"}},
		Console: []card.ConsoleEntry{{Level: "log", Text: "chatter"}, {Level: "error", Text: "boom\n```\n# x", Source: "cart.js:3", Step: 1}},
	}
	got := journey.Markdown(journey.Walk{Card: &b.Card, Run: run}, "my bug.card")
	contains(t, got,
		`# Total \<b\>wrong\</b\>`, "\\# no\n1\\. \\[l\\](http:/\\/x) \\@sam",
		"1. `` click button \"a`b\" ``\n2. `expect #total text \"$4\"` **failed**",
		"## Expected\n\nFour dollars.\n\n- Step 2 holds", "## Observed\n\n- Step 2 failed: `NaN`",
		"At step 1, in `cart.js:3`:\n\n````text\nboom\n```\n# x\n````", "`GET https://shop.test/api`: status 500",
		"Viewport: `1920 x 1080`", "reprobox run 'my bug.card'")
	if strings.Contains(got, "chatter") {
		t.Error("a log line is reported as an error")
	}
	contains(t, journey.Markdown(journey.Walk{Card: &b.Card}, ""), "- Step 2 failed\n")
	b.Outcomes[1].Found = new("")
	contains(t, journey.Markdown(journey.Walk{Card: &b.Card}, ""), "- Step 2 failed: `\"\"`")
}

func TestPlaywright(t *testing.T) {
	var blobs card.MemoryBlobs
	upload, _ := card.PutBytes(&blobs, []byte("abc"))
	field := card.Element{Selector: "#f"}
	c := newCard("../My bug\n", "/").Card
	c.Files = map[string]card.Blob{"../a.png": *upload}
	c.Journey = []card.Step{
		{Action: card.Fill, Element: card.Element{Target: &card.Target{Label: "Note"}}, Frame: "#a >> #b", Tab: 1, Value: new("\");\n`${x}\u2028")},
		{Action: card.Click, Element: field, Dialog: &card.Dialog{Accept: true, Text: "yes"}, TimeoutMS: 9},
		{Action: card.Upload, Element: field, Value: new("../a.png")},
		{Action: card.Expect, Name: "gone", Element: field, State: "absent"},
		{Action: card.Manual},
	}
	files := map[string]*bytes.Buffer{}
	warnings, err := journey.Playwright(&c, &blobs, func(name string) (io.Writer, error) {
		files[name] = &bytes.Buffer{}
		return files[name], nil
	})
	if err != nil {
		t.Fatal(err)
	}
	equal(t, strings.Join(slices.Sorted(maps.Keys(files)), " "), "my-bug.har my-bug.spec.mjs my-bug.storage.json my-bug.upload-1 reprobox-replay.mjs")
	equal(t, files["my-bug.upload-1"].String(), "abc")
	contains(t, files["my-bug.spec.mjs"].String(),
		`await (await card.tab(1)).frameLocator("#a").frameLocator("#b").getByLabel("Note", { exact: true }).fill("\");\n`+"`"+`${x}\u2028");`,
		"page.once(\"dialog\", (dialog) => dialog.accept(\"yes\"));\n  await page.locator(\"#f\").click({ timeout: 9 });",
		`setInputFiles({ name: "a.png", mimeType: "image/png", buffer: readFileSync(file("my-bug.upload-1")) })`,
		`await expect.soft(page.locator("#f").filter({ visible: true }), "gone").toHaveCount(0);`, `throw new Error("Step 5 is manual`)
	contains(t, strings.Join(warnings, "\n"), "step 5 is manual", "no positive check")
}
