package probe

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/origin"
	"github.com/reprobox/reprobox/appliance/internal/page"
	"github.com/reprobox/reprobox/appliance/internal/sources"
	"github.com/reprobox/reprobox/appliance/internal/stage"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
	"github.com/reprobox/reprobox/internal/weburl"
)

// sighting is what an element showed, in a run up to then.
type sighting struct {
	text string
	run  evidence.Run
}

// looking is what else is done with the element, if there is exactly one.
type looking func(context.Context, *browser.Document, page.Examined) error

func (r replay) sight(ctx context.Context, n naming, also looking) (seen sighting, err error) {
	seen.run, err = r.runTo(ctx, n.after, func() (err error) {
		seen.text, err = r.read(ctx, n, also)
		return err
	})
	return seen, err
}

// read gives the element's text, or for a check what it finds.
func (r replay) read(ctx context.Context, n naming, also looking) (text string, err error) {
	err = r.examine(ctx, n, func(ctx context.Context, doc *browser.Document, element page.Examined) error {
		if text = element.Text; also == nil {
			return nil
		}
		return also(ctx, doc, element)
	})
	if !n.Action.Watches() || err != nil && (n.Count == nil || fault.Explain(err).Code != model.CodeNoMatch) {
		return text, err
	}
	err = r.InDocument(ctx, n.Step, func(ctx context.Context, doc *browser.Document) error {
		reading, err := page.Read(ctx, doc, n.Step)
		if !reading.Holds || n.Count != nil {
			text = reading.Actual
		}
		return err
	})
	return text, err
}

// origin takes a plain replay, one that traces reads and writes, and then those in which fields are changed.
func (s *Subject) origin(ctx context.Context, selector string, step, replays int) (reply model.Reply, err error) {
	n, err := s.named(selector, step)
	if err != nil {
		return reply, err
	}
	var plain sighting
	err = s.play(ctx, nil, nil, func(ctx context.Context, r replay) (err error) {
		plain, err = r.sight(ctx, n, nil)
		return err
	})
	if err != nil {
		return reply, err
	}
	reply = withRun(reply, plain.run, n.after)
	t, err := s.trace(ctx, n, plain.text)
	if err != nil {
		return reply, err
	}
	fields := t.candidates(s.fields(plain))
	found, err := origin.Search(plain.text, fields, cmp.Or(replays, model.OriginReplays)-s.replays, func(overlays []evidence.Overlay) (origin.Outcome, error) {
		return s.tryChange(ctx, n, plain, overlays)
	})
	if tell(&reply, plain.text, found, t); slices.ContainsFunc(s.Options.Run.Overlays, origin.ChangesBody) {
		reply.Notes = append(reply.Notes, "answers whose body an overlay changes were not tried")
	}
	return reply, err
}

// fields are those of the answers that the page had.
func (s *Subject) fields(plain sighting) (fields []*origin.Field) {
	c, steering := s.Options.Card, map[string]bool{}
	for _, r := range plain.run.Requests {
		if u, err := weburl.Parse(r.URL); err == nil {
			for _, part := range strings.Split(u.Path, "/") {
				steering[part] = true
			}
			for _, values := range u.Query() {
				steering[values[0]] = true
			}
		}
	}
	for _, step := range c.Journey {
		if step.Target != nil && step.Action != card.Expect {
			steering[step.Target.Name], steering[step.Target.Text], steering[step.Target.Label] = true, true, true
		}
	}
	for _, answer := range origin.Given(c, s.Options.Bodies, s.Options.Run.Overlays, plain.run, plain.run.PageMS) {
		for _, f := range answer.Fields(plain.text) {
			value, _ := f.Value.(string)
			f.Steering = f.Steering || value != "" && steering[value]
			fields = append(fields, f)
		}
	}
	return fields
}

func (s *Subject) tryChange(ctx context.Context, n naming, plain sighting, overlays []evidence.Overlay) (outcome origin.Outcome, err error) {
	dataMisses := func(run evidence.Run) (count int) {
		for _, miss := range run.Misses {
			if miss.Data && (miss.Kind == card.KindFetch || miss.Kind == card.KindXHR) && miss.Method == http.MethodGet {
				count++
			}
		}
		return count
	}
	err = s.play(ctx, nil, overlays, func(ctx context.Context, r replay) error {
		seen, err := r.sight(ctx, n, nil)
		outcome = origin.Outcome{Text: seen.text, Astray: stepsDone(seen.run) < stepsDone(plain.run) || dataMisses(seen.run) > dataMisses(plain.run)}
		return err
	})
	if err != nil && slices.Contains([]string{model.CodeNoMatch, stage.CodePageHung}, fault.Explain(err).Code) {
		return origin.Outcome{Text: "\x00no such element", Astray: true}, nil
	}
	return outcome, err
}

func tell(reply *model.Reply, text string, found origin.Result, t traced) {
	const mostUnsettled, longestText = 5, 500
	if len(text) > longestText {
		text = strings.ToValidUTF8(text[:longestText], "") + "…"
	}
	reply.Text, reply.Answers = &text, []model.FeedingField{}
	slices.SortStableFunc(found.Proven, func(a, b *origin.Field) int {
		return cmp.Or(a.Exchange-b.Exchange, len(a.Pointer)-len(b.Pointer), cmp.Compare(a.Pointer, b.Pointer))
	})
	var readAt []sources.Place
	for _, f := range found.Proven {
		field := model.FeedingField{Method: f.Method, URL: f.URL, Exchange: f.Exchange, Pointer: f.Pointer, Value: short(f.String())}
		if read, was := t.reads[fieldKey{f.URL, f.Pointer}]; was && read.place.File != nil {
			field.ReadAt, field.ReadCode, readAt = read.place.String(), read.place.Code(), append(readAt, read.place)
		}
		reply.Answers = append(reply.Answers, field)
	}
	if place, known := t.writtenAt(readAt); known {
		reply.WrittenAt, reply.WrittenCode = place.String(), place.Code()
	}
	unsettled := map[int]int{}
	for i, f := range slices.Concat(found.Suspect, found.Untried) {
		if _, listed := unsettled[f.Exchange]; !listed {
			unsettled[f.Exchange] = len(reply.Unsettled)
			reply.Unsettled = append(reply.Unsettled, model.UnsettledAnswer{URL: f.URL, Exchange: f.Exchange, Suspect: i < len(found.Suspect)})
		}
		reply.Unsettled[unsettled[f.Exchange]].Fields++
	}
	if count := len(reply.Unsettled); count > 0 {
		reply.Unsettled = reply.Unsettled[:min(count, mostUnsettled)]
		reply.Notes = append(reply.Notes, fmt.Sprintf("the replays ran out with %d fields of %d answers neither proven nor ruled out; allow more replays to settle them", len(found.Suspect)+len(found.Untried), count))
	}
	if len(found.Proven) > 0 {
		found.Steering = nil
	}
	for _, f := range found.Steering[:min(len(found.Steering), 3)] {
		reply.Notes = append(reply.Notes, fmt.Sprintf("changing %s in %s made the steps go differently, so it is unknown whether the text depends on it", short(f.Pointer), short(f.URL)))
	}
	reply.Notes = append(reply.Notes, t.notes...)
}
