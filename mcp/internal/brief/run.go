package brief

import (
	"cmp"
	"slices"

	"github.com/reprobox/reprobox/api/client"
)

// RunBytes is what a run's summary is cut down to.
const RunBytes = 2100

// Run is the appliance's run, trimmed: the same names, with fewer and shorter entries.
type Run struct {
	Verdict       client.Verdict `json:"verdict,omitempty"`
	VerdictReason string         `json:"verdict_reason,omitempty"`

	ID        string        `json:"id"`
	Card      string        `json:"card,omitempty"`
	Status    client.Status `json:"status"`
	Reason    string        `json:"reason,omitempty"`
	ErrorCode string        `json:"error_code,omitempty"`
	// App is the code that ran, unless that was the captured code.
	App string `json:"app,omitempty"`
	// Before is the run on the captured code that a verdict rests on.
	Before *RunRef `json:"before,omitempty"`

	// Baseline is how the frames compare with those that a person accepted.
	Baseline client.Likeness `json:"baseline,omitempty"`

	// Steps holds the step that stopped, and Console the errors.
	Steps   []Step    `json:"steps"`
	Checks  []Check   `json:"checks"`
	Console []Console `json:"console"`
	Answers []Answer  `json:"answers_before_error,omitempty"`
	Misses  []Miss    `json:"misses"`
	Frames  []Frame   `json:"frames"`

	// Rules names the project's match rules that made a difference.
	Rules       []string `json:"rules,omitempty"`
	Undelivered []string `json:"overlays_not_delivered,omitempty"`
	Blocked     []string `json:"blocked_by_csp,omitempty"`
	Warnings    []string `json:"warnings,omitempty"`
	// ServerOutput is the end of what the app's own server printed, when that server failed the run.
	ServerOutput string `json:"server_output,omitempty"`
	// More counts, for each part of inspect_run, the entries that had no room.
	More map[string]int `json:"more,omitempty"`
}

// RunRef names another run.
type RunRef struct {
	ID     string        `json:"id"`
	Status client.Status `json:"status"`
}

// Frame names a picture of a run.
type Frame struct {
	Name   string `json:"name"`
	SHA256 string `json:"sha256"`
}

// room is how much of each part a summary may hold.
type room struct{ entries, answers, text, body int }

var rooms = []room{{8, 3, 400, 500}, {5, 2, 300, 400}, {3, 2, 200, 300}, {2, 1, 160, 300}, {1, 1, 160, 200}, {1, 1, 110, 160}, {1, 1, 60, 80}}

// RunOf returns the fullest summary that fits [RunBytes]. It keeps what head has set.
func RunOf(head Run, run client.Run, answers []Answer) (summary Run) {
	for _, r := range rooms {
		if summary = r.summarize(head, run, answers); size(summary) <= RunBytes {
			break
		}
	}
	return summary
}

func (r room) summarize(s Run, run client.Run, answers []Answer) Run {
	s.ID, s.Card, s.Status, s.Reason, s.ErrorCode = run.ID, run.Card, run.Status, Clip(run.Reason, r.text), run.ErrorCode
	s.Rules = first(Each(run.Rules, func(text string) string { return Clip(text, r.text) }), r.entries, "requests", map[string]int{})
	s.App = Clip(run.Options.App, r.text)
	s.VerdictReason, s.More = Clip(s.VerdictReason, 2*r.text), map[string]int{}
	s.ServerOutput = serverOutput(run, 2*r.body)
	if run.Baseline != nil {
		s.Baseline = run.Baseline.Result
	}
	s.Steps = append([]Step{}, Keep(Steps(run.Steps, 2*r.text), func(step Step) bool { return step.Error != "" })...)

	checks := slices.Clone(run.Checks)
	slices.SortStableFunc(checks, func(a, b client.Check) int { return cmp.Compare(a.Status, b.Status) }) // fail, then pass
	s.Checks = first(Checks(checks, r.text), r.entries, "checks", s.More)
	s.Console = first(Errors(run.Console, r.text), r.entries, "console", s.More)
	for i, check := range s.Checks {
		s.Checks[i].Likely = leadsOf(run, check.Step, r.answers, r.text)
	}
	for i := range s.Console {
		if s.Console[i].Callers = nil; i > 0 {
			s.Console[i].Excerpt, s.Console[i].Stack, s.Console[i].Locals = "", nil, nil
		}
	}
	s.Misses = first(Misses(run.Misses, r.text), r.entries, "misses", s.More)
	s.Frames = first(Each(run.Frames, func(f client.Frame) Frame { return Frame{Clip(f.Name, 60), f.SHA256} }), r.entries, "frames", s.More)
	s.Blocked = first(Each(run.Blocked, func(b client.Blocked) string { return Clip(b.Directive+" "+b.URL, r.text) }), r.entries, "console", s.More)
	if len(run.Calls) > 0 {
		s.More["calls"] = len(run.Calls)
	}
	s.Warnings = first(Each(run.Warnings, func(text string) string { return Clip(text, r.text) }), r.entries, "warnings", s.More)
	s.Answers = Each(answers[max(0, len(answers)-r.answers):], func(a Answer) Answer {
		if body := run.OverlaidBody(client.Request{Method: a.Method, URL: a.URL}); body != nil {
			a.Body, a.Overlaid = "", Clip(*body, r.body)
		}
		a.URL, a.Body = Clip(a.URL, r.text), Clip(a.Body, r.body)
		return a
	})
	for _, overlay := range run.Overlays {
		if !overlay.Delivered {
			s.Undelivered = append(s.Undelivered, Clip(cmp.Or(overlay.Name, overlay.Pattern, "by exchange"), 80))
		}
	}
	return s
}

