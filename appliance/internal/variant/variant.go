package variant

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"

	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// slowMS stays under the time that a step waits for its element.
const slowMS = 3000

// Variant is one change to a card's answers.
type Variant struct {
	Name     string
	Kind     model.VariantKind
	URL      string
	Inferred bool
	Overlays []evidence.Overlay
	// Endpoint names the request without its query.
	Endpoint string
	// Race is set for another order.
	Race *Race

	// rank orders variants for the budget, the most telling first.
	rank int
}

// Input is a card and how it replays unchanged.
type Input struct {
	Card   *card.Card
	Bodies card.Blobs
	Plain  evidence.Run
	// Contract may be nil.
	Contract *Contract
}

// Derived is the variants of a card, and notes on what gave none.
type Derived struct {
	Variants []Variant
	Notes    []string
}

// Derive lists the variants in the order in which a budget should be spent:
// each kind of change on every endpoint before a further field of any.
func Derive(in Input) (Derived, error) {
	loads, err := loadsOf(in)
	if err != nil {
		return Derived{}, err
	}
	d := Derived{Variants: orders(loads)}
	hasJSON, seen := false, map[string]int{}
	for _, a := range answersOf(loads) {
		own := failures(a)
		if document, isJSON := a.document(in.Bodies); isJSON {
			hasJSON = true
			schema, note := in.Contract.schemaFor(a.load, document)
			if note != "" && !slices.Contains(d.Notes, note) {
				d.Notes = append(d.Notes, note)
			}
			own = append(own, dataVariants(a, document, schema)...)
		}
		for i := range own {
			own[i].rank += seen[a.endpoint] * repeatPenalty
		}
		seen[a.endpoint]++
		d.Variants = append(d.Variants, own...)
	}
	switch {
	case len(loads) == 0:
		d.Notes = append(d.Notes, "the page takes no fetch or XHR answer from the card, so there is no JSON to change, and no data, failure or order variant to try")
	case !hasJSON:
		d.Notes = append(d.Notes, "no answer that the page takes from the card is JSON, so there are no data variants")
	}
	slices.SortStableFunc(d.Variants, func(a, b Variant) int { return cmp.Compare(a.rank, b.rank) })
	return d, nil
}

// repeatPenalty puts a further answer of an endpoint behind the first fields of all others.
const repeatPenalty = 12

// NameApart numbers the variants that share a name.
func NameApart(variants []Variant) {
	seen := map[string]int{}
	for i, v := range variants {
		if seen[v.Name]++; seen[v.Name] > 1 {
			variants[i].Name = fmt.Sprintf("%s (%d)", v.Name, seen[v.Name])
		}
	}
}

func (a answer) variant(name string, kind model.VariantKind, rank int, change evidence.Overlay) Variant {
	return Variant{Name: name, Kind: kind, URL: a.url, Endpoint: a.endpoint, Overlays: overlaysOn(a.exchanges, name, change), rank: rank}
}

func overlaysOn(exchanges []int, name string, change evidence.Overlay) []evidence.Overlay {
	overlays := make([]evidence.Overlay, len(exchanges))
	for i, exchange := range exchanges {
		overlays[i] = change
		overlays[i].Name, overlays[i].Exchange = name, new(exchange)
	}
	return overlays
}

func failures(a answer) []Variant {
	failure := func(name string, rank int, change evidence.Overlay) Variant {
		return a.variant(name+": "+a.label, model.FailureVariant, rank, change)
	}
	status := func(code, rank int) Variant {
		body, _ := json.Marshal(map[string]string{"error": http.StatusText(code)})
		headers := map[string]string{"Content-Type": "application/json", "Set-Cookie": ""}
		if code == http.StatusTooManyRequests {
			headers["Retry-After"] = "1"
		}
		return failure(strconv.Itoa(code), rank, evidence.Overlay{Status: code, Body: new(string(body)), Headers: headers})
	}
	return []Variant{
		status(http.StatusInternalServerError, 2),
		failure("dropped", 3, evidence.Overlay{Drop: true}),
		failure("slow", 4, evidence.Overlay{DelayMS: slowMS}),
		status(http.StatusUnauthorized, 5),
		status(http.StatusTooManyRequests, 6),
	}
}
