package capture

import (
	"context"
	"sync"
	"time"

	"github.com/reprobox/reprobox/appliance/internal/intercept"
	"github.com/reprobox/reprobox/cardstore/card"
)

const (
	// longestInput is how long the gate stays shut, since the page may be blocked on what it holds.
	longestInput = 2 * time.Second
	// gateSpacing keeps the order of what was held, which reaches the browser over several connections.
	gateSpacing = 2 * time.Millisecond
)

// gate holds data back while a step gives its input. A replay gives the page nothing between a key's way down
// and up. And a busy page takes input late, so data that the card places after the step could come before it.
type gate struct {
	mu sync.Mutex
	// waiting holds a channel for each piece of data, in their order. It is nil while the gate is open.
	waiting []chan struct{}
	shutAt  time.Time
	limit   *time.Timer
}

func (g *gate) shut() {
	g.open()
	g.mu.Lock()
	defer g.mu.Unlock()
	g.waiting, g.shutAt, g.limit = []chan struct{}{}, time.Now(), time.AfterFunc(longestInput, g.open)
}

func (g *gate) open() {
	g.mu.Lock()
	waiting := g.waiting
	if g.waiting = nil; waiting != nil {
		g.limit.Stop()
	}
	g.mu.Unlock()
	for _, turn := range waiting {
		close(turn)
		time.Sleep(gateSpacing)
	}
}

// shutSince is when the gate was shut, if it is.
func (g *gate) shutSince() (at time.Time, shut bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.shutAt, g.waiting != nil
}

func (g *gate) pass(ctx context.Context) {
	var turn chan struct{}
	g.mu.Lock()
	if g.waiting != nil {
		turn = make(chan struct{})
		g.waiting = append(g.waiting, turn)
	}
	g.mu.Unlock()
	awaitAll(ctx, turn)
}

// awaitGate holds back a socket's message, or part of an answer to a script. One that the input
// itself asked for goes through, since the request may be synchronous.
func (s *Session) awaitGate(ctx context.Context, call intercept.Call, asked card.Moment) {
	shutAt, shut := s.gate.shutSince()
	if !shut {
		return
	}
	if !call.IsSocket() {
		if asked.MS >= s.msAt(shutAt) {
			return
		}
		if kind := s.loadOf(call).Kind; kind != card.KindFetch && kind != card.KindXHR && kind != card.KindEventSource {
			return
		}
	}
	s.gate.pass(ctx)
}
