package journey_test

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"image/png"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/reprobox/reprobox/appliance/internal/journey"
	"github.com/reprobox/reprobox/cardstore/card"
)

const site = "https://shop.test"

// hostile would act in each of the formats if it were not kept as text.
const hostile = "</text><b>\"`${x}`\n%% direction LR; a --> b ``` [l](//x) *i*"

func click(name string) card.Step {
	return card.Step{Action: card.Click, Element: card.Element{Target: &card.Target{Role: "button", Name: name}}}
}

func expectText(selector, text string) card.Step {
	return card.Step{Action: card.Expect, Element: card.Element{Selector: selector}, Text: &text}
}

type builder struct{ card.Card }

func newCard(name, path string) *builder {
	return &builder{card.Card{Name: name, URL: site + path, Origin: site, Environment: card.DefaultEnvironment()}}
}

// then adds a step, how it went and the page after it.
func (b *builder) then(step card.Step, status card.StepStatus, address string) *builder {
	if strings.HasPrefix(address, "/") {
		address = site + address
	}
	b.Journey, b.Outcomes = append(b.Journey, step), append(b.Outcomes, card.Outcome{Status: status, URL: address})
	return b
}

func (b *builder) walk() journey.Walk { return journey.Walk{Card: &b.Card} }

func refund() *builder {
	b := newCard("refund", "/").
		then(click("Sign in"), card.StepOK, "/orders?page=2").
		then(click("Open"), card.StepOK, "/orders/41").
		then(expectText("h1", "Order"), card.StepOK, "/orders/41#top").
		then(click("Pay"), card.StepOK, "https://pay.test/").
		then(click("Back"), card.StepOK, "/orders/42/").
		then(expectText("#total", "$4"), card.StepFailed, "/orders/42")
	b.Exchanges = []card.Exchange{{Kind: card.KindDocument, Request: card.Request{URL: site + "/"},
		Response: &card.Response{Status: 302, Header: http.Header{"Location": {"/login"}}}}}
	return b
}

func equal(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestPagesNestByRoute(t *testing.T) {
	equal(t, journey.Build(refund().walk()).Text(), `/login (start)
  1. click button "Sign in" -> /orders
/orders/*
  /orders
    2. click button "Open" -> /orders/:id
  /orders/:id
    3. expect h1 text "Order" [passed]
    4. click button "Pay" -> pay.test/
    6. expect #total text "$4" [failed]
pay.test/
  5. click button "Back" -> /orders/:id
`)
}

func TestCardsShareTheirSteps(t *testing.T) {
	first := newCard("a", "/#/").then(click("Go"), card.StepOK, "/#/cart?x=1").then(click("Add"), card.StepOK, "").then(click("Add"), card.StepOK, "")
	second := newCard("b", "/").then(click("Go"), card.StepOK, "/#/cart").then(click("Add"), card.StepStopped, "")
	second.Journey = append(second.Journey, card.Step{Action: card.Goto, Value: new(site + "/#/help")})
	equal(t, journey.Build(first.walk(), second.walk()).Text(), `/ (start)
  click button "Go" (2 cards) -> /#/cart
/#/cart
  click button "Add" (2 cards) [stopped]
  click button "Add"
  goto https://shop.test/#/help -> /#/help
/#/help
`)
}

func TestEachCardsOwnStepsStayTogether(t *testing.T) {
	clicks := func(names ...string) journey.Walk {
		b := newCard("a", "/")
		for _, name := range names {
			b.then(click(name), card.StepOK, "")
		}
		return b.walk()
	}
	equal(t, journey.Build(clicks("Go", "A1", "A2"), clicks("Cookies", "Go", "B1", "B2")).Text(), `/ (start)
  click button "Cookies"
  click button "Go" (2 cards)
  click button "A1"
  click button "A2"
  click button "B1"
  click button "B2"
`)
}

func TestMermaid(t *testing.T) {
	got := journey.Build(refund().walk()).Mermaid()
	for _, want := range []string{"stateDiagram-v2\n", "as g1 {\n    p2 : /orders\n", "[*] --> p1\n", "p4 --> p3 : 5#46; click button #34;Back#34;\n", "class p3 failing"} {
		if !strings.Contains(got, want) {
			t.Errorf("%q is not in:\n%s", want, got)
		}
	}
}

func TestCapturedTextStaysTextInDiagrams(t *testing.T) {
	m := journey.Build(newCard(hostile, "/").then(click(hostile), card.StepOK, "/%3Cb%3E%0A%00").then(click(hostile), card.StepOK, "").walk())
	statement := regexp.MustCompile(`^(stateDiagram-v2|  \[\*\] --> p1|  p\d( --> p\d)? : ([\pL\d /,]|#\d+;)+)$`)
	for line := range strings.Lines(m.Mermaid()) {
		if !statement.MatchString(strings.TrimSuffix(line, "\n")) || strings.Contains(line, "direction ") {
			t.Errorf("Mermaid line %q", line)
		}
	}
	var text string
	for decoder := xml.NewDecoder(bytes.NewReader(m.SVG())); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			t.Fatal(err)
		}
		if e, ok := token.(xml.StartElement); ok && !slices.Contains(strings.Fields("svg title rect polygon polyline text"), e.Name.Local) {
			t.Errorf("the SVG has the element %s", e.Name.Local)
		} else if data, ok := token.(xml.CharData); ok {
			text += string(data)
		}
	}
	if !strings.Contains(text, `click button "</text><b>`) {
		t.Errorf("the SVG reads %q", text)
	}
}

func TestPNGShowsAFailureAndStaysBounded(t *testing.T) {
	hasRed := func(b *builder) bool {
		data, err := journey.Build(b.walk()).PNG()
		if err != nil {
			t.Fatal(err)
		}
		picture, err := png.Decode(bytes.NewReader(data))
		if err != nil || picture.Bounds().Dy() > 8000 {
			t.Fatalf("%v, %v", picture.Bounds(), err)
		}
		for y := range picture.Bounds().Dy() {
			for x := range picture.Bounds().Dx() {
				if r, g, _, _ := picture.At(x, y).RGBA(); r > 3*g {
					return true
				}
			}
		}
		return false
	}
	long := newCard("long", "/")
	for i := range 2000 {
		long.then(click("Next"), card.StepOK, fmt.Sprintf("/a/page%d", i/35))
	}
	if !hasRed(refund()) || hasRed(long) {
		t.Error("only a journey that failed has red in it")
	}
}
