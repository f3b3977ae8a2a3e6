package cardstore

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"time"

	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// conformance is what a store does on any S3 server. Each case gets an empty one.
var conformance = map[string]func(*testing.T, Config){
	"cards are kept verbatim":          cardsAreKeptVerbatim,
	"bad uploads leave nothing":        badUploadsLeaveNothing,
	"cards are listed and found":       cardsAreListedAndFound,
	"an opened card is cached":         anOpenedCardIsCached,
	"a run ends once":                  aRunEndsOnce,
	"runs are listed newest first":     runsAreListedNewestFirst,
	"blobs are stored once":            blobsAreStoredOnce,
	"records take any key":             recordsTakeAnyKey,
	"a newer layout is refused":        aNewerLayoutIsRefused,
	"check finds damage":               checkFindsDamage,
	"gc keeps what is needed":          gcKeepsWhatIsNeeded,
	"a write outlives a running sweep": aWriteOutlivesARunningSweep,
}

func TestConformanceEmbedded(t *testing.T) {
	for name, test := range conformance {
		t.Run(name, func(t *testing.T) { test(t, Config{Dir: t.TempDir()}) })
	}
}

func cardsAreKeptVerbatim(t *testing.T, config Config) {
	s, ctx := open(t, config), t.Context()
	file := cardFile("checkout", "a", "")
	id := fmt.Sprintf("%x", sha256.Sum256(file))
	var created atomic.Int32
	var uploads sync.WaitGroup
	for range 6 {
		uploads.Go(func() {
			summary, isNew, err := s.PutCard(ctx, bytes.NewReader(file))
			if err != nil || summary.ID != id || summary.Name != "checkout" {
				t.Errorf("put: %+v, %v", summary, err)
			}
			if isNew {
				created.Add(1)
			}
		})
	}
	uploads.Wait()
	if created.Load() != 1 {
		t.Errorf("%d uploads were told that the card is new", created.Load())
	}
	if got := must(readAll(open(t, config).CardFile(ctx, id))); !bytes.Equal(got, file) {
		t.Error("other bytes came back")
	}
	must(0, s.DeleteCard(ctx, id))
	if _, err := s.OpenCard(ctx, id); !errors.Is(err, ErrNotFound) || !errors.Is(s.DeleteCard(ctx, id), ErrNotFound) {
		t.Errorf("a deleted card gives %v", err)
	}
	if left := keysIn(t, s, ""); !slices.Equal(left, []string{layoutKey}) {
		t.Errorf("the bucket still holds %v", left)
	}
}

func badUploadsLeaveNothing(t *testing.T, config Config) {
	s, file := open(t, config), cardFile("checkout", "a", "")
	if _, _, err := s.PutCard(t.Context(), bytes.NewReader(file[:200])); !errors.As(err, new(*card.Error)) {
		t.Errorf("a cut card gives %v", err)
	}
	broken := io.MultiReader(bytes.NewReader(file), iotest.ErrReader(io.ErrClosedPipe))
	if _, _, err := s.PutCard(t.Context(), broken); !errors.Is(err, io.ErrClosedPipe) || Retryable(err) {
		t.Errorf("a broken upload gives %v", err)
	}
	if _, _, err := s.WriteCard(t.Context(), &card.Card{}, nil); !errors.As(err, new(*card.Error)) {
		t.Errorf("an invalid card gives %v", err)
	}
	if keys, cached := keysIn(t, s, ""), must(os.ReadDir(s.cache.dir)); len(keys) != 1 || len(cached) != 0 {
		t.Errorf("left behind: %v and %v", keys, cached)
	}
}

