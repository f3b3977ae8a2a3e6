package readings

import (
	"slices"

	"github.com/reprobox/reprobox/cardstore/card"
)

const (
	// mostUnsent is how often a place may read a clock between two inputs without sending
	// anything. More is an animation or a scheduler, which runs as often as the
	// machine lets it, and is better served by page time.
	mostUnsent = 24
	// mostTimers is the same for a place that sets timers.
	mostTimers = 200
	// mostReadings keeps a card's manifest small.
	mostReadings = 200_000
)

// Inputs lists when each step that acts began in the capture, by step number.
// A step's readings are never earlier, though the page's clock is rounded down.
func Inputs(c *card.Card) map[int]float64 {
	inputs := map[int]float64{}
	for i, outcome := range c.Outcomes[:min(len(c.Outcomes), len(c.Journey))] {
		if !c.Journey[i].Action.Watches() && outcome.StartMS > 1 {
			inputs[i+1] = float64(int64(outcome.StartMS) - 1)
		}
	}
	return inputs
}

// InOrder gives the times of [Inputs], earliest first.
func InOrder(inputs map[int]float64) []float64 {
	var times []float64
	for _, ms := range inputs {
		times = append(times, ms)
	}
	slices.Sort(times)
	return times
}

// Realms returns what the log has of c's capture. c has its journey, its outcomes, and its exchanges with what they minted.
func (l *Log) Realms(c *card.Card) []card.Realm {
	l.mu.Lock()
	defer l.mu.Unlock()
	inputs, room, timersRoom := InOrder(Inputs(c)), mostReadings, mostReadings
	var realms []card.Realm
	needed := map[string]bool{}
	for _, r := range l.realms {
		kept := r.Realm
		for _, t := range r.tracks {
			track, offset, most, left := t.Track, 0.0, mostUnsent, &room
			switch t.Kind {
			case card.TrackElapsed:
				offset = r.TimeOrigin - l.startMS
			case card.TrackTimer:
				most, left = mostTimers, &timersRoom
			}
			track.Readings = sparse(t.Readings, inputs, offset, most)
			track.Readings = track.Readings[:min(len(track.Readings), *left)]
			*left -= len(track.Readings)
			if track.Results = slices.Clone(t.Results); t.Kind == card.TrackBlobURL {
				track.Results = l.repeatable(t.Results, c)
			}
			if track.Seed != "" || len(track.Readings)+len(track.Results) > 0 {
				kept.Tracks = append(kept.Tracks, track)
			}
		}
		needed[r.Key] = needed[r.Key] || len(kept.Tracks) > 0 || r.top && r.Key != "about:blank"
		realms = append(realms, kept)
	}
	return slices.DeleteFunc(realms, func(r card.Realm) bool { return !needed[r.Key] })
}

// sparse leaves out the stretches between two inputs in which a track was read too often.
// Adding offset to a reading gives the time since the card's start.
func sparse(readings []card.Reading, inputs []float64, offset float64, most int) []card.Reading {
	stretchOf := func(r card.Reading) int {
		n, _ := slices.BinarySearch(inputs, r.MS+offset)
		return n
	}
	// A loop that reads the same millisecond over and over counts once.
	unsent := map[int]int{}
	for i, r := range readings {
		if r.Weight == 0 && (i == 0 || r.MS != readings[i-1].MS) {
			unsent[stretchOf(r)]++
		}
	}
	return slices.DeleteFunc(slices.Clone(readings), func(r card.Reading) bool { return unsent[stretchOf(r)] > most })
}

// WithoutTimers returns realms without the tracks that only a timeline uses.
func WithoutTimers(realms []card.Realm) []card.Realm {
	realms = slices.Clone(realms)
	for i := range realms {
		realms[i].Tracks = slices.DeleteFunc(slices.Clone(realms[i].Tracks), func(t card.Track) bool { return t.Kind == card.TrackTimer })
	}
	return realms
}
