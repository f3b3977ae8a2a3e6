package injected_test

import (
	"strings"
	"testing"

	"github.com/reprobox/reprobox/appliance/internal/injected"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

const page, worker = "https://shop.test/", "https://shop.test/work.js"

func playing(format int, run evidence.Options) *injected.Scripts {
	c := &card.Card{
		Format:   format,
		Journey:  []card.Step{{Action: card.Expect}, {Action: card.Click}},
		Outcomes: []card.Outcome{{StartMS: 100}, {StartMS: 2001.5}},
		Realms:   []card.Realm{{Key: page, BornMS: 1111}, {Key: "worker " + worker, BornMS: 2222}, {Key: page, BornMS: 3333}},
	}
	return injected.ForReplay(c).Playing(c, run)
}

func TestEachRealmTakesTheNextTapeOfItsKey(t *testing.T) {
	s := playing(card.Format, evidence.Options{})
	offers := func(script string) (born []string) {
		for _, ms := range []string{"1111", "2222", "3333"} {
			if strings.Contains(script, `born_ms\":`+ms) {
				born = append(born, ms)
			}
		}
		return born
	}
	expect := func(what, script, want string) {
		t.Helper()
		if got := strings.Join(offers(script), " "); got != want {
			t.Errorf("%s is offered the tapes %q, want %q", what, got, want)
		}
	}
	expect("a worker", s.Worker(worker+"?v=2", 0), "2222")
	expect("a second worker", s.Worker(worker, 0), "")
	expect("the first document", s.Document(), "1111")
	if s.Hear(`{"minted":{}}`) || !s.Hear(`{"took":"`+page+`"}`) {
		t.Error("only a tape that was taken changes the script")
	}
	expect("a reload", s.Document(), "3333")
	s.Hear(`{"took":"` + page + `"}`)
	expect("a reload that the capture never made", s.Document(), "")
}

func TestTheNextDocumentLearnsWhereTheClockStands(t *testing.T) {
	s := playing(card.Format, evidence.Options{})
	if s.Input(1, 50) != "" || s.Input(3, 50) != "" {
		t.Error("a step that only watches, or that the capture never ran, moved the clock")
	}
	s.Input(2, 300)
	s.Hear(`{"standing":{"shown":1500,"ahead":0}}`)
	if got, want := s.ServerTiming(316), `reprobox;desc="2000.000000 1700.000000 316.000000"`; got != want {
		t.Errorf("after a click, and word from a tab that is behind: got %s, want %s", got, want)
	}
	s.Hear(`{"standing":{"shown":2500,"ahead":2100}}`)
	if got := s.ServerTiming(400); !strings.Contains(got, "2500.000000 2100.000000") {
		t.Errorf("after a later reading: got %s", got)
	}
}

func TestNothingMovesTheClockOfAFirstFormatCardOrASavedState(t *testing.T) {
	first := playing(card.FirstFormat, evidence.Options{})
	if first.Input(2, 0) != "" || first.ServerTiming(0) != "" || strings.Contains(first.Document(), "tapes") {
		t.Error("a card of format 1 got readings")
	}
	if playing(card.Format, evidence.Options{State: true}).Input(2, 0) != "" {
		t.Error("a saved state, whose steps are skipped, was set to the time of one")
	}
}
