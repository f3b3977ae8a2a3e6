package report_test

import (
	"encoding/xml"
	"errors"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
	"github.com/reprobox/reprobox/cmd/reprobox/internal/report"
)

func written(t *testing.T, write func(io.Writer) error) string {
	t.Helper()
	var out strings.Builder
	if err := write(&out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

var suite = report.Report{Entries: []report.Entry{
	{Run: evidence.Run{Name: "login", Status: evidence.Passed, WallMS: 420}, Baselines: []evidence.FrameDiff{{Name: "home", Result: evidence.NotComparable, Reason: "other fonts"}}},
	{Source: "cards/checkout.card", Run: evidence.Run{
		Name: "checkout", Status: evidence.Failed, Reason: "1 check failed", WallMS: 1500,
		Checks:  []evidence.Check{{Name: "total", Status: evidence.Pass}, {Name: "total", Status: evidence.Fail, Expected: "$42", Actual: "NaN", Step: 3}},
		Console: []card.ConsoleEntry{{Level: "log", Text: "hi"}, {Level: "error", Text: "boom", Source: "Cart.jsx:12"}},
	}},
	{Run: evidence.Run{Name: "banner", Status: evidence.Passed}, Baselines: []evidence.FrameDiff{{Name: "top", Result: evidence.Different, Reason: "9 pixels changed"}}},
	{Run: evidence.Run{Name: "strict", Status: evidence.Failed, Reason: "a request missed"}},
	{Source: "cut.card", Run: evidence.Run{Status: evidence.Running}},
}}

type junit struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
	Skipped  int `xml:"skipped,attr"`
	Cases    []struct {
		Class    string `xml:"classname,attr"`
		Name     string `xml:"name,attr"`
		Children []struct {
			XMLName xml.Name
			Message string `xml:"message,attr"`
			Text    string `xml:",chardata"`
		} `xml:",any"`
	} `xml:"testsuite>testcase"`
}

func parseJUnit(t *testing.T, r report.Report) (parsed junit) {
	t.Helper()
	if err := xml.Unmarshal([]byte(written(t, r.JUnit)), &parsed); err != nil {
		t.Fatal(err)
	}
	return parsed
}

func TestJUnit(t *testing.T) {
	parsed := parseJUnit(t, suite)
	equal(t, "counts", []int{parsed.Tests, parsed.Failures, parsed.Errors, parsed.Skipped}, []int{9, 3, 1, 1})
	var cases []string
	for _, c := range parsed.Cases {
		line := c.Class + "/" + c.Name
		for _, child := range c.Children {
			line += " <" + child.XMLName.Local + ">" + child.Message
		}
		cases = append(cases, line)
	}
	equal(t, "cases", cases, []string{
		"login/journey", "login/baseline home <skipped>other fonts",
		"cards/checkout.card/journey <system-out>", "cards/checkout.card/check total",
		`cards/checkout.card/check total (2) <failure>expected "$42", got "NaN"`,
		"banner/journey", "banner/baseline top <failure>9 pixels changed",
		"strict/journey <failure>a request missed", "cut.card/journey <error>the run's status is running",
	})
}

func TestMarkdown(t *testing.T) {
	equal(t, "summary", written(t, report.Report{Entries: suite.Entries[:3]}.Markdown), strings.ReplaceAll(`## reprobox: 2 failed, 1 passed

| Status | Card | Ran on | Checks passed | Misses | Errors | Time |
| --- | --- | --- | --: | --: | --: | --: |
| ❌ failed | 'checkout' | 'the captured code' | 1 of 2 | 0 | 1 | 1.5 s |
| ❌ failed | 'banner' | 'the captured code' | 0 of 0 | 0 | 0 | 0 ms |
| ✅ passed | 'login' | 'the captured code' | 0 of 0 | 0 | 0 | 420 ms |

### ❌ 'checkout'

- Reason: '1 check failed'
- Check 'total' at step 3: expected '$42', got 'NaN'
- Error: 'boom (Cart.jsx:12)'

### ❌ 'banner'

- Reason: 'frame "top" differs from its baseline'
- Baseline 'top': '9 pixels changed'

### ✅ 'login'

- Baseline 'home': 'other fonts'
`, "'", "`"))
	equal(t, "empty", written(t, report.Report{}.Markdown), "## reprobox: no runs\n")
}

func TestMarkdownOfManyRunsSaysWhatItLeavesOut(t *testing.T) {
	summary := written(t, report.Report{Entries: slices.Repeat(suite.Entries[1:2], 250)}.Markdown)
	for _, want := range []string{"250 failed", "50 more runs are not listed", "details of 230 more runs"} {
		equal(t, want, strings.Contains(summary, want), true)
	}
}

const markup = "<blink>]]>\x1b[31m\x00\u202e`|\n# @all [[ATTACHMENT|x]]"

// marked has markup in every field that a card or a page can fill.
func marked() report.Report {
	const m = markup
	check := evidence.Check{Name: m, Status: evidence.Fail, Expected: m, Actual: m}
	diffs := []evidence.FrameDiff{{Name: m, Result: evidence.Different, Reason: m, Before: "lost", After: "a", Diff: "d"}}
	return report.Report{
		Title: m,
		Picture: func(hash string) ([]byte, error) {
			if hash == "lost" {
				return nil, errors.New(m)
			}
			return []byte(hash), nil
		},
		Entries: []report.Entry{{
			Source: m, Problem: m, Verdict: m, Baselines: diffs, Journey: []card.Step{{Action: card.Fill, Value: new(m)}},
			Run: evidence.Run{
				ID: m, Name: m, Status: evidence.Stopped, Reason: m, Warnings: []string{m}, Options: evidence.Options{App: m},
				Steps:        []evidence.Step{{Action: card.Fill, Status: card.StepStopped, Error: m, Picture: "s"}},
				Checks:       []evidence.Check{check},
				Frames:       []evidence.Frame{{Name: m, SHA256: "a"}, {Name: m, SHA256: "f"}},
				Misses:       []evidence.Miss{{Method: m, URL: m, Reason: m, Nearest: m}},
				Console:      []card.ConsoleEntry{{Level: "error", Text: m, Source: m, Excerpt: m}},
				Measurements: []evidence.Measurement{{Name: "clipped_text", Elements: []evidence.Measured{{Selector: m, Detail: m}}}},
			},
			Comparison: &evidence.Comparison{
				Result: evidence.Different, Reason: m, Notes: []string{m}, Checks: []evidence.CheckChange{{Name: m, After: &check}},
				Requests: []evidence.RequestChange{{Method: m, URL: m}}, Console: []evidence.ConsoleChange{{Text: m}},
				Outline: []evidence.OutlineChange{{Text: m}, {Text: m, Added: true}},
			},
		}},
	}
}

func TestPageTextStaysText(t *testing.T) {
	r := marked()
	for format, write := range map[string]func(io.Writer) error{"JUnit": r.JUnit, "Markdown": r.Markdown, "HTML": r.HTML} {
		equal(t, format+" has control characters", strings.ContainsAny(written(t, write), "\x1b\x00\u202e\ufffd"), false)
	}
	journey := parseJUnit(t, r).Cases[0]
	equal(t, "JUnit failure", journey.Children[0].Text, "<blink>]]>\\u001b[31m\\u0000\\u202e`|\n# @all [[ATTACHMENT|x]]")
	equal(t, "JUnit output has a directive", strings.Contains(journey.Children[1].Text, "[["), false)

	for line := range strings.Lines(written(t, r.Markdown)) {
		for i, part := range strings.Split(line, "``") {
			if outsideCode := i%2 == 0; outsideCode && strings.ContainsAny(part, "<@`") {
				t.Errorf("markup outside code: %s", line)
			}
		}
		if line[0] == '|' {
			equal(t, "bars in "+line, strings.Count(line, "|"), 8)
		}
	}
}

func TestHTMLHoldsItsPicturesAndNoMarkupOfThePage(t *testing.T) {
	page := written(t, marked().HTML)
	document, err := html.Parse(strings.NewReader(page))
	if err != nil {
		t.Fatal(err)
	}
	var sources []string
	for node := range document.Descendants() {
		if node.Type == html.ElementNode && slices.Contains([]string{"blink", "script", "link"}, node.Data) {
			t.Errorf("the page has a <%s>", node.Data)
		}
		for _, attribute := range node.Attr {
			if attribute.Key == "src" || attribute.Key == "href" {
				sources = append(sources, strings.TrimPrefix(attribute.Val, "data:image/png;base64,"))
			}
		}
	}
	equal(t, "pictures a, d, f and s", sources, []string{"YQ==", "ZA==", "Zg==", "cw=="})
	equal(t, "the lost picture is named", strings.Contains(page, "The picture could not be loaded: &lt;blink&gt;"), true)
}
