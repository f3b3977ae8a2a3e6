package variant

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// fetch is a request, as "METHOD PATH [BODY]", and its answer.
type fetch struct {
	request, body string
	start, end    float64
}

func inputOf(fetches ...fetch) Input {
	blobs := &card.MemoryBlobs{}
	in := Input{Card: &card.Card{Origin: "http://app"}, Bodies: blobs}
	for i, f := range fetches {
		parts := strings.SplitN(f.request+" ", " ", 3)
		sent, _ := card.PutBytes(blobs, []byte(parts[2]))
		body, _ := card.PutBytes(blobs, []byte(f.body))
		in.Card.Exchanges = append(in.Card.Exchanges, card.Exchange{
			Kind: card.KindFetch, Start: card.Moment{MS: f.start}, End: card.Moment{MS: f.end}, Ending: card.EndComplete,
			Request: card.Request{Method: parts[0], URL: "http://app" + parts[1], Body: sent}, Response: &card.Response{At: card.Moment{MS: f.end}, Status: 200, Body: body},
		})
		in.Plain.Requests = append(in.Plain.Requests, evidence.Request{Kind: card.KindFetch, From: evidence.FromCard, Exchange: new(i), Status: 200, StartMS: f.start, EndMS: new(f.end)})
	}
	return in
}

func derive(t *testing.T, in Input, kind model.VariantKind) (names []string, byName map[string]Variant, notes string) {
	t.Helper()
	d, err := Derive(in)
	if err != nil {
		t.Fatal(err)
	}
	byName = map[string]Variant{}
	for _, v := range d.Variants {
		if v.Kind == kind {
			names, byName[v.Name] = append(names, v.Name), v
		}
	}
	return names, byName, strings.Join(d.Notes, "\n")
}

// answerUnder is the first answer of a card with a variant baked in.
func answerUnder(t *testing.T, f fetch, v Variant) string {
	t.Helper()
	in := inputOf(f)
	if err := Bake(in.Card, in.Bodies.(card.BlobStore), v.Overlays, evidence.Run{}); err != nil {
		t.Fatalf("%s: %v", v.Name, err)
	}
	body, _ := card.ReadBlob(in.Bodies, in.Card.Exchanges[0].Response.Body)
	return string(body)
}

var cart = fetch{"GET /api/cart", `{"a/b":9007199254740993,"items":[{"id":1,"name":"Fern","photo":"/f.png"},{"id":2,"name":"Ivy"}]}`, 0, 10}

func TestDataVariantsChangeOneField(t *testing.T) {
	names, variants, _ := derive(t, inputOf(cart), model.DataVariant)
	for name, want := range map[string]string{
		"empty list: GET /api/cart $.items":       `{"a/b":9007199254740993,"items":[]}`,
		"one item: GET /api/cart $.items":         `{"a/b":9007199254740993,"items":[{"id":1,"name":"Fern","photo":"/f.png"}]}`,
		"null: GET /api/cart $.items[*].photo":    `{"a/b":9007199254740993,"items":[{"id":1,"name":"Fern","photo":null},{"id":2,"name":"Ivy"}]}`,
		"left out: GET /api/cart $.items[*].name": `{"a/b":9007199254740993,"items":[{"id":1,"photo":"/f.png"},{"id":2}]}`,
		"zero: GET /api/cart $.a/b":               strings.Replace(cart.body, "9007199254740993", "0", 1),
	} {
		if got := answerUnder(t, cart, variants[name]); got != want || !variants[name].Inferred {
			t.Errorf("%s gave %s", name, got)
		}
	}
	var many struct{ Items []struct{ ID int } }
	_ = json.Unmarshal([]byte(answerUnder(t, cart, variants["many items: GET /api/cart $.items"])), &many)
	ids := map[int]bool{}
	for _, item := range many.Items {
		ids[item.ID] = true
	}
	if len(ids) != manyItems {
		t.Errorf("many items have %d distinct ids", len(ids))
	}
	for name, want := range map[string]bool{
		"long text: GET /api/cart $.items[*].name": true, "right-to-left text: GET /api/cart $.items[*].name": true,
		"long text: GET /api/cart $.items[*].photo": false, "zero: GET /api/cart $.items[*].id": false,
	} {
		if slices.Contains(names, name) != want {
			t.Errorf("%s: want %v, in %q", name, want, names)
		}
	}
}

func TestAListAtTheRootAndARepeatedRead(t *testing.T) {
	list := fetch{"GET /api/tags", `["a","b"]`, 0, 10}
	_, variants, _ := derive(t, inputOf(list, list), model.DataVariant)
	v := variants["empty list: GET /api/tags $"]
	if len(v.Overlays) != 2 || answerUnder(t, list, v) != "[]" {
		t.Errorf("want both reads emptied: %+v", v)
	}
}

