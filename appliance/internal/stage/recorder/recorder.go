package recorder

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/page"
	"github.com/reprobox/reprobox/appliance/internal/stage/driver"
	"github.com/reprobox/reprobox/appliance/internal/stage/screen"
	"github.com/reprobox/reprobox/appliance/internal/stage/steps"
	"github.com/reprobox/reprobox/appliance/internal/stage/tabs"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// Recorder is the [driver.Mode] of a capture. The input itself reaches the page raw. The journey is
// whole after every input: a step is added when it begins, and amended as it goes on.
type Recorder struct {
	runner   *steps.Runner
	progress *steps.Progress
	tabs     *tabs.Set
	// own is the number of the last step that the recorder added, and subject the
	// selector of that step's element, which unlike its name does not follow its text.
	own     int
	subject string
	startMS float64
	pressed *pressed
	scroll  scrollWatch
	picked  *picked
}

// New returns a recorder that adds to a runner's journey.
func New(runner *steps.Runner) *Recorder {
	return &Recorder{runner: runner, progress: &runner.Progress, tabs: runner.Tabs}
}

// spareSteps leaves room for the several steps that one input can add.
const spareSteps = 100

// Admit refuses input once the card is full.
func (r *Recorder) Admit() error {
	if len(r.progress.Journey) >= card.MaxSteps-spareSteps {
		return tabs.Stop("the recording has as many steps as a card can hold; stop it and save it")
	}
	return nil
}

// RealTime is true: the page runs whether or not anyone drives it.
func (r *Recorder) RealTime() bool { return true }

// Beat is how long the driver may wait for input.
func (r *Recorder) Beat() time.Duration { return screen.RestingBeat }

// begin comes before the input of a new step, whose effects then belong to it.
func (r *Recorder) begin() {
	r.picked = nil
	r.startMS = r.tabs.World.Now().MS
	r.tabs.World.BeginStep(len(r.progress.Steps) + 1)
}

// abandon takes back begin, for input that needs no step.
func (r *Recorder) abandon() { r.tabs.World.BeginStep(len(r.progress.Steps)) }

func (r *Recorder) add(step card.Step, subject string) {
	r.keep(step, evidence.Step{
		Action: step.Action, Name: step.Name, Status: card.StepOK, StartMS: r.startMS, EndMS: r.tabs.World.Now().MS, URL: r.tabs.Shown().Place().URL,
	})
	r.subject = subject
}

func (r *Recorder) keep(step card.Step, result evidence.Step) {
	p := r.progress
	step.PauseMS = int(min(max(result.StartMS-r.restingSince(), 0), card.MaxWaitMS))
	p.Journey, p.Steps = slices.Insert(slices.Clip(p.Journey), len(p.Steps), step), append(p.Steps, result)
	r.own, r.subject = len(p.Steps), ""
}

func (r *Recorder) restingSince() float64 {
	if done := r.progress.Steps; len(done) > 0 {
		return done[len(done)-1].EndMS
	}
	return r.tabs.DrawnMS
}

// lastOn is the last step if the recorder added it, with that action and on that spot, or nil.
func (r *Recorder) lastOn(p tabs.Spot, action card.Action) *card.Step {
	journey := r.progress.Journey
	if r.own == 0 || r.own != len(r.progress.Steps) {
		return nil
	}
	if last := &journey[r.own-1]; last.Action == action && r.subject == p.Selector && last.Frame == p.Home.Frame && last.Tab == p.Home.Tab {
		return last
	}
	return nil
}

// amend replaces the recorder's last step, which ends now.
func (r *Recorder) amend(step card.Step) {
	p := r.progress
	old, result := &p.Journey[r.own-1], &p.Steps[r.own-1]
	step.PauseMS, step.Dialog = old.PauseMS, old.Dialog
	*old, result.Action, result.EndMS = step, step.Action, r.tabs.World.Now().MS
}

// drop removes the recorder's last step, unless another has followed it.
func (r *Recorder) drop() {
	if p := r.progress; r.own == len(p.Steps) {
		isDropped := func(n int) bool { return n == r.own }
		p.Passwords, p.Removed = slices.DeleteFunc(p.Passwords, isDropped), slices.DeleteFunc(p.Removed, isDropped)
		p.Journey, p.Steps, r.own = slices.Delete(p.Journey, r.own-1, r.own), p.Steps[:r.own-1], 0
		r.abandon()
	}
}

// Remove takes step n out of the card to come, or puts it back. What the step did to the page stays done.
func (r *Recorder) Remove(n int, removed bool) error {
	p := r.progress
	if n < 1 || n > len(p.Steps) {
		return tabs.Stop(fmt.Sprintf("there is no step %d; the recording has %d", n, len(p.Steps)))
	}
	if p.Removed = slices.DeleteFunc(p.Removed, func(other int) bool { return other == n }); removed {
		p.Removed = append(p.Removed, n)
	}
	if n == r.own {
		// What the person does next must not go into that step.
		r.subject, r.pressed = "", nil
	}
	return nil
}

// Around records step if act, which does what it says, works.
func (r *Recorder) Around(ctx context.Context, step card.Step, act func() error) error {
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

// EndRound notes what the last input has led to since.
func (r *Recorder) EndRound(ctx context.Context, round driver.Round) error {
	if done := r.progress.Steps; r.own > 0 && r.own == len(done) {
		done[r.own-1].URL = r.tabs.Shown().Place().URL
	}
	return r.takeScrolls(ctx, round.Leaving)
}

// Dialog gives the answer to the last step that acts, which answers dialogs until the next.
func (r *Recorder) Dialog(answer *card.Dialog) {
	p := r.progress
	if n := steps.LastActing(p.Journey[:len(p.Steps)]); n > 0 {
		p.Journey[n-1].Dialog = answer
	}
}

// Upload records that choose gives the page a file.
func (r *Recorder) Upload(ctx context.Context, file driver.Chosen, choose func() error) error {
	step, err := r.uploadStep(ctx, file.Chooser, file.Opener, file.Name, file.Content)
	if err != nil {
		return err
	}
	return r.Around(ctx, step, choose)
}

// uploadStep keeps a chosen file in the card. opener is what was used to ask for it.
func (r *Recorder) uploadStep(ctx context.Context, chooser browser.ChooserOpened, opener tabs.Spot, name string, content []byte) (card.Step, error) {
	opener.Element = card.Element{}
	// The input may be in no document, or in another, and then has no name.
	if opener.Doc != nil && chooser.HandTo(ctx, opener.Doc, page.HoldFunction) == nil {
		opener.Element, _ = page.NameHeld(ctx, opener.Doc)
	}
	if !opener.Element.Named() {
		return card.Step{Action: card.Manual, Tab: chooser.Tab.Index, Value: new(fmt.Sprintf("Choose the file %q", name))}, nil
	}
	blob, err := r.runner.Blobs.Put(bytes.NewReader(content))
	if err != nil {
		return card.Step{}, err
	}
	if known, taken := r.runner.Card.Files[name]; taken && known != blob {
		name = fmt.Sprintf("step-%d/%s", len(r.progress.Steps)+1, name)
	}
	r.runner.AddFile(name, blob)
	step := opener.Step(card.Upload)
	step.Value = &name
	return step, nil
}
