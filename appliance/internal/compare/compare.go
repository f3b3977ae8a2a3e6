// Package compare tells how two runs, or two frames, differ. It needs no browser
// and no store.
package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/reprobox/reprobox/cardstore/evidence"
)

// Pictures is where PNGs are kept, by their SHA-256 in hex.
type Pictures struct {
	Load func(sha256 string) ([]byte, error)
	// Save takes each diff image. When it is nil none is drawn.
	Save func(sha256 string, png []byte) error
}

// Runs compares two runs. An error means bad options ([*OptionError]) or a
// picture that could not be read or saved.
func Runs(before, after evidence.Run, pictures Pictures, options evidence.PixelOptions) (evidence.Comparison, error) {
	if err := CheckOptions(options); err != nil {
		return evidence.Comparison{}, err
	}
	c := evidence.Comparison{
		Before: before.ID, After: after.ID, BeforeStatus: before.Status, AfterStatus: after.Status,
		Result: evidence.Same, Pixels: options,
	}
	if c.Reason = obstacle(before, after); c.Reason != "" {
		c.Result = evidence.NotComparable
		return c, nil
	}
	c.Notes = notes(before, after)
	c.Checks = checkChanges(before.Checks, after.Checks)
	c.Console = consoleChanges(before.Console, after.Console)
	c.Requests = requestChanges(before, after)
	c.Outline, c.OutlineOmitted = outlineChanges(before.Outline, after.Outline)

	var err error
	if c.Frames, err = frameDiffs(before.Frames, after.Frames, pictures, options); err != nil {
		return evidence.Comparison{}, err
	}
	if c.Divergence, err = firstDivergence(c, before, after, pictures); err != nil {
		return evidence.Comparison{}, err
	}
	switch {
	case c.Divergence != nil:
		c.Result, c.Reason = evidence.Different, fmt.Sprintf("step %d: %s", c.Divergence.Step, c.Divergence.Detail)
	case before.Status != after.Status:
		c.Result, c.Reason = evidence.Different, fmt.Sprintf("status %s, then %s", before.Status, after.Status)
	}
	return c, nil
}

// obstacle says why a difference between two runs would tell nothing about the app.
func obstacle(before, after evidence.Run) string {
	for _, run := range []evidence.Run{before, after} {
		if !run.Status.Ended() {
			return fmt.Sprintf("run %s is still %s; wait for it to end", run.ID, run.Status)
		}
		if run.Status == evidence.Errored {
			return fmt.Sprintf("run %s ended in an error (%s); run it again", run.ID, run.Reason)
		}
	}
	switch {
	case cmp.Or(before.Lineage, before.Card) != cmp.Or(after.Lineage, after.Card):
		return fmt.Sprintf("the runs are of different cards (%.12s and %.12s); compare runs of one card or of its revisions", before.Card, after.Card)
	case !slices.Equal(before.Options.Routes, after.Options.Routes):
		return fmt.Sprintf("the runs have different routes (%s, then %s); run both with the same", routes(before.Options.Routes), routes(after.Options.Routes))
	case before.Options.Live != after.Options.Live:
		return "one run is live and the other a replay; run both the same way"
	case before.Options.State != after.Options.State:
		return "one run restored the saved state and the other played the journey; run both the same way"
	case before.Renderer.Fingerprint != after.Renderer.Fingerprint:
		return fmt.Sprintf("the runs have different renderers (%s); run both in one image", rendererChange(before.Renderer, after.Renderer))
	}
	return ""
}

func routes(all []evidence.Route) string {
	var list []string
	for _, route := range all {
		list = append(list, route.Pattern+"="+route.To)
	}
	return cmp.Or(strings.Join(list, " "), "none")
}

func rendererChange(before, after evidence.Renderer) string {
	switch {
	case before.Chromium != after.Chromium:
		return fmt.Sprintf("Chromium %s, then %s", before.Chromium, after.Chromium)
	case before.Arch != after.Arch:
		return fmt.Sprintf("%s, then %s", before.Arch, after.Arch)
	case before.Fonts != after.Fonts:
		return "their fonts differ"
	}
	return fmt.Sprintf("%.12s, then %.12s", before.Fingerprint, after.Fingerprint)
}

func notes(before, after evidence.Run) []string {
	var list []string
	if before.Card != after.Card {
		list = append(list, "the runs are of different revisions of the card")
	}
	if before.Options.App != after.Options.App {
		const captured = "the captured code"
		list = append(list, fmt.Sprintf("app: %s, then %s", cmp.Or(before.Options.App, captured), cmp.Or(after.Options.App, captured)))
	}
	if usesApp(before, after) && len(after.Code) > 0 && slices.Equal(codeHashes(before), codeHashes(after)) {
		list = append(list, "both runs were given exactly the same code")
	}
	if b, a := len(before.Options.Overlays), len(after.Options.Overlays); b+a > 0 {
		list = append(list, fmt.Sprintf("overlays: %d, then %d", b, a))
	}
	if other := evidence.FirstOtherDecision(before.Decisions, after.Decisions); other != "" {
		list = append(list, "the replays part at "+other)
	}
	if before.Options.Live {
		list = append(list, "the runs are live, so their data and clocks differ too")
	}
	return list
}

func usesApp(before, after evidence.Run) bool {
	return before.Options.App != "" || after.Options.App != ""
}

func codeHashes(run evidence.Run) []string {
	var hashes []string
	for _, code := range run.Code {
		hashes = append(hashes, code.SHA256)
	}
	slices.Sort(hashes)
	return slices.Compact(hashes)
}

// pairing holds what each run has under one key.
type pairing[T any] struct{ before, after []T }

// pairUp groups both lists by key, in the order that keys first appear.
func pairUp[T any, K comparable](before, after []T, key func(T) K) []*pairing[T] {
	var order []*pairing[T]
	byKey := map[K]*pairing[T]{}
	group := func(item T) *pairing[T] {
		k := key(item)
		if byKey[k] == nil {
			byKey[k] = &pairing[T]{}
			order = append(order, byKey[k])
		}
		return byKey[k]
	}
	for _, item := range before {
		g := group(item)
		g.before = append(g.before, item)
	}
	for _, item := range after {
		g := group(item)
		g.after = append(g.after, item)
	}
	return order
}

// inTurn yields the nth item of each side together; a side that has none gives nil.
func (p *pairing[T]) inTurn(yield func(before, after *T) bool) {
	at := func(list []T, i int) *T {
		if i < len(list) {
			return &list[i]
		}
		return nil
	}
	for i := range max(len(p.before), len(p.after)) {
		if !yield(at(p.before, i), at(p.after, i)) {
			return
		}
	}
}
