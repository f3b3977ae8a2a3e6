package importer

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/reprobox/reprobox/cardstore/card"
)

// selectorChain is one way in which the Recorder names an element: a selector
// for each tree on the way down through shadow roots.
type selectorChain []string

func (c *selectorChain) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		*c = selectorChain{""}
		return json.Unmarshal(data, &(*c)[0])
	}
	return json.Unmarshal(data, (*[]string)(c))
}

var (
	ariaSelector  = regexp.MustCompile(`^aria/(.*?)(?:\[role="([\w-]+)"\])?$`)
	otherLanguage = regexp.MustCompile(`^(aria|xpath|text)/`)
)

// elementOf picks the best of the Recorder's selectors: a role with its name,
// CSS, a label or text.
func elementOf(chains []selectorChain) (card.Element, bool) {
	const byRole, byCSS, byLabel, byText = 0, 1, 2, 3
	var ranked [4]card.Element
	for _, chain := range slices.Backward(chains) {
		if len(chain) == 0 {
			continue
		}
		aria := ariaSelector.FindStringSubmatch(chain[0])
		switch {
		case !slices.ContainsFunc(chain, otherLanguage.MatchString):
			parts := make([]string, len(chain))
			for i, part := range chain {
				parts[i] = strings.TrimPrefix(part, "pierce/")
			}
			ranked[byCSS] = card.Element{Selector: strings.Join(parts, " ")}
		case len(chain) > 1:
		case aria != nil && aria[1] != "" && aria[2] != "":
			role := aria[2]
			if role == "image" { // Chromium's word for it
				role = "img"
			}
			ranked[byRole] = card.Element{Target: &card.Target{Role: role, Name: strings.TrimSpace(aria[1])}}
		case aria != nil && aria[1] != "":
			ranked[byLabel] = card.Element{Target: &card.Target{Label: strings.TrimSpace(aria[1])}}
		case strings.HasPrefix(chain[0], "text/"):
			ranked[byText] = card.Element{Target: &card.Target{Text: strings.TrimPrefix(chain[0], "text/")}}
		}
	}
	// A name alone is a field's label, but a button's text.
	if label, text := ranked[byLabel].Target, ranked[byText].Target; label != nil && text != nil && label.Label == text.Text {
		ranked[byLabel] = ranked[byText]
	}
	if i := slices.IndexFunc(ranked[:], card.Element.Named); i >= 0 {
		return ranked[i], true
	}
	return card.Element{}, false
}

var (
	endsInSelect = regexp.MustCompile(`(^|[\s>/])select(\[[^\]]*\]|[.#:][^\s>/]*)*$`)
	endsInID     = regexp.MustCompile(`#([\w-]+)$`)
)

// chooseSelects turns a fill into a select where the element is a list, going
// by its selectors or by the markup in the HAR. The Recorder calls both "change".
func (a *archive) chooseSelects(c *card.Card, flow Flow) error {
	if len(flow.changes) == 0 {
		return nil
	}
	listIDs, err := a.listIDs()
	for i, chains := range flow.changes {
		if c.Journey[i].Action == card.Fill && slices.ContainsFunc(slices.Concat(chains...), func(selector string) bool {
			id := endsInID.FindStringSubmatch(selector)
			isPath := !strings.HasPrefix(selector, "aria/") && !strings.HasPrefix(selector, "text/")
			return isPath && (endsInSelect.MatchString(selector) || id != nil && listIDs[id[1]])
		}) {
			c.Journey[i].Action = card.Select
		}
	}
	return err
}

// listWithID finds <select id="size"> in markup and ("select", {id: "size" in compiled JSX.
var listWithID = regexp.MustCompile(`select(?:\s[^<>]*?\bid=|["'],\s*\{[^{}]*?\bid:\s*)["']?([\w-]+)`)

func (a *archive) listIDs() (map[string]bool, error) {
	ids := map[string]bool{}
	for _, e := range a.entries {
		if !e.hasBody() || e.Kind != card.KindDocument && e.Kind != card.KindScript {
			continue
		}
		body, err := card.ReadBlob(a.blobs, e.Response.Body)
		if err != nil {
			return nil, err
		}
		for _, m := range listWithID.FindAllSubmatch(body, -1) {
			ids[string(m[1])] = true
		}
	}
	return ids, nil
}
