package cardstore

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/reprobox/reprobox/cardstore/card"
)

const writerDir = "CARDSTORE_TEST_WRITER_DIR"

func TestMain(m *testing.M) {
	if dir := os.Getenv(writerDir); dir != "" {
		writeUntilKilled(dir)
	}
	leaveTheMachinesKeysAlone()
	m.Run()
}

// writeUntilKilled puts cards 0, 1, 2... and prints the id of each, and
// whether this process was the one that created it.
func writeUntilKilled(dir string) {
	ctx := context.Background()
	s := must(Open(ctx, Config{Dir: dir}))
	for n := 0; ; n++ {
		summary, created, err := s.PutCard(ctx, bytes.NewReader(cardFile(fmt.Sprint(n), "shared", "")))
		fmt.Println(must(summary, err).ID, created)
	}
}

func TestProcessesShareAFolderAndLoseNothingWhenKilled(t *testing.T) {
	dir := t.TempDir()
	var mu sync.Mutex
	creators := map[string]int{}
	for round := 1; round <= 3; round++ {
		var writers sync.WaitGroup
		for range 2 {
			writers.Go(func() {
				writer := exec.CommandContext(t.Context(), must(os.Executable()))
				writer.Env, writer.Stderr = append(os.Environ(), writerDir+"="+dir), os.Stderr
				lines := bufio.NewScanner(must(writer.StdoutPipe()))
				must(0, writer.Start())
				count := 0
				for ; lines.Scan(); count++ {
					id, created, _ := strings.Cut(lines.Text(), " ")
					mu.Lock()
					creators[id] += strings.Count(created, "true")
					mu.Unlock()
					if count == 10*round {
						must(0, writer.Process.Kill())
					}
				}
				if err := writer.Wait(); count <= 10*round {
					t.Errorf("a writer ended by itself: %v", err)
				}
			})
		}
		writers.Wait()
	}
	s := open(t, Config{Dir: dir})
	for id, count := range creators {
		if _, err := readAll(s.CardFile(t.Context(), id)); err != nil || count > 1 {
			t.Errorf("card %s was created %d times, and reads with %v", id, count, err)
		}
	}
	if report := must(s.Check(t.Context())); len(report.Problems) != 0 {
		t.Errorf("%+v", report.Problems)
	}
}

// The fixture is a backup too: plain files, copied without times or attributes.
func TestLayout1FixtureOpens(t *testing.T) {
	dir, ctx := t.TempDir(), t.Context()
	must(0, os.CopyFS(dir, os.DirFS("testdata/layout1")))
	s := open(t, Config{Dir: dir})
	if r := must(s.Check(ctx)); len(r.Problems) != 0 || r.Cards != 1 || r.Runs != 1 || r.Blobs != 1 || r.Records != 1 {
		t.Errorf("check: %+v", r)
	}
	listed := first(s.Cards(ctx, CardQuery{Search: "checkout"}))
	opened := must(s.OpenCard(ctx, listed[0].ID))
	defer opened.Close()
	if page := must(card.ReadBlob(opened, opened.Card.Exchanges[0].Response.Body)); !bytes.Contains(page, []byte("<title>Shop")) {
		t.Errorf("the page is %q", page)
	}
	if runs, history := runIDs(t, s, RunQuery{Card: opened.Summary.ID}), must(s.History(ctx, "checkout-1")); runs != "run-1" || len(history) != 1 {
		t.Errorf("runs %q, history %v", runs, history)
	}
	if note := must(Records[string](s, "notes").Get(ctx, "Checkout/1")); note != "kept" {
		t.Errorf("the record is %q", note)
	}
}

func TestAFolderMayHaveALongOddRelativePath(t *testing.T) {
	t.Chdir(t.TempDir())
	before := must(os.Getwd())
	dir := filepath.Join(strings.Repeat("long ", 30)+"é%20#?", strings.Repeat("x", 100))
	s := open(t, Config{Dir: dir})
	summary := putCard(t, s, "a", "a", "")
	if _, err := os.Stat(filepath.Join(dir, "store", "cards", summary.ID)); err != nil || must(os.Getwd()) != before {
		t.Errorf("the card is not in the folder, or the process has moved: %v", err)
	}
}

func TestAFolderThatIsAFileIsNamed(t *testing.T) {
	file := filepath.Join(t.TempDir(), "data")
	must(0, os.WriteFile(file, nil, 0o600))
	if _, err := Open(t.Context(), Config{Dir: file}); err == nil || errors.Is(err, ErrNotFound) || !strings.Contains(err.Error(), file) {
		t.Errorf("got %v", err)
	}
}