func cardsAreListedAndFound(t *testing.T, config Config) {
	s, ctx := open(t, config), t.Context()
	parentID := fmt.Sprintf("%x", sha256.Sum256(cardFile("Login loop", "login", "")))
	child := putCard(t, s, "Login loop, shorter", "login", parentID)
	putCard(t, s, "Login loop", "login", "")
	byInitial := map[byte]int{}
	for i := range catalogSlack {
		byInitial[putCard(t, s, fmt.Sprint("cart ", i), fmt.Sprint("cart", i), "").ID[0]]++
	}
	expect := func(s *Store, query CardQuery, total int, names ...string) {
		t.Helper()
		page, count, err := s.Cards(ctx, query)
		if err != nil || count != total || !slices.EqualFunc(page, names, func(c Summary, name string) bool { return c.Name == name }) {
			t.Errorf("%+v: got %d, %+v, %v", query, count, page, err)
		}
	}
	expect(s, CardQuery{Offset: 1, Limit: 2}, 34, "cart 30", "cart 29")
	expect(s, CardQuery{Search: "LOOP login"}, 2, "Login loop", "Login loop, shorter")
	expect(s, CardQuery{Search: "loop", Latest: true}, 1, "Login loop, shorter")
	expect(s, CardQuery{Search: parentID[:8]}, 1, "Login loop")
	expect(s, CardQuery{Lineage: "../cards"}, 0)
	if history := must(s.History(ctx, "login")); len(history) != 2 || history[0].ID != child.ID {
		t.Errorf("history: %+v", history)
	}

	other := open(t, config)
	must(0, other.DeleteCard(ctx, child.ID))
	putCard(t, other, "Logout loop", "logout", "")
	expect(s, CardQuery{Search: "loop"}, 2, "Logout loop", "Login loop")
	overwrite(t, s, catalogKey, "{cut")
	expect(other, CardQuery{Limit: 1}, 34, "Logout loop")

	if id := must(s.ResolveCard(ctx, strings.ToUpper(parentID[:10]))); id != parentID {
		t.Errorf("resolved to %s", id)
	}
	for initial, count := range byInitial {
		if _, err := s.ResolveCard(ctx, string(initial)); count > 1 && !errors.As(err, new(*AmbiguousError)) {
			t.Errorf("%c begins %d ids and gives %v", initial, count, err)
		}
	}
	for _, prefix := range []string{"", "zz", "../layout.json", child.ID} {
		if _, err := s.ResolveCard(ctx, prefix); !errors.Is(err, ErrNotFound) {
			t.Errorf("%q gives %v", prefix, err)
		}
	}
}

func anOpenedCardIsCached(t *testing.T, config Config) {
	config.CacheSize = 1
	s, ctx := open(t, config), t.Context()
	a, b := putCard(t, s, "a", "a", ""), putCard(t, s, "b", "b", "")
	must(0, os.WriteFile(s.cache.path(a.ID), []byte("a damaged copy"), 0o600))
	opened := must(s.OpenCard(ctx, a.ID))
	must(0, opened.Close())

	must(0, s.bucket.remove(ctx, cardFolder+a.ID))
	again := must(s.OpenCard(ctx, a.ID))
	defer again.Close()
	if again.Card != opened.Card || must(again.Copy()) == again.Card {
		t.Error("the card was parsed again, or its copy is no copy")
	}
	must(0, must(s.OpenCard(ctx, b.ID)).Close())
	if cached := must(os.ReadDir(s.cache.dir)); len(cached) != 1 || cached[0].Name() != b.ID {
		t.Errorf("the cache holds %v", cached)
	}
	if body := must(card.ReadBlob(again, again.Card.Exchanges[0].Response.Body)); string(body) != "a" {
		t.Errorf("an open card that left the cache reads %q", body)
	}
}

func aRunEndsOnce(t *testing.T, config Config) {
	stores, ctx := []*Store{open(t, config), open(t, config)}, t.Context()
	s := stores[0]
	queued := evidence.Run{ID: "run-1", Status: evidence.Queued, CreatedAt: noon}
	must(0, s.PutRun(ctx, queued))
	if pending := must(s.PendingRuns(ctx)); len(pending) != 1 || must(s.ResolveRun(ctx, "run")) != "run-1" {
		t.Errorf("pending: %+v", pending)
	}
	winners := make(chan string, 8)
	var workers sync.WaitGroup
	for i := range cap(winners) {
		workers.Go(func() {
			run := queued
			run.Status, run.Reason, run.Outline = evidence.Failed, fmt.Sprint("worker ", i), strings.Repeat("x", 1<<20)
			if err := stores[i%2].FinishRun(ctx, run); err == nil {
				winners <- run.Reason
			} else if !errors.Is(err, ErrExists) {
				t.Error(err)
			}
		})
	}
	workers.Wait()
	if count := len(winners); count != 1 || must(s.Run(ctx, "run-1")).Reason != <-winners {
		t.Errorf("%d workers wrote the result, or a loser's was kept", count)
	}
	if err := s.PutRun(ctx, queued); !errors.Is(err, ErrExists) || len(must(s.PendingRuns(ctx))) != 0 {
		t.Errorf("an ended run was queued again: %v", err)
	}
	queued.ID = "../x"
	if err := s.PutRun(ctx, queued); !errors.Is(err, ErrBadName) {
		t.Errorf("a bad id gives %v", err)
	}
}

