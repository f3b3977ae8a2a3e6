package cardstore

import (
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

func BenchmarkOpenAndClose(b *testing.B) {
	config := Config{Dir: b.TempDir()}
	for b.Loop() {
		must(0, must(Open(b.Context(), config)).Close())
	}
}

func BenchmarkPutCard(b *testing.B) {
	s := open(b, Config{Dir: b.TempDir()})
	for n := 0; b.Loop(); n++ {
		putCard(b, s, fmt.Sprint(n), fmt.Sprint(n), "")
	}
}

// BenchmarkRun is all that the store does for one run.
func BenchmarkRun(b *testing.B) {
	s := open(b, Config{Dir: b.TempDir()})
	c := putCard(b, s, "a", "a", "")
	for n := 0; b.Loop(); n++ {
		id := fmt.Sprint(n)
		must(0, s.PutRun(b.Context(), evidence.Run{ID: id, Card: c.ID, Lineage: c.Lineage, Status: evidence.Queued, CreatedAt: noon}))
		must(0, must(s.OpenCard(b.Context(), c.ID)).Close())
		finish(b, s, c, id, 0, "frame")
	}
}

// BenchmarkSearch10000Cards opens the store anew each time, as a command does.
func BenchmarkSearch10000Cards(b *testing.B) {
	config := Config{Dir: b.TempDir()}
	s := open(b, config)
	summary := putCard(b, s, "a", "a", "")
	for n := range 9999 {
		summary.ID, summary.Name, summary.AddedAt = fmt.Sprintf("%064x", n), fmt.Sprint("bug ", n), time.Now()
		must(0, os.WriteFile(filepath.Join(s.Location(), summaryFolder, summary.ID), must(json.Marshal(summary)), 0o600))
	}
	began := time.Now()
	first(s.Cards(b.Context(), CardQuery{}))
	withoutCatalog := time.Since(began)
	for b.Loop() {
		s := must(Open(b.Context(), config))
		first(s.Cards(b.Context(), CardQuery{Search: "bug 42", Limit: 50}))
		must(0, s.Close())
	}
	b.ReportMetric(float64(withoutCatalog.Milliseconds()), "ms-without-catalog")
}

func BenchmarkPut500MBCard(b *testing.B) {
	blobs := must(card.NewTempBlobs())
	c := &card.Card{Source: card.SourceCapture, StartTime: noon, URL: "http://localhost/", Environment: card.DefaultEnvironment()}
	c.Files = map[string]card.Blob{"video": must(blobs.Put(io.LimitReader(rand.NewChaCha8([32]byte{}), 500<<20)))}
	s := open(b, Config{Dir: b.TempDir()})
	for b.Loop() {
		c.Lineage = card.NewLineage()
		first(s.WriteCard(b.Context(), c, blobs))
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	b.ReportMetric(float64(memory.Sys>>20), "MiB-from-the-system")
}
