package stage

import (
	"context"
	"fmt"

	"github.com/reprobox/reprobox/appliance/internal/stage/driver"
	"github.com/reprobox/reprobox/appliance/internal/stage/steps"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// Driver gives a stage a person's input. A replay runs at normal speed while it
// has one, and a capture records the input as steps.
type Driver = driver.Driver

// Drive hands the stage to a person, and takes it from whoever had it. tell must not block.
func (s *Stage) Drive(tell func(model.LiveEvent)) *Driver {
	d := driver.New(s.turns, s.runner, s.mode.driving(), tell)
	d.Start(s.driver.Swap(d))
	return d
}

// Watch calls show with each new picture, a JPEG or a PNG, until ctx or the stage
// ends or show fails. A slow viewer skips pictures. Watching changes nothing in a replay.
func (s *Stage) Watch(ctx context.Context, show func(picture []byte) error) error {
	return s.turns.whileOpen(ctx, func(ctx context.Context) error { return s.tabs.Screen.Watch(ctx, show) })
}

// Shown is a PNG of what the stage's viewers see. Unlike [Stage.Picture] it
// leaves the clock of a watchable replay where it is.
func (s *Stage) Shown(ctx context.Context) ([]byte, error) {
	if picture, err := s.mode.shown(); picture != nil || err != nil {
		return picture, err
	}
	return s.Picture(ctx, PictureOptions{})
}

// Viewport is the size of the stage's pictures.
func (s *Stage) Viewport() card.Viewport { return s.card.Environment.Viewport }

// PageMS is the page time.
func (s *Stage) PageMS() float64 { return s.world.Now().MS }

// latestShown bounds the misses and the errors in a status.
const latestShown = 50

// Status tells a viewer of the stage's tabs, steps, misses and errors. It asks the page nothing.
func (s *Stage) Status(ctx context.Context) (model.LiveStatus, error) {
	var status model.LiveStatus
	err := s.turns.take(ctx, func(context.Context) error {
		status = model.LiveStatus{
			Tab: s.tabs.Shown().Index, Tabs: s.tabs.Addresses(), Steps: listSteps(&s.runner.Progress), Misses: []evidence.Miss{}, Errors: []string{},
		}
		s.mode.status(&status)
		for _, entry := range s.journal.Console() {
			if entry.Level == "error" {
				status.Errors = append(status.Errors, entry.Text)
			}
		}
		status.MissCount, status.ErrorCount = len(status.Misses), len(status.Errors)
		status.Misses, status.Errors = status.Misses[max(0, len(status.Misses)-latestShown):], status.Errors[max(0, len(status.Errors)-latestShown):]
		return s.turns.broken
	})
	return status, err
}

func listSteps(p *steps.Progress) []model.LiveStep {
	list := make([]model.LiveStep, len(p.Journey))
	for i, step := range p.Journey {
		list[i] = model.LiveStep{Action: step.Action, Text: step.String()}
		if i < len(p.Steps) {
			list[i].Status, list[i].Detail = string(p.Steps[i].Status), p.Steps[i].Error
		}
	}
	for _, check := range p.Checks {
		if check.Status == evidence.Fail && check.Step <= len(list) {
			list[check.Step-1].Detail = fmt.Sprintf("found %.200q", check.Actual)
		}
	}
	return list
}