func runIDs(t *testing.T, s *Store, query RunQuery) string {
	var ids []string
	for _, run := range first(s.Runs(t.Context(), query)) {
		ids = append(ids, run.ID)
	}
	return strings.Join(ids, " ")
}

func runsAreListedNewestFirst(t *testing.T, config Config) {
	s := open(t, config)
	a := putCard(t, s, "a", "one", "")
	revised, b := putCard(t, s, "a2", "one", a.ID), putCard(t, s, "b", "one-more", "")
	finish(t, s, a, "x", 1, "p")
	finish(t, s, revised, "w", 3, "p")
	finish(t, s, b, "y", 2, "p")
	finish(t, s, a, "z", 4, "p")
	finish(t, s, a, "gone", 5, "p")
	must(0, s.DeleteRun(t.Context(), "gone"))
	must(0, s.DeleteCard(t.Context(), b.ID))
	for query, want := range map[RunQuery]string{
		{}: "z w y x", {Offset: 1, Limit: 2}: "w y", {Lineage: "one"}: "z w x", {Card: a.ID}: "z x", {Card: b.ID}: "y", {Lineage: "none"}: "",
	} {
		if got := runIDs(t, s, query); got != want {
			t.Errorf("%+v: got %q, want %q", query, got, want)
		}
	}
}

func blobsAreStoredOnce(t *testing.T, config Config) {
	s := open(t, config)
	for _, size := range []int{0, 5, 5, blobsInMemory + 1} {
		content := bytes.Repeat([]byte("x"), size)
		b := must(s.PutBlob(t.Context(), bytes.NewReader(content)))
		if got := must(card.ReadBlob(s.Blobs(t.Context()), &b)); !bytes.Equal(got, content) || b.Size != int64(size) {
			t.Errorf("%d bytes came back as %d", size, len(got))
		}
	}
	if keys := keysIn(t, s, blobFolder); len(keys) != 3 {
		t.Errorf("stored: %v", keys)
	}
	if _, _, err := s.OpenBlob(t.Context(), strings.Repeat("0", 64)); !errors.Is(err, ErrNotFound) {
		t.Errorf("an unknown blob gives %v", err)
	}
}

func recordsTakeAnyKey(t *testing.T, config Config) {
	s, ctx := open(t, config), t.Context()
	notes := Records[int](s, "notes")
	must(0, Records[int](s, "notes-old").Put(ctx, "a", 0))
	keys := []string{"../../layout.json", "A", "a", "a/b", "a/b/", "a_5f +%", strings.Repeat("é", 127) + "x", "\xff"}
	for i, key := range keys {
		must(0, notes.Create(ctx, key, -1))
		must(0, notes.Put(ctx, key, i))
	}
	for prefix, want := range map[string][]string{"": keys, "a/": keys[3:5], strings.Repeat("é", 100): keys[6:7], "b": nil} {
		got := must(notes.List(ctx, prefix))
		if !slices.EqualFunc(got, want, func(r Record[int], key string) bool { return r.Key == key && keys[r.Value] == key }) {
			t.Errorf("prefix %q: got %v", prefix, got)
		}
	}
	if err := notes.Create(ctx, "a", 9); !errors.Is(err, ErrExists) {
		t.Errorf("a taken key gives %v", err)
	}
	must(0, errors.Join(notes.Delete(ctx, "a"), notes.Delete(ctx, "a")))
	if _, err := notes.Get(ctx, "a"); !errors.Is(err, ErrNotFound) || !errors.Is(notes.Put(ctx, "", 0), ErrBadName) {
		t.Errorf("a deleted record gives %v, or an empty key was taken", err)
	}
}

func aNewerLayoutIsRefused(t *testing.T, config Config) {
	overwrite(t, open(t, config), layoutKey, `{"layout": 2}`)
	if _, err := Open(t.Context(), config); !errors.Is(err, ErrNewerLayout) {
		t.Errorf("got %v", err)
	}
}

