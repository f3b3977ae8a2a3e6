package drafts

import (
	"errors"
	"io/fs"
	"os"

	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/internal/readings"
	"github.com/reprobox/reprobox/appliance/internal/redact"
	"github.com/reprobox/reprobox/appliance/lists"
	"github.com/reprobox/reprobox/appliance/model"
)

// draftSecrets holds a draft's secrets, encrypted, because whoever saves it may type one into its description.
const draftSecrets = "secrets.sealed"

type replaced struct{ Kind, Name, Value, StandIn string }

func (f *Folder) keepSecrets(id string, replacer *redact.Replacer) error {
	var all []replaced
	for _, s := range replacer.Secrets() {
		all = append(all, replaced{s.Kind, s.Name, s.Value, s.StandIn})
	}
	if all == nil {
		return nil
	}
	sealed, err := f.keys.Seal("draft "+id, all)
	if err != nil {
		return err
	}
	return os.WriteFile(f.path(id, draftSecrets), sealed, 0o600)
}

// redacted takes a draft's secrets, and any others, out of what is said about it.
func (f *Folder) redacted(id string, req model.SaveRequest) (model.SaveRequest, error) {
	if req == (model.SaveRequest{}) {
		return req, nil
	}
	var all []replaced
	sealed, err := os.ReadFile(f.path(id, draftSecrets))
	if err == nil {
		err = f.keys.Open("draft "+id, sealed, &all)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return req, fault.New(fault.Conflict, model.CodeSecretNeeded,
			"the draft's secrets cannot be kept out of its description: %v; set the REPROBOX_SECRET_KEY of its capture, or save it with no new name or description", err)
	}
	known := make([]redact.Secret, len(all))
	for i, s := range all {
		known[i] = redact.Secret{Kind: s.Kind, Name: s.Name, Value: s.Value, StandIn: s.StandIn}
	}
	return redact.Copy(f.planner.Rules(redact.Rules{}), known, req)
}

// SecretsIn is what a page's readings and draws must not give away.
func SecretsIn(redacted redact.Redacted) readings.Secrets {
	all := lists.Map(redacted.Replacer.Secrets(), func(s redact.Secret) string { return s.Value })
	return readings.Secrets{All: all, Made: redacted.Drawn, Replace: redacted.Replacer.Text}
}