func first[T any](items []T, count int, part string, more map[string]int) []T {
	if len(items) <= count {
		return items
	}
	more[part] = len(items) - count
	return items[:count]
}

// Answer is a request and what the page was told.
type Answer struct {
	Method string `json:"method"`
	URL    string `json:"url"`
	Status int    `json:"status,omitempty"`
	Failed bool   `json:"failed,omitempty"`
	// From is left out for the card.
	From     string `json:"from,omitempty"`
	Exchange *int   `json:"exchange,omitempty"`
	Step     int    `json:"step"`
	// Body is the card's. Overlaid takes its place where the page got another.
	Body     string `json:"recorded_body,omitempty"`
	Overlaid string `json:"delivered_body,omitempty"`
}

// AnswerOf describes a request of a run, without a body.
func AnswerOf(r client.Request) Answer {
	answer := Answer{Method: r.Method, URL: Clip(r.URL, 300), Status: r.Status, Failed: r.Failed, Exchange: r.Exchange, Step: r.Step}
	if r.From != "card" {
		answer.From = string(r.From)
	}
	return answer
}

// IsData tells the requests that a page makes for data from those for its code and looks.
func IsData(kind client.Kind) bool {
	return slices.Contains([]client.Kind{"fetch", "xhr", "eventsource", "websocket"}, kind)
}

// AnswersBeforeError returns the last data that the page had when it first
// logged an error, or else when a step first went wrong; the newest comes last.
func AnswersBeforeError(run client.Run) []Answer {
	at, found := firstError(run)
	if !found {
		return nil
	}
	arrival := func(r client.Request) float64 {
		if r.EndMS == nil || r.Kind == "eventsource" || r.Kind == "websocket" {
			return r.StartMS
		}
		return *r.EndMS
	}
	had := Keep(run.Requests, func(r client.Request) bool {
		return IsData(r.Kind) && r.From != "miss" && (r.Status != 0 || r.Failed) && arrival(r) <= at
	})
	slices.SortStableFunc(had, func(a, b client.Request) int { return cmp.Compare(arrival(a), arrival(b)) })
	// What earlier steps fetched is rarely the cause, and would crowd out what is.
	had = Keep(had, func(r client.Request) bool { return r.Step >= had[len(had)-1].Step })
	return Each(had[max(0, len(had)-rooms[0].answers):], AnswerOf)
}

func firstError(run client.Run) (atMS float64, found bool) {
	if run.Status == client.Passed && !slices.ContainsFunc(run.Console, isError) {
		return 0, false
	}
	for _, counts := range []func(client.ConsoleEntry) bool{func(e client.ConsoleEntry) bool { return e.Uncaught }, isError} {
		if i := slices.IndexFunc(run.Console, counts); i >= 0 {
			return run.Console[i].AtMS, true
		}
	}
	if i := slices.IndexFunc(run.Steps, func(s client.StepResult) bool { return s.Status == "failed" || s.Status == "stopped" }); i >= 0 {
		return run.Steps[i].EndMS, true
	}
	return 0, false
}
