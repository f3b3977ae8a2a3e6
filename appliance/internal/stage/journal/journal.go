// Package journal keeps what a page does besides drawing.
package journal

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/stage/tabs"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// maxConsole bounds the messages of each of two sorts, errors and the rest, so
// that a page that logs in a loop cannot crowd out the error that matters.
const maxConsole = 1000

// Journal keeps what the page does besides drawing: console, dialogs, downloads and origins.
type Journal struct {
	mu      sync.Mutex
	console []logged
	// counts holds how many messages there have been, by whether they were errors.
	counts    map[bool]int
	answer    *card.Dialog
	dialogs   []evidence.Dialog
	downloads []Download
	blocked   []evidence.Blocked
	// visits holds the documents shown, in order.
	visits []Visit
}

type logged struct {
	card.ConsoleEntry
	errorID int
}

// Download is a file that the page began to save.
type Download struct {
	evidence.Download
	ID              string
	Ended, Complete bool
}

// Visit is a document that a tab or a frame has shown.
type Visit struct {
	Origin string
	// Main is set for the top document of the first tab.
	Main bool
}

// Note takes an event of the browser. It answers a dialog.
func (j *Journal) Note(event browser.Event, now func() card.Moment) {
	j.mu.Lock()
	defer j.mu.Unlock()
	switch e := event.(type) {
	case browser.Logged:
		// A dev server's client announcing itself is no part of the app.
		if e.Entry.Level == "debug" && strings.HasPrefix(e.Entry.Text, "[vite] connect") {
			return
		}
		if j.counts == nil {
			j.counts = map[bool]int{}
		}
		isError := e.Entry.Level == "error"
		if j.counts[isError]++; j.counts[isError] <= maxConsole {
			e.Entry.Step, e.Entry.AtMS = now().Step, now().MS
			j.console = append(j.console, logged{e.Entry, e.ErrorID})
		}
	case browser.ErrorHandled:
		j.console = slices.DeleteFunc(j.console, func(l logged) bool { return l.errorID == e.ErrorID })
	case browser.DialogOpened:
		// Unless a step says otherwise, a question is declined and the page may leave.
		answer := card.Dialog{Accept: e.Type == "alert" || e.Type == "beforeunload"}
		if j.answer != nil {
			answer = *j.answer
		}
		if answer.Text == "" {
			answer.Text = e.Default
		}
		e.Tab.AnswerDialog(answer.Accept, answer.Text)
		if len(j.dialogs) < maxConsole {
			j.dialogs = append(j.dialogs, evidence.Dialog{Type: e.Type, Message: e.Message, Accepted: answer.Accept, Step: now().Step})
		}
	case browser.DownloadStarted:
		j.downloads = append(j.downloads, Download{ID: e.ID, Download: evidence.Download{Name: e.Name, URL: shortURL(e.URL), Step: now().Step}})
	case browser.DownloadEnded:
		if i := slices.IndexFunc(j.downloads, func(d Download) bool { return d.ID == e.ID }); i >= 0 {
			j.downloads[i].Ended, j.downloads[i].Complete = true, e.Complete
		}
	case browser.Navigated:
		if origin := tabs.Origin(e.URL); origin != "" {
			j.visits = append(j.visits, Visit{origin, e.TopLevel && e.Tab.Index == 0})
		}
	}
}

// NoteBlocked also logs it, so that the card and every view of a console have it.
func (j *Journal) NoteBlocked(blocked *evidence.Blocked, now func() card.Moment) {
	if blocked == nil {
		return
	}
	at := now()
	blocked.Step = at.Step
	j.mu.Lock()
	defer j.mu.Unlock()
	if len(j.blocked) < maxConsole && !slices.Contains(j.blocked, *blocked) {
		text := fmt.Sprintf("The Content Security Policy blocked %s (%s)", blocked.URL, blocked.Directive)
		j.blocked = append(j.blocked, *blocked)
		j.console = append(j.console, logged{ConsoleEntry: card.ConsoleEntry{Level: "warning", Text: text, Step: at.Step, AtMS: at.MS}})
	}
}

// Blocked lists what a Content Security Policy has kept out.
func (j *Journal) Blocked() []evidence.Blocked {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.Clone(j.blocked)
}

// shortURL leaves out what a data URL holds and the random name of a blob.
func shortURL(url string) string {
	if tabs.Origin(url) == "" {
		return url[:min(len(url), len("data:"))]
	}
	return url
}

// ExpectDialog sets the answer to dialogs, until the next step that acts.
func (j *Journal) ExpectDialog(answer *card.Dialog) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.answer = answer
}

// Console returns a copy of the messages so far.
func (j *Journal) Console() []card.ConsoleEntry {
	j.mu.Lock()
	defer j.mu.Unlock()
	entries := make([]card.ConsoleEntry, len(j.console))
	for i, l := range j.console {
		entries[i] = l.ConsoleEntry
		entries[i].Stack = slices.Clone(l.Stack)
	}
	return entries
}

// Fill gives a run its dialogs.
func (j *Journal) Fill(run *evidence.Run) {
	j.mu.Lock()
	defer j.mu.Unlock()
	run.Dialogs = slices.Clone(j.dialogs)
	if dropped := max(0, j.counts[true]-maxConsole) + max(0, j.counts[false]-maxConsole); dropped > 0 {
		run.Warnings = append(run.Warnings, fmt.Sprintf("%d more console messages were left out", dropped))
	}
}

// Downloads lists the downloads that have started.
func (j *Journal) Downloads() []Download {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.Clone(j.downloads)
}

// Visits lists the documents shown, in order.
func (j *Journal) Visits() []Visit {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.Clone(j.visits)
}
