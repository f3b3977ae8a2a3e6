package stage

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/page"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// recorder turns a person's input into the steps of a capture. The journey is
// whole after every input: a step is added when it begins, and amended as it goes on.
//
// The input itself reaches the page raw. A nil recorder ignores the pointer.
type recorder struct {
	stage *Stage
	// own is the number of the last step that the recorder added, and subject the
	// selector of that step's element, which unlike its name does not follow its text.
	own     int
	subject string
	startMS float64
	pressed *pressed
	scroll  scrollWatch
}

// begin comes before the input of a new step, whose effects then belong to it.
func (r *recorder) begin() {
	s := r.stage
	r.startMS = s.world.Now().MS
	s.world.BeginStep(len(s.progress.steps) + 1)
}

// abandon takes back begin, for input that needs no step.
func (r *recorder) abandon() { r.stage.world.BeginStep(len(r.stage.progress.steps)) }

func (r *recorder) add(step card.Step, subject string) {
	s := r.stage
	r.keep(step, evidence.Step{
		Action: step.Action, Name: step.Name, Status: card.StepOK, StartMS: r.startMS, EndMS: s.world.Now().MS, URL: s.shownTab().Place().URL,
	})
	r.subject = subject
}

func (r *recorder) keep(step card.Step, result evidence.Step) {
	s := r.stage
	p := &s.progress
	step.PauseMS = int(min(max(result.StartMS-r.restingSince(), 0), card.MaxWaitMS))
	p.journey, p.steps = slices.Insert(slices.Clip(p.journey), len(p.steps), step), append(p.steps, result)
	r.own, r.subject = len(p.steps), ""
}

func (r *recorder) restingSince() (ms float64) {
	s := r.stage
	if steps := s.progress.steps; len(steps) > 0 {
		return steps[len(steps)-1].EndMS
	}
	s.screen.locked(func() { ms = s.screen.settledMS })
	return ms
}

// lastOn is the last step if the recorder added it, with that action and on that spot, or nil.
func (r *recorder) lastOn(p spot, action card.Action) *card.Step {
	journey := r.stage.progress.journey
	if r.own == 0 || r.own != len(r.stage.progress.steps) {
		return nil
	}
	if last := &journey[r.own-1]; last.Action == action && r.subject == p.Selector && last.Frame == p.home.Frame && last.Tab == p.home.Tab {
		return last
	}
	return nil
}

// amend replaces the recorder's last step, which ends now.
func (r *recorder) amend(step card.Step) {
	p := &r.stage.progress
	old, result := &p.journey[r.own-1], &p.steps[r.own-1]
	step.PauseMS, step.Dialog = old.PauseMS, old.Dialog
	*old, result.Action, result.EndMS = step, step.Action, r.stage.world.Now().MS
}

// drop removes the recorder's last step, unless another has followed it.
func (r *recorder) drop() {
	if p := &r.stage.progress; r.own == len(p.steps) {
		p.journey, p.steps, r.own = slices.Delete(p.journey, r.own-1, r.own), p.steps[:r.own-1], 0
		r.abandon()
	}
}

// around records step if act, which does what it says, works.
func (r *recorder) around(ctx context.Context, step card.Step, act func() error) error {
	if err := r.takeScrolls(ctx, true); err != nil {
		return err
	}
	r.begin()
	// Input that makes the page leave is input that worked.
	if err := act(); err != nil && !errors.Is(err, browser.ErrGone) {
		r.abandon()
		return err
	}
	r.add(step, "")
	return nil
}

// follow notes what the last input has led to since.
func (r *recorder) follow(ctx context.Context, leaving bool) error {
	if steps := r.stage.progress.steps; r.own > 0 && r.own == len(steps) {
		steps[r.own-1].URL = r.stage.shownTab().Place().URL
	}
	return r.takeScrolls(ctx, leaving)
}

// dialog gives the answer to the last step that acts, which answers dialogs until the next.
func (r *recorder) dialog(answer *card.Dialog) {
	p := &r.stage.progress
	if n := LastActing(p.journey[:len(p.steps)]); n > 0 {
		p.journey[n-1].Dialog = answer
	}
}

func manual(tab int, format string, args ...any) card.Step {
	return card.Step{Action: card.Manual, Tab: tab, Value: new(fmt.Sprintf(format, args...))}
}

// uploadStep keeps a chosen file in the card. opener is what was used to ask for it.
func (r *recorder) uploadStep(ctx context.Context, chooser browser.ChooserOpened, opener spot, name string, content []byte) (card.Step, error) {
	s := r.stage
	opener.Element = card.Element{}
	// The input may be in no document, or in another, and then has no name.
	if opener.doc != nil && chooser.HandTo(ctx, opener.doc, page.HoldFunction) == nil {
		opener.Element, _ = page.NameHeld(ctx, opener.doc)
	}
	if !opener.Element.Named() {
		return manual(chooser.Tab.Index, "Choose the file %q", name), nil
	}
	blob, err := s.blobs.Put(bytes.NewReader(content))
	if err != nil {
		return card.Step{}, err
	}
	if known, taken := s.card.Files[name]; taken && known != blob {
		name = fmt.Sprintf("step-%d/%s", len(s.progress.steps)+1, name)
	}
	if s.card.Files == nil {
		s.card.Files = map[string]card.Blob{}
	}
	s.card.Files[name] = blob
	step := opener.step(card.Upload)
	step.Value = &name
	return step, nil
}
