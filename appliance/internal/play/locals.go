package play

import (
	"crypto/sha256"
	"encoding/json"
	"slices"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// knownLocals remembers the values at the errors of recent runs, each by its place in the console.
// A replay of captured code is exact, so the same card with the same options need not be played for them again.
type knownLocals struct {
	recent *lru.Cache[[sha256.Size]byte, map[int]card.ConsoleEntry]
}

func newKnownLocals() knownLocals {
	const runs = 256
	recent, _ := lru.New[[sha256.Size]byte, map[int]card.ConsoleEntry](runs) // It refuses only a size below 1.
	return knownLocals{recent}
}

// add gives a run the values at its errors, by calling find unless they are known.
// The run is whole without them, so a find that fails is no error.
func (k knownLocals) add(run *evidence.Run, cardID string, options evidence.Options, find func() error) {
	if !slices.ContainsFunc(run.Console, func(entry card.ConsoleEntry) bool { return entry.Uncaught }) {
		return
	}
	identity, err := json.Marshal([]any{cardID, options, run.Renderer, run.Console})
	if err != nil || options.App != "" || options.Serve {
		_ = find()
		return
	}
	key := sha256.Sum256(identity)
	if known, found := k.recent.Get(key); found {
		for i, entry := range known {
			run.Console[i].Locals, run.Console[i].Callers = entry.Locals, entry.Callers
		}
	} else if find() == nil {
		known = map[int]card.ConsoleEntry{}
		for i, entry := range run.Console {
			if entry.Locals != nil {
				known[i] = entry
			}
		}
		k.recent.Add(key, known)
	}
}
