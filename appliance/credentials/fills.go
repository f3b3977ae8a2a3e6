package credentials

import (
	"context"
	"errors"
	"slices"

	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/internal/redact"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore"
	"github.com/reprobox/reprobox/cardstore/card"
)

// WithRealText returns steps whose fills hold the text of the credential or the
// variable that they name, and those secrets.
func (k *Keeper) WithRealText(ctx context.Context, steps []card.Step, backend model.Backend) ([]card.Step, []redact.Secret, error) {
	steps = slices.Clone(steps)
	for _, fill := range backend.Fills {
		if fill.Step < 1 || fill.Step > len(steps) || !steps[fill.Step-1].Action.EntersText() && steps[fill.Step-1].SecretArgument == "" || (fill.Credential == "") == (fill.Env == "") {
			return nil, nil, fault.Invalidf(model.CodeBadOptions, "step %d cannot be filled; name a fill step, and either a credential or a variable", fill.Step)
		}
		steps[fill.Step-1].Credential, steps[fill.Step-1].Env = fill.Credential, fill.Env
	}
	var known []redact.Secret
	for i, step := range steps {
		if step.Credential == "" && step.Env == "" {
			continue
		}
		text, err := k.secretOf(ctx, i+1, step, backend.Env)
		if err != nil {
			return nil, nil, err
		}
		steps[i].Value = &text
		known = append(known, redact.Secret{Name: step.Credential + step.Env, Value: text})
	}
	return steps, known, nil
}

func (k *Keeper) secretOf(ctx context.Context, n int, step card.Step, env map[string]string) (string, error) {
	if step.Env != "" {
		text := env[step.Env]
		if text == "" {
			return "", fault.Invalidf(model.CodeSecretNeeded, `step %d fills from the variable %s, which is empty or was not sent; set it, or put it in "env"`, n, step.Env)
		}
		return text, nil
	}
	text, err := k.credentials().get(ctx, step.Credential)
	if errors.Is(err, cardstore.ErrNotFound) {
		err = fault.Invalidf(model.CodeSecretNeeded, "step %d fills from the credential %q, which is not stored or has expired; store it with `reprobox credential set %s`",
			n, step.Credential, step.Credential)
	}
	return text, err
}
