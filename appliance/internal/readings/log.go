package readings

import (
	"slices"
	"sync"
	"time"

	"github.com/reprobox/reprobox/appliance/internal/match"
	"github.com/reprobox/reprobox/cardstore/card"
)

// These bound what one capture holds. Past them, a replay has only the matcher's recognisers.
const (
	maxRealms  = 5000
	maxTracks  = 20_000
	maxEntries = 2_000_000
	maxText    = 64 << 20
)

// Notice is what a realm tells at the end of a task.
type Notice struct {
	Realm   string  `json:"realm"`
	Entries []Entry `json:"entries"`
}

// Entry is one thing that happened in a realm. One field besides ID is set.
type Entry struct {
	Born *Birth `json:"born"`
	// Track is a place in the code that asks for the first time. It takes the next ID.
	Track *card.Track `json:"track"`

	// ID is the track that was handed Reading, Result or Minted, or that set a Timer at that time.
	ID      int           `json:"id"`
	Timer   *float64      `json:"timer"`
	Reading *float64      `json:"reading"`
	Result  *string       `json:"result"`
	Minted  *match.Minted `json:"minted"`

	// Used is a blob URL that the page set about loading, and Shown one that is in its text.
	Used  string `json:"used"`
	Shown string `json:"shown"`

	Sent *Sent `json:"sent"`
	// Encrypted is text that the page encrypted.
	Encrypted string `json:"encrypted"`
}

// Birth is the start of a realm. Its times count from 1970.
type Birth struct {
	Key        string  `json:"key"`
	Top        bool    `json:"top"`
	At         float64 `json:"at"`
	TimeOrigin float64 `json:"time_origin"`
}

// Sent gives a weight to the realm's Last readings.
type Sent struct {
	Last   int `json:"last"`
	Weight int `json:"weight"`
}

// Log collects the notices of one capture. It is safe for concurrent use.
type Log struct {
	startMS float64

	mu     sync.Mutex
	realms []*realm
	byID   map[string]*realm
	// shown holds the top document of each tab.
	shown                  map[any]*realm
	blobs                  map[string]*blobUse
	encrypted              []string
	tracks, entries, bytes int
}

type realm struct {
	card.Realm
	top    bool
	tracks []*track
	// read holds the track of each reading, in order.
	read []*track
}

type track struct {
	card.Track
	drawn match.Ledger
}

// NewLog returns the log of a capture whose card starts at start.
func NewLog(start time.Time) *Log {
	return &Log{startMS: float64(start.UnixMilli()), byID: map[string]*realm{}, shown: map[any]*realm{}, blobs: map[string]*blobUse{}}
}

// Add takes a notice from a realm of tab, which is any value that tells tabs apart.
func (l *Log) Add(tab any, n Notice) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, e := range n.Entries {
		l.entries++
		switch r := l.byID[n.Realm]; {
		case e.Encrypted != "":
			if l.bytes += len(e.Encrypted); l.bytes <= maxText {
				l.encrypted = append(l.encrypted, e.Encrypted)
			}
		case l.entries > maxEntries:
		case e.Born != nil && len(l.realms) < maxRealms:
			l.byID[n.Realm] = l.born(tab, *e.Born)
		case r == nil:
		case e.Used != "":
			l.blob(e.Used).used++
		case e.Shown != "":
			l.blob(e.Shown).shown = true
		case e.Track != nil:
			if l.tracks++; l.tracks <= maxTracks {
				r.tracks = append(r.tracks, &track{Track: *e.Track})
			}
		case e.Sent != nil:
			r.weigh(*e.Sent)
		case e.ID >= 0 && e.ID < len(r.tracks):
			l.hand(r, r.tracks[e.ID], e)
		}
	}
}

func (l *Log) born(tab any, b Birth) *realm {
	r := &realm{Realm: card.Realm{Key: b.Key, BornMS: b.At - l.startMS, TimeOrigin: b.TimeOrigin}, top: b.Top}
	if b.Top {
		if before := l.shown[tab]; before != nil {
			before.UntilMS = r.BornMS
		}
		l.shown[tab] = r
	}
	l.realms = append(l.realms, r)
	return r
}

func (l *Log) hand(r *realm, t *track, e Entry) {
	switch {
	case e.Reading != nil:
		ms := *e.Reading
		if t.Kind == card.TrackDate {
			ms -= l.startMS
		}
		t.Readings, r.read = append(t.Readings, card.Reading{MS: ms}), append(r.read, t)
	case e.Timer != nil:
		t.Readings = append(t.Readings, card.Reading{MS: *e.Timer - l.startMS})
	case e.Result != nil:
		if l.bytes += len(*e.Result); l.bytes <= maxText {
			t.Results = append(t.Results, *e.Result)
		}
	case e.Minted != nil:
		t.drawn.Add(*e.Minted)
	}
}

func (r *realm) weigh(s Sent) {
	behind := map[*track]int{}
	for _, t := range slices.Backward(r.read[len(r.read)-min(max(s.Last, 0), len(r.read)):]) {
		behind[t]++
		reading := &t.Readings[len(t.Readings)-behind[t]]
		reading.Weight = max(reading.Weight, s.Weight)
	}
}
