package stage

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// maxConsole bounds the messages of each of two sorts, errors and the rest, so
// that a page that logs in a loop cannot crowd out the error that matters.
const maxConsole = 1000

// journal keeps what the page does besides drawing: console, dialogs, downloads and origins.
type journal struct {
	mu      sync.Mutex
	console []logged
	// counts holds how many messages there have been, by whether they were errors.
	counts    map[bool]int
	answer    *card.Dialog
	dialogs   []evidence.Dialog
	downloads []download
	blocked   []evidence.Blocked
	// visits holds the documents shown, in order.
	visits []visit
}

type logged struct {
	card.ConsoleEntry
	errorID int
}

type download struct {
	evidence.Download
	id              string
	ended, complete bool
}

type visit struct {
	origin string
	// main is set for the top document of the first tab.
	main bool
}

func (j *journal) note(event browser.Event, now func() card.Moment) {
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
		j.downloads = append(j.downloads, download{id: e.ID, Download: evidence.Download{Name: e.Name, URL: shortURL(e.URL), Step: now().Step}})
	case browser.DownloadEnded:
		if i := slices.IndexFunc(j.downloads, func(d download) bool { return d.id == e.ID }); i >= 0 {
			j.downloads[i].ended, j.downloads[i].complete = true, e.Complete
		}
	case browser.Navigated:
		if origin := originOf(e.URL); origin != "" {
			j.visits = append(j.visits, visit{origin, e.TopLevel && e.Tab.Index == 0})
		}
	}
}

// noteBlocked also logs it, so that the card and every view of a console have it.
func (j *journal) noteBlocked(blocked *evidence.Blocked, now func() card.Moment) {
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

func (j *journal) blockedResources() []evidence.Blocked {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.Clone(j.blocked)
}

// shortURL leaves out what a data URL holds and the random name of a blob.
func shortURL(url string) string {
	if originOf(url) == "" {
		return url[:min(len(url), len("data:"))]
	}
	return url
}

// expectDialog sets the answer to dialogs, until the next step that acts.
func (j *journal) expectDialog(answer *card.Dialog) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.answer = answer
}

func (j *journal) consoleEntries() []card.ConsoleEntry {
	j.mu.Lock()
	defer j.mu.Unlock()
	entries := make([]card.ConsoleEntry, len(j.console))
	for i, l := range j.console {
		entries[i] = l.ConsoleEntry
		entries[i].Stack = slices.Clone(l.Stack)
	}
	return entries
}

func (j *journal) fill(run *evidence.Run) {
	j.mu.Lock()
	defer j.mu.Unlock()
	run.Dialogs = slices.Clone(j.dialogs)
	if dropped := max(0, j.counts[true]-maxConsole) + max(0, j.counts[false]-maxConsole); dropped > 0 {
		run.Warnings = append(run.Warnings, fmt.Sprintf("%d more console messages were left out", dropped))
	}
}

func (j *journal) startedDownloads() []download {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.Clone(j.downloads)
}

func (j *journal) visited() []visit {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.Clone(j.visits)
}
