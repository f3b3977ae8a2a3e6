package card_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/reprobox/reprobox/cardstore/card"
)

// stuffed is a card whose manifest holds item count times, between before and after.
func stuffed(before, item string, count int, after string) []byte {
	const atOnce = 1000
	var file bytes.Buffer
	w := zip.NewWriter(&file)
	manifest := must(w.Create("card.json"))
	must(io.WriteString(manifest, `{"format":1,`+before))
	items := bytes.Repeat([]byte(item), atOnce)
	for range count / atOnce {
		must(manifest.Write(items))
	}
	must(io.WriteString(manifest, after+"}"))
	must(0, w.Close())
	return file.Bytes()
}

func skipWhenShort(t *testing.T) {
	if testing.Short() {
		t.Skip("the race detector makes large cards too slow for the quick tests")
	}
}

const memoryCap = 200 << 20

func TestHostileCardsAreRefusedUnderAMemoryCap(t *testing.T) {
	skipWhenShort(t)
	if path := os.Getenv("HOSTILE_CARD"); path != "" {
		readUnderCap(t, path)
		return
	}
	for name, c := range map[string]struct {
		file []byte
		want card.Limit
	}{
		"empty steps":         {stuffed(`"journey":[`, "{},", 3_900_000, "{}]"), card.LimitSteps},
		"steps by odd name":   {stuffed(`"\u004aOURNEY":[`, "0,", 3_900_000, "0]"), card.LimitSteps},
		"empty console lines": {stuffed(`"console":[`, `{"level":"log","text":""},`, 1_900_000, "{}]"), card.LimitConsole},
		"cookies":             {stuffed(`"final_state":{"cookies":[`, "null,", 7_000_000, "{}]}"), card.LimitManifestMemory},
		"socket messages":     {stuffed(`"exchanges":[{"messages":[`, "{},", 2_000_000, "{}]}]"), card.LimitManifestMemory},
		"one long name":       {stuffed(`"name":"`, strings.Repeat("a", 100), 1_500_000, `"`), card.LimitManifestMemory},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "hostile.card")
			must(0, os.WriteFile(path, c.file, 0o600))
			reader := exec.Command(os.Args[0], "-test.run=^TestHostileCardsAreRefusedUnderAMemoryCap$")
			reader.Env = append(os.Environ(), "HOSTILE_CARD="+path)
			out, err := reader.CombinedOutput()
			if err != nil || !strings.Contains(string(out), "refused: "+string(c.want)) {
				t.Fatalf("%v: %.600s", err, out)
			}
			t.Logf("%d kB, %v of CPU, %s", len(c.file)/1000, reader.ProcessState.UserTime()+reader.ProcessState.SystemTime(), out)
		})
	}
}

// readUnderCap runs in a process of its own, which the kernel lets grow by memoryCap.
func readUnderCap(t *testing.T, path string) {
	var dataKB uint64
	_, status, _ := strings.Cut(string(must(os.ReadFile("/proc/self/status"))), "VmData:")
	must(fmt.Sscan(status, &dataKB))
	limit := dataKB<<10 + memoryCap
	if info, _ := debug.ReadBuildInfo(); info != nil && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		limit += 4 * memoryCap // the race detector's shadow of the heap
	}
	must(0, syscall.Setrlimit(syscall.RLIMIT_DATA, &syscall.Rlimit{Cur: limit, Max: limit}))
	_, err := card.Open(path)
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	var past *card.LimitError
	if !errors.As(err, &past) || stats.TotalAlloc > memoryCap {
		t.Fatalf("got %v after allocating %d MB", err, stats.TotalAlloc>>20)
	}
	fmt.Printf("refused: %s, %d MB allocated\n", past.Limit, stats.TotalAlloc>>20)
}

func TestAnHonestCardThatPacksVeryWellIsRead(t *testing.T) {
	skipWhenShort(t)
	c, blobs := sample()
	c.Exchanges[3].Messages[0].Text = strings.Repeat("a", 80<<20)
	var file bytes.Buffer
	must(card.Write(&file, c, blobs))
	if f, err := read(file.Bytes()); err != nil || len(f.Card.Exchanges[3].Messages[0].Text) != 80<<20 {
		t.Errorf("got %v", err)
	}
}
