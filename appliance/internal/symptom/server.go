package symptom

import (
	"net/http"
	"slices"

	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
	"github.com/reprobox/reprobox/internal/weburl"
)

// serverErrors finds the first request on which the app's sealed server crashed. A 502 or a 503 is its own choice.
func serverErrors(plain, t Trial, misses []evidence.Miss) []Break {
	if t.Run.Server == nil || slices.ContainsFunc(misses, func(m evidence.Miss) bool { return m.Kind == card.KindServer }) {
		return nil
	}
	crashed := func(r evidence.Request) bool {
		return r.From == evidence.FromApp && (r.Failed || r.Status == http.StatusInternalServerError)
	}
	for _, r := range t.Run.Requests {
		if crashed(r) && !slices.ContainsFunc(plain.Run.Requests, func(old evidence.Request) bool { return crashed(old) && old.URL == r.URL }) {
			detail := "the app's server crashed on " + r.Method + " " + weburl.Path(r.URL)
			return []Break{{Symptom: model.Symptom{Kind: model.ServerError, Detail: detail, Step: min(r.Step, t.Last().Step)}}}
		}
	}
	return nil
}
