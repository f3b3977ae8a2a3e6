package e2e

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/cardstore/card"
)

// ledger is what a server has acknowledged.
type ledger struct {
	cards map[string][]byte
	runs  []string
}

// load sends a run and then cards, until the server stops answering. It closes
// begun when the run has been answered.
func (l *ledger) load(t *testing.T, api *client.Client, base *card.File, runCard string, begun chan<- struct{}) error {
	id, err := api.StartRun(t.Context(), client.RunRequest{Card: runCard})
	if close(begun); err != nil {
		return err
	}
	for l.runs = append(l.runs, id); ; {
		file, err := renamedCard(base, fmt.Sprint("card ", len(l.cards), " after run ", len(l.runs)))
		if err == nil {
			id, err = api.UploadCard(t.Context(), bytes.NewReader(file))
		}
		if err != nil {
			return err
		}
		l.cards[id] = file
	}
}

func TestFiftyKillsLoseNothing(t *testing.T) {
	t.Parallel()
	const kills, seed, longestLife = 50, 20, 250 * time.Millisecond
	temp, path := t.TempDir(), counterCard(t)
	// Every death here is the test's doing, so no run is to be set aside for it.
	u := newUser(t).with("TMPDIR="+temp, "REPROBOX_WORKERS=1", "REPROBOX_MAX_ATTEMPTS=100")
	base, err := card.Open(path)
	must(t, err)
	defer base.Close()

	s := u.serve()
	runCard, dice, acknowledged := s.upload(path), rand.New(rand.NewPCG(seed, 0)), ledger{cards: map[string][]byte{}}
	var log strings.Builder
	for range kills {
		api, begun, stopped := s.client(), make(chan struct{}), make(chan error)
		go func() { stopped <- acknowledged.load(t, api, base, runCard, begun) }()
		<-begun
		time.Sleep(time.Duration(dice.Int64N(int64(longestLife))))
		s.process.stop(syscall.SIGKILL)
		if refusal, refused := errors.AsType[*client.Problem](<-stopped); refused {
			t.Fatalf("refused: %v", refusal)
		}
		log.WriteString(s.process.output())
		s = u.serve()
	}

	s.allPassAlike(acknowledged.runs)
	for _, id := range slices.Sorted(maps.Keys(acknowledged.cards)) {
		if !bytes.Equal(s.call(200, "GET", "/v1/cards/"+id+"/file", nil), acknowledged.cards[id]) {
			t.Errorf("card %s changed", id)
		}
	}
	check, err := s.client().CheckStore(t.Context())
	if must(t, err); len(check.Problems) > 0 || check.Runs != kills || check.Cards <= len(acknowledged.cards) {
		t.Errorf("check: %+v, after %d runs and %d cards", check, len(acknowledged.runs), len(acknowledged.cards))
	}
	s.process.stop(syscall.SIGKILL)
	log.WriteString(s.process.output())
	for _, id := range acknowledged.runs {
		if ends := logged(log.String(), "run ended", id); ends > 1 {
			t.Errorf("run %s ended %d times", id, ends)
		}
	}
	takenOver := logged(log.String(), "taking over", "")
	if takenOver == 0 || len(acknowledged.cards) == 0 {
		t.Error("no kill came during a run, or no upload got through, so the test shows nothing")
	}
	eventually(t, "the browsers of killed servers ended", func() bool { return len(browsersIn(temp)) == 0 })
	t.Logf("%d kills: %d cards and %d runs acknowledged, %d runs taken over", kills, len(acknowledged.cards), len(acknowledged.runs), takenOver)
}
