package web

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/labstack/echo/v4"

	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// filmSource is what a filmstrip is made from.
type filmSource struct {
	card      model.Inspection
	exchanges []card.Exchange
	// told is the run that the page tells of, and drawn the one with the pictures.
	// Until told has ended, the page tells of the capture.
	told, drawn evidence.Run
	// trouble is why there is no run to draw from.
	trouble string
	// base is the path under which blob, thumb, dom and live answer.
	base string
	// notes is nil for those who may not annotate.
	notes *model.AnnotationList
}

type filmView struct {
	Base     string
	Steps    []filmStep
	Shown    filmStep
	Viewport card.Viewport
	// Drawing is set while the pictures are on their way, and Trouble when they will not come.
	Drawing bool
	Trouble string
	DOM     bool
	CanOpen bool

	// Calls are those that the shown step of an MCP app set off.
	Calls    []evidence.Call
	Requests rows[filmRequest]
	Console  rows[card.ConsoleEntry]

	// NoteRun is the run on whose picture of the shown step a note would go.
	NoteRun string
	Notes   []model.Annotation
}

type filmStep struct {
	N                 int
	Text, Error, URL  string
	Status            card.StepStatus
	Picture, Snapshot string
	// run is the id of the run that Picture is from.
	run string
}

func (s filmStep) wentWrong() bool {
	return s.Status == card.StepFailed || s.Status == card.StepStopped
}

func (f filmSource) hasRun() bool {
	return f.told.Status.Ended() && len(f.told.Steps)+len(f.told.Requests) > 0
}

// view shows the step that the address names, or else the first that went wrong, or else the last.
func (f filmSource) view(c echo.Context) filmView {
	v := filmView{
		Base: f.base, Steps: f.steps(), Viewport: f.card.Environment.Viewport, Trouble: f.trouble,
		Drawing: f.trouble == "" && !f.drawn.Status.Ended(), CanOpen: f.card.ID != "" && f.card.Level != card.Blocked,
	}
	if f.drawn.Status == evidence.Errored {
		v.Trouble = "the replay broke off: " + f.drawn.Reason
	}
	v.Shown = v.Steps[len(v.Steps)-1]
	if n, err := strconv.Atoi(c.QueryParam("step")); err == nil && n >= 0 && n < len(v.Steps) {
		v.Shown = v.Steps[n]
	} else if i := slices.IndexFunc(v.Steps, filmStep.wentWrong); i >= 0 {
		v.Shown = v.Steps[i]
	}
	v.DOM = c.QueryParam("view") == "dom" && v.Shown.Snapshot != ""
	v.Requests, v.Console = f.requestRows(v.Shown.N), f.consoleRows(v.Shown.N)
	v.Calls = f.callRows(v.Shown.N)
	if f.notes != nil {
		v.NoteRun = v.Shown.run
		v.Notes = slices.DeleteFunc(slices.Clone(f.notes.Annotations), func(n model.Annotation) bool {
			return n.Frame != v.Shown.Picture || n.Status != model.AnnotationOpen
		})
	}
	return v
}

// steps begins with step 0, the opening of the page.
func (f filmSource) steps() []filmStep {
	steps := []filmStep{{Text: "open " + cmp.Or(f.card.URL, "the page"), URL: f.card.URL, Status: card.StepOK}}
	if f.card.MCP != nil {
		steps[0].Text = "open the MCP host"
	}
	for i := range max(len(f.card.Journey), len(f.told.Steps)) {
		step := filmStep{N: i + 1, Status: card.StepSkipped}
		if f.hasRun() && i < len(f.told.Steps) {
			played := f.told.Steps[i]
			step.Text, step.Status, step.Error, step.URL = string(played.Action)+" "+played.Name, played.Status, played.Error, played.URL
		} else if !f.hasRun() && i < len(f.card.Outcomes) {
			outcome := f.card.Outcomes[i]
			step.Status, step.Error, step.URL = outcome.Status, outcome.Error, outcome.URL
		}
		if i < len(f.card.Journey) {
			step.Text = stepText(f.card.Journey[i], f.card.Redactions)
		}
		if i < len(f.drawn.Steps) {
			step.Snapshot = f.drawn.Steps[i].Snapshot
			if picture := f.drawn.Steps[i].Picture; picture != "" {
				step.Picture, step.run = picture, f.drawn.ID
			}
		}
		steps = append(steps, step)
	}
	for _, frame := range f.told.Frames {
		if step := &steps[min(max(frame.Step, 0), len(steps)-1)]; step.run != f.told.ID {
			step.Picture, step.run = frame.SHA256, f.told.ID
		}
	}
	if last := &steps[len(steps)-1]; last.Picture == "" && !f.hasRun() && f.card.Picture != nil {
		last.Picture = f.card.Picture.SHA256
	}
	return steps
}

// stepText marks a stand-in, which looks like the secret that it replaced.
func stepText(step card.Step, redactions []card.Redaction) string {
	if step.Value != nil && *step.Value != "" && slices.ContainsFunc(redactions, func(r card.Redaction) bool { return r.StandIn == *step.Value }) {
		return step.String() + " (a stand-in)"
	}
	return step.String()
}
