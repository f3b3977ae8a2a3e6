package match

import (
	"encoding/hex"
	"sync"
)

// Minted is what a page script handed out since it last reported.
type Minted struct {
	// Clock holds readings of Date, in epoch milliseconds.
	Clock []int64 `json:"clock"`
	// Elapsed holds readings of performance.now.
	Elapsed []float64 `json:"elapsed"`
	// Random holds draws of Math.random, in order.
	Random []float64 `json:"random"`
	UUID   []string  `json:"uuid"`
	// Bytes holds the result of each getRandomValues, in hex.
	Bytes []string `json:"bytes"`
}

// Ledger knows the values that a page minted. Its zero value is ready, and it
// is safe for concurrent use.
type Ledger struct {
	// unwitnessed is set when no page reports to the ledger.
	unwitnessed bool

	mu      sync.Mutex
	clock   map[int64]bool
	seconds map[int64]bool
	elapsed map[float64]bool
	latest  int64
	// Random values are spelled out only once a request raises the question.
	newDraws []float64
	newBytes [][]byte
	newUUIDs []string
	dice     dice
}

// Add notes values that the page was given.
func (l *Ledger) Add(m Minted) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.clock == nil {
		l.clock, l.seconds, l.elapsed = map[int64]bool{}, map[int64]bool{}, map[float64]bool{}
	}
	for _, ms := range m.Clock {
		l.clock[ms], l.latest = true, max(l.latest, ms)
		l.seconds[ms/1000], l.seconds[(ms+999)/1000] = true, true
	}
	for _, ms := range m.Elapsed {
		l.elapsed[ms] = true
	}
	for _, draw := range m.Random {
		if draw >= 0 && draw < 1 {
			l.newDraws = append(l.newDraws, draw)
		}
	}
	l.newUUIDs = append(l.newUUIDs, m.UUID...)
	for _, text := range m.Bytes {
		if data, err := hex.DecodeString(text); err == nil {
			l.newBytes = append(l.newBytes, data)
		}
	}
}

// rolled returns the dice, up to date. The caller holds the lock.
func (l *Ledger) rolled() *dice {
	l.dice.readings = l.clock
	l.dice.addDraws(l.newDraws)
	l.dice.addBytes(l.newBytes)
	l.dice.addUUIDs(l.newUUIDs)
	l.newDraws, l.newBytes, l.newUUIDs = nil, nil, nil
	return &l.dice
}

// isRandom reports whether all of text comes from the page's random numbers.
// It is asked where a recording had such a value, so it needs less proof than a scan.
func (l *Ledger) isRandom(text string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.rolled().made(text, marginExpected)
}

func (l *Ledger) isElapsed(ms float64) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.elapsed[ms]
}

// isReading reports whether the page read this time, or one up to counted ms before it.
func (l *Ledger) isReading(t instant, counted int64) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if t.coarse {
		return l.seconds[t.ms/1000]
	}
	for back := range counted + 1 {
		if l.clock[t.ms-back] {
			return true
		}
	}
	return false
}

// lastReading is the latest time that the page has read, or else since.
func (l *Ledger) lastReading(since int64) int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return max(l.latest, since)
}
