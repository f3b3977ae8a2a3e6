package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cmd/reprobox/internal/baselinedir"
	"github.com/reprobox/reprobox/cmd/reprobox/internal/report"
	"github.com/reprobox/reprobox/cmd/reprobox/internal/term"
)

// suite is one `reprobox run`. A card that is refused keeps no other from running.
type suite struct {
	*cli
	api       *client.Client
	runFlags  *runFlags
	baselines *baselinedir.Dir
	// folder is set when one folder holds all the members.
	folder  string
	members []*member
	worst   exitCode
}

// member is one card or scenario of a suite.
type member struct {
	source  string
	request client.RunRequest
	journey []card.Step
	// refusal is why it cannot be run.
	refusal error
	repeats []client.Run
	// entry is set once all its repeats have ended.
	entry *report.Entry
}

func (s *suite) add(ctx context.Context, ref string, options client.Options) error {
	m := &member{source: ref}
	if client.IsLink(ref) {
		m.source = "a share link" // The link itself is a secret.
	}
	s.members = append(s.members, m)
	var err error
	if m.request, err = runRequest(ctx, s.cli, s.api, ref, options, &s.runFlags.backend); err == nil {
		err = s.complete(ctx, m)
	}
	if client.IsBadInput(err) {
		m.refusal, err = err, nil
	}
	return err
}

// complete gives a member its baseline, and what the reports need.
func (s *suite) complete(ctx context.Context, m *member) error {
	if s.runFlags.noBaselines || s.baselines != nil {
		m.request.Baseline = &client.BaselineChoice{Required: s.baselines != nil}
	}
	if m.request.Scenario != nil {
		m.journey = m.request.Scenario.Steps
		return nil
	}
	inspection, err := s.api.InspectCard(ctx, m.request.Card)
	if m.journey = inspection.Journey; err != nil || s.baselines == nil {
		return err
	}
	choice := m.request.Baseline
	if choice.Use, choice.Pictures, err = s.baselines.Load(inspection.Lineage); err != nil {
		return badInput("%w", err)
	}
	return nil
}

// play runs each member as often as asked.
func (s *suite) play(ctx context.Context) error {
	repeat := s.runFlags.repeat
	progress, total := s.progress("Running"), len(s.members)*repeat
	defer progress.Stop()
	start := func(ctx context.Context, i int) (client.Run, error) {
		m := s.members[i/repeat]
		if m.refusal != nil {
			return client.Run{}, m.refusal
		}
		return s.runMember(ctx, m)
	}
	return inOrder(ctx, total, start, func(i int, o outcome) (err error) {
		progress.Set(fmt.Sprintf("Running, %d of %d done", i+1, total))
		if o.err == nil {
			err = saveEvidence(ctx, s.api, &o.run, evidenceDir(s.runFlags.out, o.run, total))
		} else if !client.IsBadInput(o.err) {
			err = o.err
		}
		if err == nil {
			progress.Aside(func() { err = s.tell(s.members[i/repeat], o) })
		}
		return err
	})
}

func (s *suite) tell(m *member, o outcome) error {
	run := o.run
	if m.entry != nil {
		return nil
	}
	if o.err != nil {
		m.entry, s.worst = m.unfinished(o.err), max(s.worst, exitBadInput)
		s.log.Block("", "reprobox: "+o.err.Error())
		return nil
	}
	s.worst, m.repeats = max(s.worst, exitFor(run.Status)), append(m.repeats, run)
	if s.runFlags.bisect && run.Baseline != nil && run.Baseline.Result == client.NotComparable && run.Reason == run.Baseline.Reason {
		s.worst = max(s.worst, exitStopped) // Another renderer says nothing about the commit.
	}
	err := reportRepeat(s.cli, m.repeats)
	if len(m.repeats) == s.runFlags.repeat {
		s.worst = max(s.worst, reportStability(s.cli, m.repeats))
		m.entry, m.repeats = m.finished(), nil
	}
	return err
}

// finished tells of the worst of a member's runs.
func (m *member) finished() *report.Entry {
	entry := &report.Entry{Run: m.repeats[0], Source: m.source, Journey: m.journey}
	for i, run := range m.repeats {
		if exitFor(run.Status) > exitFor(entry.Run.Status) {
			entry.Run = run
		}
		if difference := firstDifference(m.repeats[0], run); difference != "" && entry.Problem == "" {
			entry.Problem = fmt.Sprintf("run %d of %d differs from the first in %s", i+1, len(m.repeats), difference)
		}
	}
	if check := entry.Run.Baseline; check != nil {
		if entry.Baselines = check.Frames; check.Result == client.NotComparable {
			entry.Baselines = []client.FrameDiff{{Name: "all frames", Result: check.Result, Reason: check.Reason}}
		}
	}
	return entry
}

func (m *member) unfinished(cause error) *report.Entry {
	return &report.Entry{Source: m.source, Run: client.Run{Card: m.request.Card, Status: client.Errored, ErrorCode: client.Code(cause), Reason: cause.Error()}}
}

// conclude writes the reports, also after an error, so that none of an earlier run is left standing.
func (s *suite) conclude(ctx context.Context, cause error) error {
	entries, passed := make([]report.Entry, len(s.members)), 0
	for i, m := range s.members {
		if m.entry == nil {
			m.entry = m.unfinished(cause)
		}
		if entries[i] = *m.entry; entries[i].Status() == client.Passed {
			passed++
		}
	}
	if len(entries) > 1 && cause == nil {
		s.log.Line("%v of %s passed", passed, term.Count(len(entries), "card"))
		s.printCauses(entries)
	}
	return cmp.Or[error](cause, s.runFlags.reports.write(context.WithoutCancel(ctx), s.api, entries), s.worst)
}
