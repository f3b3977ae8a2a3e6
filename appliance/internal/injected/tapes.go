package injected

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/reprobox/reprobox/appliance/internal/readings"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// tapeConfig is the part of config that hands a page the readings of its capture.
type tapeConfig struct {
	Records bool `json:"records,omitempty"`
	// Tapes holds the JSON of each key's next realm, so that a realm parses only its own.
	Tapes     map[string]string `json:"tapes,omitzero"`
	WorkerKey string            `json:"workerKey,omitempty"`
	Changed   bool              `json:"changed,omitempty"`
	Timeline  bool              `json:"timeline,omitempty"`
	Slack     slack             `json:"slack,omitzero"`
	Inputs    []float64         `json:"inputs,omitempty"`
	Standing  Standing          `json:"standing,omitzero"`
}

// slack is how far, in ms, a page's clock may part from page time; see dial.js.
type slack struct {
	Wait   float64 `json:"wait"`
	Hold   float64 `json:"hold"`
	Lag    float64 `json:"lag"`
	Lead   float64 `json:"lead"`
	Repays bool    `json:"repays,omitempty"`
}

const anyMS = 1e15

var (
	// The captured code asks for each reading sooner or later, however slow the capture's machine was.
	sameSlack = slack{Wait: 250, Hold: 2500, Lag: anyMS, Lead: anyMS, Repays: true}
	// Changed code may take longer or less long, and must then see that it does.
	changedSlack = slack{Wait: 100, Hold: 250, Lag: 500, Lead: 500}
	// So must code whose answers are held back on purpose.
	delayedSlack = slack{Lag: 50, Lead: 500}
)

// Standing is where a document's Date stands, in ms since the card's start.
type Standing struct {
	Shown float64 `json:"shown"`
	// Ahead is how far it is ahead of page time.
	Ahead float64 `json:"ahead"`
}

// tapes is what remains of a card's realms.
type tapes struct {
	waiting  map[string][]card.Realm
	inputs   map[int]float64
	standing Standing
}

// Recording makes the scripts tell the page's readings, and draw numbers that nobody can foretell.
func (s *Scripts) Recording() *Scripts {
	s.config.Records = true
	return s
}

// Changed reports whether a run's code, start or answers may differ from those of its capture.
func Changed(run evidence.Options) bool {
	return run.App != "" || run.State || len(run.Routes)+len(run.Overlays) > 0
}

// OnTimeline reports whether a run keeps to the times of c's capture.
func OnTimeline(c *card.Card, run evidence.Options) bool {
	return c.Timeline && !run.NoTimeline && !Changed(run)
}

// Playing makes the scripts hand the page the readings of c's capture, as far as they hold for a run.
func (s *Scripts) Playing(c *card.Card, run evidence.Options) *Scripts {
	if c.Format == card.FirstFormat {
		return s
	}
	s.tapes = tapes{waiting: map[string][]card.Realm{}, inputs: readings.Inputs(c)}
	s.config.Tapes, s.config.Inputs = map[string]string{}, readings.InOrder(s.tapes.inputs)
	s.config.Slack, s.config.Changed, s.config.Timeline = sameSlack, Changed(run), OnTimeline(c, run)
	if s.config.Changed {
		s.config.Slack = changedSlack
	}
	if slices.ContainsFunc(run.Overlays, func(o evidence.Overlay) bool { return o.DelayMS > 0 }) {
		s.config.Slack = delayedSlack
	}
	if run.State {
		s.tapes.inputs, s.config.Inputs = nil, nil
	}
	for _, realm := range c.Realms {
		s.tapes.waiting[realm.Key] = append(s.tapes.waiting[realm.Key], realm)
	}
	for key := range s.tapes.waiting {
		s.cue(key)
	}
	return s
}

// cue offers the next realm of a key. It needs the lock.
func (s *Scripts) cue(key string) {
	delete(s.config.Tapes, key)
	if waiting := s.tapes.waiting[key]; len(waiting) > 0 {
		text, _ := json.Marshal(waiting[0])
		s.config.Tapes[key], s.tapes.waiting[key] = string(text), waiting[1:]
	}
}

// forWorker leaves c only the tape of the worker with this key. It needs the lock.
func (s *Scripts) forWorker(c *config, key string) {
	if c.WorkerKey = key; c.Tapes != nil {
		c.Tapes = map[string]string{key: c.Tapes[key]}
		s.cue(key)
	}
}

// Hear takes what a realm told, and reports whether Document has changed.
func (s *Scripts) Hear(payload string) bool {
	var n struct {
		// Took is the key of a document that has taken its tape.
		Took     string    `json:"took"`
		Standing *Standing `json:"standing"`
	}
	// Most notices are for others, and some are long.
	ours := strings.HasPrefix(payload, `{"took"`) || strings.HasPrefix(payload, `{"standing"`)
	if !ours || json.Unmarshal([]byte(payload), &n) != nil {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if n.Standing != nil && n.Standing.Shown >= s.tapes.standing.Shown {
		s.tapes.standing = *n.Standing
	}
	if n.Took != "" {
		s.cue(n.Took)
	}
	return n.Took != ""
}

// Input sets the clocks to where they stood in the capture when step n began, which it
// does now, at pageMS. It returns what to evaluate in each realm, and Document has then
// changed; or nothing, for a step that only watches or that the capture did not run.
func (s *Scripts) Input(n int, pageMS float64) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	ms, known := s.tapes.inputs[n]
	if !known {
		return ""
	}
	at := &s.tapes.standing
	*at = Standing{Shown: max(at.Shown, ms), Ahead: max(ms, at.Shown-s.config.Slack.Wait) - float64(int64(pageMS))}
	s.config.Standing = *at
	return fmt.Sprintf("%sinput(%f)", handle, ms)
}

// ServerTiming is the header by which a document that is answered at pageMS
// learns where the clocks stand. It is empty for a card of format 1.
func (s *Scripts) ServerTiming(pageMS float64) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.config.Tapes == nil {
		return ""
	}
	return fmt.Sprintf(`reprobox;desc="%f %f %f"`, s.tapes.standing.Shown, s.tapes.standing.Ahead, pageMS)
}
