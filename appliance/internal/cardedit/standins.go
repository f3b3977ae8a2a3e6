package cardedit

import (
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"github.com/reprobox/reprobox/cardstore/card"
)

// HoldsStandIn finds a short stand-in only when it is the whole text.
func HoldsStandIn(c *card.Card, text string) bool {
	const distinct = 6
	return slices.ContainsFunc(c.Redactions, func(r card.Redaction) bool {
		if len(r.StandIn) < distinct {
			return r.StandIn != "" && text == r.StandIn
		}
		quoted, _ := json.Marshal(r.StandIn) // A string always encodes.
		return strings.Contains(text, r.StandIn) || strings.Contains(text, url.QueryEscape(r.StandIn)) || strings.Contains(text, string(quoted[1:len(quoted)-1]))
	})
}