func checkFindsDamage(t *testing.T, config Config) {
	s, ctx := open(t, config), t.Context()
	a, b := putCard(t, s, "a", "a", ""), putCard(t, s, "b", "b", "")
	changed, lost := finish(t, s, a, "1", 1, "one").Frames[0].SHA256, finish(t, s, a, "2", 2, "two").Frames[0].SHA256
	must(0, Records[int](s, "notes").Put(ctx, "n", 1))
	if r := must(s.Check(ctx)); len(r.Problems) != 0 || r.Cards != 2 || r.Runs != 2 || r.Blobs != 2 || r.Records != 1 {
		t.Errorf("a sound store: %+v", r)
	}
	want := []string{cardFolder + a.ID, blobKey(changed), "records/notes/n.json"}
	for _, key := range want {
		overwrite(t, s, key, "rot")
	}
	want = append(want, cardFolder+b.ID, blobKey(lost))
	must(0, s.bucket.remove(ctx, want[3:]...))
	slices.Sort(want)
	if got := must(s.Check(ctx)).Problems; !slices.EqualFunc(got, want, func(p Problem, key string) bool { return p.Object == key }) {
		t.Errorf("found %+v\nwant %v", got, want)
	}
	if _, err := readAll(s.CardFile(ctx, a.ID)); !errors.Is(err, ErrDamaged) {
		t.Errorf("a damaged card was served: %v", err)
	}
	putCard(t, s, "a", "a", "")
	if _, err := readAll(s.CardFile(ctx, a.ID)); err != nil {
		t.Errorf("uploading the card again did not mend it: %v", err)
	}
}

func gcKeepsWhatIsNeeded(t *testing.T, config Config) {
	s, ctx := open(t, config), t.Context()
	a, b := putCard(t, s, "a", "a", ""), putCard(t, s, "b", "b", "")
	must(0, s.PutRun(ctx, evidence.Run{ID: "waiting", Card: a.ID, Lineage: "a", Status: evidence.Queued, CreatedAt: noon}))
	finish(t, s, b, "only", 1, "b")
	finish(t, s, a, "linked", 2, "linked")
	baseline := finish(t, s, a, "old-1", 3, "baseline").Frames[0].SHA256
	finish(t, s, a, "old-2", 4, "garbage")
	finish(t, s, a, "old-3", 5, "shared")
	finish(t, s, a, "new", 6, "shared")
	overwrite(t, s, cardFolder+strings.Repeat("0", 64), "never acknowledged")

	before := keysIn(t, s, "")
	needed := func(context.Context) (Needed, error) {
		return Needed{Runs: []string{"linked"}, Blobs: []string{baseline}}, nil
	}
	options := GCOptions{Keep: 1, Needed: needed, DryRun: true, Grace: -time.Minute}
	if r := must(s.GC(ctx, options)); len(r.Runs) != 3 || r.Blobs != 1 || r.Uploads != 1 || !slices.Equal(keysIn(t, s, ""), before) {
		t.Errorf("a dry run reports %+v, or removed something", r)
	}
	options.DryRun, options.Grace, options.Retain = false, 0, time.Since(noon.Add(4*time.Minute+30*time.Second))
	if r := must(s.GC(ctx, options)); !slices.Equal(r.Runs, []string{"old-2", "old-1"}) || r.Blobs+r.Uploads != 0 || r.Young != 2 {
		t.Errorf("within the grace period: %+v", r)
	}
	options.Grace, options.Retain = -time.Minute, 0
	if r := must(s.GC(ctx, options)); len(r.Runs) != 1 || r.Blobs != 1 || r.Uploads != 1 {
		t.Errorf("after the grace period: %+v", r)
	}
	if r, runs := must(s.Check(ctx)), runIDs(t, s, RunQuery{}); len(r.Problems) != 0 || r.Cards != 2 || r.Blobs != 4 || runs != "new linked only waiting" {
		t.Errorf("left: %+v and the runs %s", r, runs)
	}
}

func aWriteOutlivesARunningSweep(t *testing.T, config Config) {
	s, ctx := open(t, config), t.Context()
	sum := fmt.Sprintf("%x", sha256.Sum256([]byte("frame")))
	written := make(chan error)
	must(0, s.sweeping(ctx, blobKey(sum), func() error {
		go func() {
			_, err := s.PutBlob(ctx, strings.NewReader("frame"))
			written <- err
		}()
		// The worst order: the sweep chose its victim before the write, and removes it after.
		for !must(s.bucket.exists(ctx, blobKey(sum))) {
		}
		return s.bucket.remove(ctx, blobKey(sum))
	}))
	must(0, <-written)
	if _, err := readAll(s.OpenBlob(ctx, sum)); err != nil {
		t.Errorf("an acknowledged blob is gone: %v", err)
	}
}
