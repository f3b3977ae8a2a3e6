package appliance

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/reprobox/reprobox/appliance/internal/redact"
	"github.com/reprobox/reprobox/appliance/internal/stage"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore"
	"github.com/reprobox/reprobox/cardstore/card"
)

// withRealText returns steps whose fills hold the text of the credential or the
// variable that they name, and those secrets.
func (a *Appliance) withRealText(ctx context.Context, steps []card.Step, backend model.Backend) ([]card.Step, []redact.Secret, error) {
	steps = slices.Clone(steps)
	for _, fill := range backend.Fills {
		if fill.Step < 1 || fill.Step > len(steps) || steps[fill.Step-1].Action != card.Fill && steps[fill.Step-1].SecretArgument == "" || (fill.Credential == "") == (fill.Env == "") {
			return nil, nil, invalid(model.CodeBadOptions, "step %d cannot be filled; name a fill step, and either a credential or a variable", fill.Step)
		}
		steps[fill.Step-1].Credential, steps[fill.Step-1].Env = fill.Credential, fill.Env
	}
	var known []redact.Secret
	for i, step := range steps {
		if step.Credential == "" && step.Env == "" {
			continue
		}
		text, err := a.secretOf(ctx, i+1, step, backend.Env)
		if err != nil {
			return nil, nil, err
		}
		steps[i].Value = &text
		known = append(known, redact.Secret{Name: step.Credential + step.Env, Value: text})
	}
	return steps, known, nil
}

func (a *Appliance) secretOf(ctx context.Context, n int, step card.Step, env map[string]string) (string, error) {
	if step.Env != "" {
		text := env[step.Env]
		if text == "" {
			return "", invalid(model.CodeSecretNeeded, `step %d fills from the variable %s, which is empty or was not sent; set it, or put it in "env"`, n, step.Env)
		}
		return text, nil
	}
	text, err := a.credentials().get(ctx, step.Credential)
	if errors.Is(err, cardstore.ErrNotFound) {
		err = invalid(model.CodeSecretNeeded, "step %d fills from the credential %q, which is not stored or has expired; store it with `reprobox credential set %s`",
			n, step.Credential, step.Credential)
	}
	return text, err
}

// refuseStandIns keeps a card's stand-ins from a real backend, where they could lock an account.
func refuseStandIns(c *card.Card, o *stage.CaptureOptions) error {
	if holdsStandIn(c, o.URL) {
		return invalid(model.CodeSecretNeeded, "the card's URL holds a stand-in for a secret; give a scenario with the real address")
	}
	for i, step := range o.Journey {
		switch {
		case holdsStandIn(c, step.URI) || argumentsHoldStandIn(c, step.Arguments):
			return invalid(model.CodeSecretNeeded, `step %d (%s) would send a stand-in for a secret; capture it with "secret_argument" and "env" or "credential"`, i+1, step.Action)
		case step.Action.Watches() || step.Value == nil || step.Credential != "" || step.Env != "" || !holdsStandIn(c, *step.Value):
		case step.Action == card.Fill:
			return invalid(model.CodeSecretNeeded, "step %d (%s) would type a stand-in; name its real text with --fill %d=credential:NAME or --fill %d=env:VARIABLE",
				i+1, step.Describe(), i+1, i+1)
		default:
			return invalid(model.CodeSecretNeeded, "step %d (%s) holds a stand-in for a secret; give a scenario with the real value", i+1, step.Action)
		}
	}
	if o.Initial == nil || o.Initial != c.Initial {
		return nil
	}
	state, err := json.Marshal(o.Initial)
	if err == nil && holdsStandIn(c, string(state)) {
		err = invalid(model.CodeSecretNeeded, "the card starts signed in, with stand-ins for its cookies or tokens; name a signed-in browser state with --profile NAME")
	}
	return err
}

func argumentsHoldStandIn(c *card.Card, arguments json.RawMessage) bool {
	for values := json.NewDecoder(bytes.NewReader(arguments)); ; {
		token, err := values.Token()
		if err != nil {
			return false
		}
		if text, isText := token.(string); isText && holdsStandIn(c, text) {
			return true
		}
	}
}

// holdsStandIn finds a short stand-in only when it is the whole text.
func holdsStandIn(c *card.Card, text string) bool {
	const distinct = 6
	return slices.ContainsFunc(c.Redactions, func(r card.Redaction) bool {
		if len(r.StandIn) < distinct {
			return r.StandIn != "" && text == r.StandIn
		}
		quoted, _ := json.Marshal(r.StandIn) // A string always encodes.
		return strings.Contains(text, r.StandIn) || strings.Contains(text, url.QueryEscape(r.StandIn)) || strings.Contains(text, string(quoted[1:len(quoted)-1]))
	})
}