func TestACardWithoutJSONSaysSo(t *testing.T) {
	names, _, notes := derive(t, inputOf(fetch{"GET /api/tip", "Water less", 0, 10}), model.FailureVariant)
	if want := "500: GET /api/tip,dropped: GET /api/tip,slow: GET /api/tip,401: GET /api/tip,429: GET /api/tip"; strings.Join(names, ",") != want || !strings.Contains(notes, "no data variants") {
		t.Error(names, notes)
	}
}

func TestAContractBoundsTheVariants(t *testing.T) {
	for version, nullable := range map[string]string{"3.0.3": "type: string, nullable: true", "3.1.0": `type: [string, "null"]`} {
		in := inputOf(cart, fetch{"GET /other", `{"n":1}`, 20, 30})
		var err error
		in.Contract, err = ParseContract(`
openapi: ` + version + `
info: {title: shop, version: "1"}
paths:
  /cart:
    get:
      responses:
        2XX: {description: ok, content: {application/json: {schema: {$ref: "#/components/schemas/Cart"}}}}
components:
  schemas:
    Cart:
      type: object
      required: [items, a/b]
      properties:
        a/b: {type: integer, minimum: 1}
        items:
          type: array
          minItems: 2
          maxItems: 5
          items:
            allOf: [{type: object, required: [id, name], properties: {id: {type: integer}, name: {type: string, maxLength: 9}, photo: {` + nullable + `}}}]`)
		if err != nil {
			t.Fatal(err)
		}
		names, variants, notes := derive(t, in, model.DataVariant)
		names = slices.DeleteFunc(names, func(name string) bool { return variants[name].Inferred })
		slices.Sort(names)
		want := []string{
			"left out: GET /api/cart $.items[*].photo", "long text: GET /api/cart $.items[*].name", "many items: GET /api/cart $.items",
			"null: GET /api/cart $.items[*].photo", "right-to-left text: GET /api/cart $.items[*].name",
		}
		if !slices.Equal(names, want) || !variants["null: GET /other $.n"].Inferred || !strings.Contains(notes, "GET /other") {
			t.Errorf("%s: %q\n%s", version, names, notes)
		}
	}
}

func TestWhatIsNoContractIsRefused(t *testing.T) {
	for _, text := range []string{"<html>", `{"swagger": "2.0"}`, `{"openapi": "3.0.3"}`,
		`{"openapi": "3.0.3", "paths": {"/a": {"$ref": "other.json#/paths/a"}}}`} {
		if _, err := ParseContract(text); err == nil {
			t.Errorf("%s was taken", text)
		}
	}
}

func TestWhichAnswersAreRaced(t *testing.T) {
	search := func(word string) string {
		return `POST /graphql {"query": "query Find { a }", "variables": "` + word + `"}`
	}
	for want, fetches := range map[string][]fetch{
		"GET /a after GET /b": {{"GET /a", "1", 0, 20}, {"GET /b", "2", 5, 30}, {"GET /c", "3", 40, 50}},
		"GET /a after GET /c, 3 answers reversed, from GET /a, GET /b after GET /c": {{"GET /a", "1", 0, 20}, {"GET /b", "2", 0, 30}, {"GET /c", "3", 0, 40}},
		"GET /s?q=a after GET /s?q=ab":                                              {{"GET /s?q=a", "1", 0, 10}, {"GET /s?q=ab", "2", 50, 60}},
		"POST /graphql Find after POST /graphql Find":                               {{search("a"), "1", 0, 10}, {search("ab"), "2", 50, 60}},
		"": {{"GET /s?q=a", "1", 0, 10}, {"GET /s?q=a", "1", 1, 11}, {"POST /w", "", 20, 30}, {"GET /s?q=ab", "2", 50, 60}},
	} {
		names, _, _ := derive(t, inputOf(fetches...), model.OrderVariant)
		if got := strings.ReplaceAll(strings.Join(names, ", "), "order: ", ""); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestACacheBusterMakesNoOtherRequest(t *testing.T) {
	in := inputOf(fetch{"GET /n?t=1700000000001", "[1]", 0, 10}, fetch{"GET /n?t=1700000000900", "[2]", 900, 910})
	in.Card.Exchanges[0].Minted, in.Card.Exchanges[1].Minted = []string{"1700000000001"}, []string{"1700000000900"}
	if names, _, _ := derive(t, in, model.OrderVariant); len(names) > 0 {
		t.Error(names)
	}
}
