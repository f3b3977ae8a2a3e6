package stage

import (
	"context"
	_ "embed"
	"encoding/json"

	"github.com/reprobox/reprobox/appliance/internal/realm"
	"github.com/reprobox/reprobox/cardstore/card"
)

//go:embed js/rehearsal.js
var rehearsal string

// rehearse has an idle renderer do once what is slow the first time. It draws no
// frame and leaves nothing that a page could see, so a run is the same without it.
func (s *slot) rehearse(ctx context.Context) {
	if s.rehearsed == s.context {
		return
	}
	s.rehearsed = s.context
	script, _ := json.Marshal(realm.ForReplay(new(card.Card)).Document())
	for _, blank := range s.context.Realms() {
		// A browser that failed here is found out when it is acquired.
		_ = blank.Start("("+rehearsal+")("+string(script)+")").Result(ctx, nil)
	}
}
