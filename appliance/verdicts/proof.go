package verdicts

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"github.com/reprobox/reprobox/appliance/internal/match"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
	"github.com/reprobox/reprobox/internal/weburl"
)

// otherCause tells what besides a change of code would explain that before failed
// and after passed. It is empty when there is nothing.
func otherCause(before, after evidence.Run) string {
	return cmp.Or(outsideTheSeal(before, after), suppliedByApp(before, after), lostOverlay(before, after), unchangedCode(before, after))
}

// suppliedByApp finds a file that the card lacks, so that the captured code had
// not run whole when it failed.
func suppliedByApp(before, after evidence.Run) string {
	appServed := func(fits func(address string) bool) bool {
		return slices.ContainsFunc(after.Requests, func(r evidence.Request) bool { return r.From == evidence.FromApp && !hasFailed(r) && fits(r.URL) })
	}
	failure := firstFailure(before)
	for _, miss := range before.Misses {
		if failure > 0 && miss.Step > failure {
			continue
		}
		var supplied bool
		switch miss.Kind {
		case card.KindScript, card.KindStylesheet:
			// The app may have it under another name.
			supplied = !miss.Data && appServed(func(address string) bool { return weburl.Origin(address) == weburl.Origin(miss.URL) }) &&
				!slices.ContainsFunc(after.Misses, func(m evidence.Miss) bool { return weburl.Path(m.URL) == weburl.Path(miss.URL) })
		case card.KindDocument, card.KindFetch, card.KindXHR:
			supplied = appServed(func(address string) bool { return address == miss.URL })
		default:
		}
		if supplied {
			return fmt.Sprintf("the card lacks the file %s and the app has it, so the captured code may have failed only because that file was missing; "+
				"serve the build that has the bug and add the file with `capture --update`, or capture again", miss.URL)
		}
	}
	return ""
}

func lostOverlay(before, after evidence.Run) string {
	for i, overlay := range before.Overlays {
		if overlay.Delivered && (i >= len(after.Overlays) || !after.Overlays[i].Delivered) && !noLongerAsked(before.Options.Overlays[i], before, after) {
			return fmt.Sprintf("the overlay %q changed an answer for the captured code but none for the app, so the two ran on different data; give it a pattern that matches a request of both",
				cmp.Or(overlay.Name, overlay.Pattern, fmt.Sprint("number ", i+1)))
		}
	}
	return ""
}

// noLongerAsked reports whether an overlay changed only data that the app does without.
// Code may have another name in the app, and data another source or a remap.
func noLongerAsked(overlay evidence.Overlay, before, after evidence.Run) bool {
	pattern, err := match.ParsePattern(overlay.Pattern)
	changed := slices.DeleteFunc(slices.Clone(before.Requests), func(r evidence.Request) bool {
		if overlay.Exchange != nil {
			return r.Exchange == nil || *r.Exchange != *overlay.Exchange
		}
		return err != nil || !pattern.Fits(r.Method, r.URL)
	})
	stillAsked := func(b evidence.Request) bool {
		return b.Kind != card.KindFetch && b.Kind != card.KindXHR || slices.ContainsFunc(after.Requests, func(a evidence.Request) bool {
			sameAnswer := a.Exchange != nil && b.Exchange != nil && *a.Exchange == *b.Exchange
			return sameAnswer || weburl.Path(a.URL) == weburl.Path(b.URL) || a.From != evidence.FromCard && a.Kind == b.Kind
		})
	}
	return len(changed) > 0 && !slices.ContainsFunc(changed, stillAsked)
}

// unchangedCode leaves out a run in which the app sent data, a file that had failed,
// or another image, font or header: there the same code may well be mended.
func unchangedCode(before, after evidence.Run) string {
	if !sameCode(before, after) || changedFile(before, after) != "" || changedHeader(before, after) != "" {
		return ""
	}
	for _, r := range after.Requests {
		failedBefore := func(b evidence.Request) bool { return b.URL == r.URL && hasFailed(b) }
		if r.From == evidence.FromApp && (r.Kind == card.KindFetch || r.Kind == card.KindXHR || !hasFailed(r) && slices.ContainsFunc(before.Requests, failedBefore)) {
			return ""
		}
	}
	return "the app passed, but its documents, scripts, styles, images and fonts are identical to those that failed, so no change to them explains it; " +
		"check that --app names the new build; if it does, only audio, video or a route's server can differ"
}

func sameCode(before, after evidence.Run) bool {
	hashes := func(run evidence.Run) map[string]bool {
		all := map[string]bool{}
		for _, code := range run.Code {
			all[code.SHA256] = true
		}
		return all
	}
	return len(before.Code) > 0 && maps.Equal(hashes(before), hashes(after))
}

// changedFile is the first URL at which the app sent bytes other than those that before got.
func changedFile(before, after evidence.Run) string {
	got := map[string][]string{}
	for _, r := range before.Requests {
		if r.SHA256 != "" {
			got[r.URL] = append(got[r.URL], r.SHA256)
		}
	}
	for _, r := range after.Requests {
		if r.From == evidence.FromApp && r.SHA256 != "" && got[r.URL] != nil && !slices.Contains(got[r.URL], r.SHA256) {
			return r.URL
		}
	}
	return ""
}

func hasFailed(r evidence.Request) bool { return r.Failed || r.Status >= http.StatusBadRequest }

// reservations are facts that a reader of "fixed" should know, each led by a semicolon.
func reservations(c criterion, before, after evidence.Run) (text string) {
	sameAnswers := len(before.Options.Overlays)+len(before.Options.Routes)+len(before.Options.Remaps) == 0
	if n := firstFailure(before); sameAnswers && n > 0 && n <= len(c.Captured) && c.Captured[n-1] == card.StepOK {
		text += fmt.Sprintf("; note that step %d passed in the capture, and fails only in its replay", n)
	}
	if file := changedFile(before, after); file != "" && sameCode(before, after) {
		text += fmt.Sprintf("; note that the code is the same, and %s has changed", file)
	}
	if len(after.Rules) > 0 {
		text += "; note that some of the app's requests got an answer only through the match rules in reprobox.json: " + listed(after.Rules)
	}
	if header := changedHeader(before, after); header != "" {
		text += "; note that " + header
	}
	isCodeThatFailed := func(r evidence.Request) bool {
		return (r.Kind == card.KindScript || r.Kind == card.KindStylesheet) && r.From == evidence.FromCard && hasFailed(r) &&
			!slices.ContainsFunc(after.Requests, func(a evidence.Request) bool { return a.URL == r.URL && hasFailed(a) })
	}
	if i := slices.IndexFunc(before.Requests, isCodeThatFailed); i >= 0 {
		text += fmt.Sprintf("; note that %s failed to load in the capture but not in the app, which may explain the pass", before.Requests[i].URL)
	}
	isNewPageError := func(e card.ConsoleEntry) bool {
		return e.Uncaught && !slices.ContainsFunc(before.Console, func(b card.ConsoleEntry) bool { return b.Text == e.Text })
	}
	if i := slices.IndexFunc(after.Console, isNewPageError); i >= 0 {
		text += fmt.Sprintf("; note that the app threw an error that the captured code did not: %.200q", after.Console[i].Text)
	}
	return text
}
