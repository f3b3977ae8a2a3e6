package tablog

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
	"github.com/reprobox/reprobox/internal/weburl"
)

// notice is what the recorder's script in a document tells.
type notice struct {
	// At is in ms since 1970. Frame is the document's place among its parents' frames, as in "/0/2".
	At    float64
	Frame string

	// ID names a step. A later notice with the same one replaces Step, or takes it back with none.
	ID       string
	Step     *card.Step
	Password bool
	File     []byte

	// Marked is an element that the person pointed at, with the text or the value that it had.
	Marked *card.Step
	// Frames holds the selectors of the document's own frames, by their places.
	Frames      map[string]string
	Storage     *card.OriginState
	Limitations []card.Limitation
	Environment *card.Environment
}

// wish is what a marked element should be like.
type wish struct {
	// Should is says, absent or same.
	Should, Text string
}

type journey struct {
	steps []*step
	byID  map[string]*step
	// frames holds, by tab and place, each selector that was told for a frame, and when.
	frames map[string][]frameName
	// pages are the addresses that the tabs showed, and tops their top frames.
	pages []visit
	tops  map[string]bool
	// document is where the first tab's last document came from.
	document string
	// asked is the frame whose page has just asked to leave by itself.
	asked string
}

type step struct {
	card.Step
	startMS, endMS float64
	frame          string
	password, mark bool
	file           []byte
}

type frameName struct {
	atMS     float64
	selector string
}

type visit struct {
	atMS float64
	tab  int
	url  string
}

func newJourney() journey {
	return journey{byID: map[string]*step{}, frames: map[string][]frameName{}, tops: map[string]bool{}}
}

func (j *journey) take(tab int, n notice) error {
	for place, selector := range n.Frames {
		key := fmt.Sprint(tab, place)
		j.frames[key] = append(j.frames[key], frameName{n.At, selector})
	}
	if n.Marked != nil {
		n.Marked.Action, n.Marked.Tab = card.Expect, tab
		return j.add(&step{Step: *n.Marked, startMS: n.At, endMS: n.At, frame: n.Frame, mark: true})
	}
	if n.ID == "" {
		return nil
	}
	s, known := j.byID[n.ID]
	if !known {
		s = &step{startMS: n.At, frame: n.Frame}
		j.byID[n.ID] = s
		if err := j.add(s); err != nil {
			return err
		}
	}
	dialog := s.Dialog
	s.Step, s.endMS, s.password, s.file = *cmp.Or(n.Step, &card.Step{}), n.At, s.password || n.Password, n.File
	s.Tab, s.Dialog = tab, dialog
	return nil
}

func (j *journey) add(s *step) error {
	// Many are taken back.
	if j.steps = append(j.steps, s); len(j.steps) > 4*card.MaxSteps {
		return &card.LimitError{Limit: card.LimitSteps, Max: card.MaxSteps}
	}
	return nil
}

// takePage follows the tabs' addresses, and records what a person did with the browser's own controls.
func (j *journey) takePage(l line) error {
	var e struct {
		FrameID, URL, NavigationType, UserInput string
		Result                                  bool
		Frame                                   struct{ ID, ParentID, URL, URLFragment string }
	}
	if err := json.Unmarshal(l.Params, &e); err != nil {
		return err
	}
	switch name := strings.TrimPrefix(l.Method, "Page."); {
	case name == "javascriptDialogClosed":
		if last := j.last(); last != nil && !last.mark {
			last.Dialog = &card.Dialog{Accept: e.Result, Text: e.UserInput}
		}
	case l.Session != "":
	case name == "frameNavigated" && e.Frame.ParentID == "":
		j.tops[e.Frame.ID], j.pages = true, append(j.pages, visit{l.At, l.Tab, e.Frame.URL + e.Frame.URLFragment})
		if l.Tab == 0 {
			j.document = e.Frame.URL
		}
	case !j.tops[e.FrameID]:
	case name == "navigatedWithinDocument":
		j.pages, j.asked = append(j.pages, visit{l.At, l.Tab, e.URL}), ""
	case name == "frameRequestedNavigation":
		j.asked = e.FrameID
	case name == "frameStartedNavigating":
		byPage := j.asked == e.FrameID
		if j.asked = ""; !byPage {
			return j.addNavigation(l, e.NavigationType, e.URL)
		}
	}
	return nil
}

// addNavigation records one that no page asked for.
func (j *journey) addNavigation(l line, kind, address string) error {
	// A page that goes back does so at once, and the browser's button is then a step already.
	const causedWithinMS = 500
	s := &step{Step: card.Step{Action: card.Goto, Value: &address, Tab: l.Tab}, startMS: l.At, endMS: l.At}
	switch last := j.last(); {
	case strings.HasPrefix(kind, "reload"):
		s.Action, s.Value = card.Reload, nil
	case strings.HasPrefix(kind, "history") && (kind != "historyDifferentDocument" || last != nil && l.At-last.endMS < causedWithinMS),
		kind == "sameDocument", card.CheckURL(address) != nil, l.Tab > 0 && (last == nil || last.Tab != l.Tab):
		return nil
	}
	return j.add(s)
}

func (j *journey) last() *step {
	for _, s := range slices.Backward(j.steps) {
		if s.Action != "" {
			return s
		}
	}
	return nil
}

