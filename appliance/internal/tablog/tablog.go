// Package tablog makes a card from the log that the Chrome extension keeps of a tab.
//
// A log is gzipped JSON, a value on each line: a [head], then what DevTools told, in the order it did.
package tablog

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/injected"
	"github.com/reprobox/reprobox/appliance/internal/match"
	"github.com/reprobox/reprobox/appliance/internal/readings"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
	"github.com/reprobox/reprobox/internal/weburl"
)

// Format is the version of the log.
const Format = 1

// StepsBinding is how the recorder's script in a page tells of input.
const StepsBinding = "reproboxHeard"

// MaxSize bounds a log once it is unpacked. The extension stops at half of that.
const MaxSize = 512 << 20

const maxLine = 128 << 20

// head is what the person said of the bug.
type head struct {
	Format      int    `json:"format"`
	Name        string `json:"name"`
	Description string `json:"description"`
	// Marks has a wish for each element that was marked, in their order.
	Marks []wish `json:"marks"`
}

// line is an event of DevTools, or its answer to a command.
type line struct {
	// At is in ms since 1970.
	At float64 `json:"at"`
	// Tab counts the recorded tab and its popups from 0. Session is set for a frame or a worker of its own.
	Tab     int             `json:"tab"`
	Session string          `json:"session"`
	Method  string          `json:"method"`
	Params  json.RawMessage `json:"params"`
}

// Recording is a card that is not redacted yet, and how it went.
type Recording struct {
	Card *card.Card
	Run  evidence.Run
	// Readings holds what the page read and drew.
	Readings *readings.Log
}

// reader gathers a card. Until the end, each of its moments is in ms since 1970.
type reader struct {
	blobs   card.BlobStore
	network network
	journey journey
	state   state
	console []card.ConsoleEntry
	// told is what the pages noted of their clocks and draws.
	told []told
}

type told struct {
	tab int
	injected.Notice
}

// Read makes a card of a log. One that cannot be used gives a [*card.Error] or a [*card.LimitError].
func Read(packed io.Reader, blobs card.BlobStore) (*Recording, error) {
	unpacked, err := gzip.NewReader(packed)
	if err != nil {
		return nil, unusable("it is not gzipped")
	}
	limited := &io.LimitedReader{R: unpacked, N: MaxSize}
	lines := bufio.NewScanner(limited)
	lines.Buffer(nil, maxLine)
	var h head
	if !lines.Scan() || json.Unmarshal(lines.Bytes(), &h) != nil || h.Format != Format {
		return nil, unusable("it is not of format %d", Format)
	}
	r := &reader{blobs: blobs, network: newNetwork(blobs), journey: newJourney()}
	for n := 2; lines.Scan() && limited.N > 0; n++ {
		var l line
		if err = json.Unmarshal(lines.Bytes(), &l); err == nil {
			err = r.take(l)
		}
		if _, tooLarge := errors.AsType[*card.LimitError](err); tooLarge {
			return nil, err
		} else if err != nil {
			return nil, unusable("line %d: %v", n, err)
		}
	}
	if limited.N == 0 {
		return nil, unusable("it is larger than %d MB", MaxSize>>20)
	} else if err := lines.Err(); err != nil {
		return nil, unusable("%v", err)
	}
	return r.finish(h)
}

func unusable(format string, args ...any) error {
	return &card.Error{Code: "recording_invalid", Place: "the recording", Cause: fmt.Sprintf(format, args...),
		Fix: "record again, with the extension that this appliance's `reprobox extension` writes"}
}

