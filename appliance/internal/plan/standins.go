package plan

import (
	"bytes"
	"encoding/json"

	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/internal/cardedit"
	"github.com/reprobox/reprobox/appliance/internal/stage"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/card"
)

// refuseStandIns keeps a card's stand-ins from a real backend, where they could lock an account.
func refuseStandIns(c *card.Card, o *stage.CaptureOptions) error {
	if cardedit.HoldsStandIn(c, o.URL) {
		return fault.Invalidf(model.CodeSecretNeeded, "the card's URL holds a stand-in for a secret; give a scenario with the real address")
	}
	for i, step := range o.Journey {
		switch {
		case cardedit.HoldsStandIn(c, step.URI) || argumentsHoldStandIn(c, step.Arguments):
			return fault.Invalidf(model.CodeSecretNeeded, `step %d (%s) would send a stand-in for a secret; capture it with "secret_argument" and "env" or "credential"`, i+1, step.Action)
		case step.Action.Watches() || step.Value == nil || step.Credential != "" || step.Env != "" || !cardedit.HoldsStandIn(c, *step.Value):
		case step.Action.EntersText():
			return fault.Invalidf(model.CodeSecretNeeded, "step %d (%s) would type the random stand-in that replaced a secret; name the real text with --fill %d=credential:NAME or --fill %d=env:VARIABLE",
				i+1, step.Describe(), i+1, i+1)
		default:
			return fault.Invalidf(model.CodeSecretNeeded, "step %d (%s) holds a stand-in for a secret; give a scenario with the real value", i+1, step.Action)
		}
	}
	if o.Initial == nil || o.Initial != c.Initial {
		return nil
	}
	state, err := json.Marshal(o.Initial)
	if err == nil && cardedit.HoldsStandIn(c, string(state)) {
		err = fault.Invalidf(model.CodeSecretNeeded, "the card starts signed in, with stand-ins for its cookies or tokens; name a signed-in browser state with --profile NAME")
	}
	return err
}

func argumentsHoldStandIn(c *card.Card, arguments json.RawMessage) bool {
	for values := json.NewDecoder(bytes.NewReader(arguments)); ; {
		token, err := values.Token()
		if err != nil {
			return false
		}
		if text, isText := token.(string); isText && cardedit.HoldsStandIn(c, text) {
			return true
		}
	}
}