// origin is where the first tab ended: a sign-in on another site comes and goes.
func (j *journey) origin() string {
	own := slices.DeleteFunc(slices.Clone(j.pages), func(v visit) bool { return v.tab != 0 })
	if len(own) == 0 {
		return ""
	}
	return weburl.Origin(own[len(own)-1].url)
}

// pageAt is what a tab showed just before a time.
func (j *journey) pageAt(tab int, atMS float64) (address string) {
	for _, v := range j.pages {
		if v.tab == tab && v.atMS < atMS {
			address = v.url
		}
	}
	return address
}

// frameOf names a step's frame as each parent did nearest in time. A frame in a shadow root has no name.
func (j *journey) frameOf(s *step) (selector string, named bool) {
	var selectors []string
	for place := s.frame; place != ""; place = place[:max(strings.LastIndex(place, "/"), 0)] {
		names := j.frames[fmt.Sprint(s.Tab, place)]
		if len(names) == 0 || strings.HasSuffix(place, "/-1") {
			return "", false
		}
		nearest := slices.MinFunc(names, func(a, b frameName) int { return cmp.Compare(math.Abs(a.atMS-s.startMS), math.Abs(b.atMS-s.startMS)) })
		selectors = slices.Insert(selectors, 0, nearest.selector)
	}
	return strings.Join(selectors, " >> "), true
}

// fill gives c its steps, which end with a picture at endMS, and returns how they went.
func (j *journey) fill(c *card.Card, wishes []wish, startMS, endMS float64, blobs card.BlobStore) (evidence.Run, error) {
	steps := slices.DeleteFunc(j.steps, func(s *step) bool { return s.Action == "" || s.startMS < startMS })
	slices.SortStableFunc(steps, func(a, b *step) int { return cmp.Compare(a.startMS, b.startMS) })
	for _, s := range steps {
		endMS = max(endMS, s.endMS)
	}
	steps = append(steps, &step{Step: card.Step{Action: card.Capture, Name: "final"}, startMS: endMS, endMS: endMS})
	run, restingSince := evidence.Run{Status: evidence.Passed}, startMS
	if len(j.pages) > 0 {
		restingSince = j.pages[0].atMS
	}
	for i, s := range steps {
		until := math.Inf(1)
		if i+1 < len(steps) {
			until = steps[i+1].startMS
		}
		result := evidence.Step{Status: card.StepOK, StartMS: s.startMS - startMS, EndMS: min(s.endMS, until) - startMS, URL: j.pageAt(s.Tab, until)}
		if s.mark {
			w := wish{Should: "same"}
			if len(wishes) > 0 {
				w, wishes = wishes[0], wishes[1:]
			}
			check := s.want(w, len(run.Checks)+1)
			check.Step = i + 1
			if run.Checks = append(run.Checks, check); check.Status == evidence.Fail {
				result.Status, run.Status = card.StepFailed, evidence.Failed
			}
		}
		if err := j.complete(c, s, i+1, blobs); err != nil {
			return run, err
		}
		s.PauseMS, restingSince = int(min(max(s.startMS-restingSince, 0), card.MaxWaitMS)), min(s.endMS, until)
		result.Action, result.Name = s.Action, s.Name
		run.Steps = append(run.Steps, result)
		c.Journey, c.Outcomes = append(c.Journey, s.Step), append(c.Outcomes, run.Outcome(i))
	}
	return run, nil
}

// want turns a marked element into the check of what it should be like, and tells how that went.
func (s *step) want(w wish, n int) evidence.Check {
	found := *cmp.Or(s.Text, s.Value, new(""))
	s.Name = fmt.Sprint("mark ", n)
	check := evidence.Check{Name: s.Name, Status: evidence.Pass, Expected: found, Actual: found}
	switch text := strings.Join(strings.Fields(w.Text), " "); {
	case w.Should == "absent":
		s.Text, s.Value, s.State = nil, nil, "absent"
		check.Expected, check.Actual = "absent", "visible"
	case w.Should == "says" && s.Text != nil:
		s.Text, check.Expected = &text, text
	case w.Should == "says":
		s.Value, check.Expected = &w.Text, w.Text
	}
	if check.Expected != check.Actual {
		check.Status = evidence.Fail
	}
	return check
}

// complete gives step n its frame and its file. One that no replay could play is left to a person.
func (j *journey) complete(c *card.Card, s *step, n int, blobs card.BlobStore) error {
	var named bool
	if s.Frame, named = j.frameOf(s); !s.Named() && s.Action != card.Scroll {
		s.Frame, named = "", true
	}
	if !named || s.Validate() != nil {
		// Its value may be a password.
		s.Step = card.Step{Action: card.Manual, Tab: s.Tab, Value: new(fmt.Sprintf("Do this by hand: %s %s", s.Action, s.Describe()))}
		return nil
	}
	if s.password {
		c.Redactions = append(c.Redactions, card.Redaction{Kind: "password", Name: fmt.Sprint("step ", n)})
	}
	if s.Action != card.Upload {
		return nil
	}
	blob, err := blobs.Put(bytes.NewReader(s.file))
	if known, taken := c.Files[*s.Value]; taken && known != blob {
		s.Value = new(fmt.Sprintf("step-%d/%s", n, *s.Value))
	}
	if c.Files == nil {
		c.Files = map[string]card.Blob{}
	}
	c.Files[*s.Value] = blob
	return err
}