func (r *reader) take(l line) error {
	const mostConsole = 1000
	var called struct{ Name, Payload string }
	switch domain, _, _ := strings.Cut(l.Method, "."); {
	case domain == "Network":
		return r.network.take(l)
	case domain == "Page":
		return r.journey.takePage(l)
	case l.Method == "lastLook":
		r.state.lastAt = l.At
		return json.Unmarshal(l.Params, &r.state.last)
	case l.Method != "Runtime.bindingCalled":
		if entry, is := browser.LoggedIn(l.Method, l.Params); is && len(r.console) < mostConsole {
			entry.AtMS = l.At
			r.console = append(r.console, entry)
		}
	case json.Unmarshal(l.Params, &called) != nil:
	case called.Name == browser.Binding:
		r.told = append(r.told, told{l.Tab, injected.ParseNotice(called.Payload)})
	case called.Name == StepsBinding:
		var n notice
		if err := json.Unmarshal([]byte(called.Payload), &n); err != nil {
			return err
		}
		r.state.take(n, len(r.journey.steps) > 0)
		return r.journey.take(l.Tab, n)
	}
	return nil
}

func (r *reader) finish(h head) (*Recording, error) {
	first := r.network.firstPage()
	if first == nil {
		return nil, &card.Error{Code: "recording_invalid", Place: "the recording", Cause: "it holds no load of a page, or began with a form that was sent again",
			Fix: "start the recording on a page that can be opened by its address"}
	}
	startMS := math.Floor(first.Start.MS)
	c := &card.Card{
		Format: card.Format, Source: card.SourceRecord, Lineage: card.NewLineage(), Seed: rand.Text(), StartTime: time.UnixMilli(int64(startMS)).UTC(),
		Name: cmp.Or(h.Name, weburl.Host(first.Request.URL)), Bug: card.Bug{Description: h.Description},
		URL: first.Request.URL + first.fragment, Origin: cmp.Or(r.journey.origin(), weburl.Origin(first.Request.URL)), Environment: r.state.environment(),
	}
	run, err := r.journey.fill(c, h.Marks, startMS, max(r.state.lastAt, r.network.lastAt), r.blobs)
	if err != nil {
		return nil, err
	}
	moment := func(atMS float64) card.Moment {
		ms := max(atMS-startMS, 0)
		return card.Moment{MS: ms, Step: sort.Search(len(c.Outcomes), func(i int) bool { return c.Outcomes[i].StartMS > ms })}
	}
	if err := errors.Join(r.network.fill(c, first, moment), r.state.fill(c, r.network.carried, startMS, r.blobs)); err != nil {
		return nil, err
	}
	if c.Final != nil {
		c.Final.DocumentURL = r.journey.document
	}
	for _, entry := range r.console {
		// Chrome tells again what the page before had logged.
		if at := moment(entry.AtMS); entry.AtMS >= startMS {
			entry.AtMS, entry.Step = at.MS, at.Step
			c.Console = append(c.Console, entry)
		}
	}
	log, ledger := r.readings(c)
	c.Realms = log.Realms(c)
	if err := match.MarkMinted(c.Exchanges, r.blobs, ledger); err != nil {
		return nil, err
	}
	run.Console = slices.Clone(c.Console)
	return &Recording{Card: c, Run: run, Readings: log}, c.Validate()
}

func (r *reader) readings(c *card.Card) (*readings.Log, *match.Ledger) {
	log, ledger := readings.NewLog(c.StartTime), new(match.Ledger)
	ledger.Add(match.Minted{Clock: []int64{c.StartTime.UnixMilli()}})
	for _, t := range r.told {
		if t.Minted != nil {
			ledger.Add(*t.Minted)
		}
		if t.Readings != nil {
			log.Add(t.tab, *t.Readings)
		}
		if t.Limitation != nil {
			addLimitation(c, card.Limitation{Code: t.Limitation.Code, Detail: t.Limitation.Detail})
		}
	}
	return log, ledger
}

// addLimitation keeps the first of each kind.
func addLimitation(c *card.Card, l card.Limitation) {
	if !slices.ContainsFunc(c.Limitations, func(known card.Limitation) bool { return known.Code == l.Code }) {
		c.Limitations = append(c.Limitations, l)
	}
}
