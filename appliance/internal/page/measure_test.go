package page_test

import (
	"testing"

	"github.com/reprobox/reprobox/appliance/internal/page"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

func TestMeasure(t *testing.T) {
	const dot = `data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg' width='9' height='9'/>`
	frame := open(t, `<style>body { margin: 0 } p { margin: 0 } .cut { width: 40px; overflow: hidden }</style>
		<div id=wide style="width:900px"><p>inside</div><div style="overflow:auto"><p style="width:900px">scrolls</div>
		<img id=broken alt=x src="data:image/png,no"><img id=bare src="`+dot+`"><img alt="" src="`+dot+`">
		<button id=tiny style="width:20px;height:30px"></button><button style="width:24px;height:24px"></button><p>see <a href=#>this</a>
		<p id=dots class=cut style="white-space:nowrap;text-overflow:ellipsis">a long line of words</p>
		<p id=low class=cut style="height:20px">many short words here</p><p class=cut style="line-height:1">fits</p>
		<p style="width:1px;height:1px;overflow:hidden">for screen readers</p>
		<p id=grey style="color:#777">grey</p><p style="color:#767676">enough</p><h1 style="color:#888">large</h1>
		<div style="background:oklch(0 0 0)"><p id=faded style="color:#fff;opacity:.2">faded</p></div>
		<p style="color:#fff;background:linear-gradient(#000,#111)">gradient</p>
		<div style="position:relative"><div style="height:30px;background:#000"></div><p style="position:absolute;top:0;color:#fff">over</div>`)
	found := map[string][]string{}
	details := map[string]string{}
	for _, m := range must(page.Measure(t.Context(), frame))(t) {
		equal(t, m.Name+" count", m.Count, len(m.Elements))
		for _, element := range m.Elements {
			found[m.Name] = append(found[m.Name], element.Selector)
			details[element.Selector] = element.Detail
		}
	}
	equal(t, "elements", found, map[string][]string{
		"horizontal_overflow": {"#wide"}, "broken_images": {"#broken"}, "missing_alt": {"#bare"},
		"small_targets": {"#tiny"}, "clipped_text": {"#dots", "#low"}, "text_contrast": {"#grey", "#faded"},
	})
	equal(t, "overflow", details["#wide"], "reaches 100 px past the viewport's width of 800 px")
	equal(t, "contrast", details["#grey"], `4.47:1, under 4.5:1 (#777777 on #ffffff): "grey"`)
	equal(t, "blended contrast", details["#faded"], `1.66:1, under 4.5:1 (#333333 on #000000): "faded"`)
}

func TestMeasureRun(t *testing.T) {
	var details [][]evidence.Measured
	for _, m := range page.MeasureRun(evidence.Run{
		Console:  []card.ConsoleEntry{{Level: "warning"}, {Level: "error", Text: "logged"}, {Level: "error", Text: "thrown", Source: "a.js:1", Uncaught: true, Step: 2}},
		Requests: []evidence.Request{{Status: 304}, {Method: "GET", URL: "/a", Status: 500}, {Method: "PUT", URL: "/b", From: evidence.FromMiss, Failed: true}},
	}) {
		details = append(details, m.Elements)
	}
	equal(t, "details", details, [][]evidence.Measured{
		{{Detail: "step 0: logged"}},
		{{Detail: "step 2: thrown (a.js:1)"}},
		{{Detail: "step 0: GET /a: status 500"}, {Detail: "step 0: PUT /b: miss"}},
	})
}
