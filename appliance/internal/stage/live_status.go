package stage

import (
	"context"
	"fmt"
	"slices"

	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// latestShown bounds the misses and the errors in a status.
const latestShown = 50

// Status tells a viewer of the stage's tabs, steps, misses and errors. It asks the page nothing.
func (s *Stage) Status(ctx context.Context) (model.LiveStatus, error) {
	var status model.LiveStatus
	err := s.inTurn(ctx, func(context.Context) error {
		status = model.LiveStatus{Tab: s.shownTab().Index, Steps: s.liveSteps(), Errors: []string{}}
		for _, tab := range s.browser.Tabs() {
			if status.Tabs = append(status.Tabs, ""); !tab.Closed() {
				status.Tabs[tab.Index] = tab.Place().URL
			}
		}
		run := evidence.Run{Misses: []evidence.Miss{}}
		if s.capture == nil {
			s.world.Traffic(&run)
		}
		for _, entry := range s.journal.consoleEntries() {
			if entry.Level == "error" {
				status.Errors = append(status.Errors, entry.Text)
			}
		}
		status.Misses, status.Errors = run.Misses[max(0, len(run.Misses)-latestShown):], status.Errors[max(0, len(status.Errors)-latestShown):]
		return s.broken
	})
	return status, err
}

// PageMS is the page time.
func (s *Stage) PageMS() float64 { return s.world.Now().MS }

func (s *Stage) liveSteps() []model.LiveStep {
	p := &s.progress
	steps := make([]model.LiveStep, len(p.journey))
	for i, step := range p.journey {
		if s.capture != nil && slices.Contains(s.card.Redactions, passwordIn(i+1)) {
			step.Value = new("••••••")
		}
		steps[i] = model.LiveStep{Action: step.Action, Text: step.String()}
		if i < len(p.steps) {
			steps[i].Status, steps[i].Detail = string(p.steps[i].Status), p.steps[i].Error
		}
	}
	for _, check := range p.checks {
		if check.Status == evidence.Fail && check.Step <= len(steps) {
			steps[check.Step-1].Detail = fmt.Sprintf("found %.200q", check.Actual)
		}
	}
	return steps
}

// passwordIn marks the value of step n for redaction.
func passwordIn(n int) card.Redaction {
	return card.Redaction{Kind: "password", Name: fmt.Sprint("step ", n)}
}
