package card_test

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"
	"time"

	"github.com/reprobox/reprobox/cardstore/card"
)

var (
	gitBundle  = flag.String("git-bundle", "", "the script that the cards in git hold; default: a made-up one")
	gitCards   = flag.Int("git-cards", 12, "how many cards the repository has")
	gitUpdates = flag.Int("git-updates", 2, "how often all are captured again, with a changed script")
)

// A blob's entry has the same bytes in every card, wherever it stands, which lets git keep it once.
func TestCardsInGitShareTheirCode(t *testing.T) {
	skipWhenShort(t)
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("it needs git")
	}
	dir, random := t.TempDir(), rand.New(rand.NewPCG(1, 1))
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	git := func(args ...string) []byte {
		t.Helper()
		cmd := exec.Command("git", append([]string{"-C", dir, "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "gc.auto=0", "-c", "core.looseCompression=0"}, args...)...)
		cmd.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("git %v: %v\n%s", args, err, out)
		}
		return out
	}
	packed := func() int {
		kB, _ := strconv.Atoi(string(regexp.MustCompile(`size-pack: (\d+)`).FindSubmatch(git("count-objects", "-v"))[1]))
		return kB << 10
	}
	words := func(size int) (text []byte) {
		for len(text) < size {
			text = fmt.Appendf(text, "f%x(%d);", random.IntN(1<<12), random.IntN(100))
		}
		return text
	}
	bundle := words(200_000)
	if *gitBundle != "" {
		var err error
		bundle, err = os.ReadFile(*gitBundle)
		check(err)
	}

	git("init", "-q")
	var files, oneEach, own int
	for version := range 1 + *gitUpdates {
		// A change near the start alters all of the deflated script.
		bundle = append(words(200), bundle...)
		for n := range *gitCards {
			blobs := new(card.MemoryBlobs)
			c := &card.Card{
				Name: fmt.Sprint("card ", n), Lineage: card.NewLineage(), Source: card.SourceCapture, URL: "https://shop.test/", Origin: "https://shop.test",
				Seed: "seed", StartTime: time.Unix(int64(1e9+version), 0), Environment: card.DefaultEnvironment(),
			}
			for i, body := range [][]byte{bundle, words(5000), words(5000), words(5000)} {
				blob, err := card.PutBytes(blobs, body)
				check(err)
				c.Exchanges = append(c.Exchanges, card.Exchange{
					Kind: card.KindFetch, Request: card.Request{Method: "GET", URL: fmt.Sprint(c.URL, i)}, Response: &card.Response{Status: 200, Body: blob}, Ending: card.EndComplete,
				})
			}
			var file, bare bytes.Buffer
			_, err := card.Write(&file, c, blobs)
			check(err)
			c.Exchanges = c.Exchanges[1:]
			_, err = card.Write(&bare, c, blobs)
			check(err)
			check(os.WriteFile(filepath.Join(dir, fmt.Sprintf("case-%d.card", n)), file.Bytes(), 0o600))
			if files, own = files+file.Len(), own+bare.Len(); n == 0 {
				oneEach += file.Len() - bare.Len()
			}
		}
		git("add", ".")
		git("commit", "-qm", "capture")
		git("repack", "-qd") // A push packs the same way.
	}
	git("gc", "-q")
	t.Logf("the files have %d kB in all, and git keeps %d kB; the least is %d kB, of which the scripts are %d kB", files>>10, packed()>>10, (own+oneEach)>>10, oneEach>>10)
	if packed() > own+(2+*gitCards/10)*oneEach {
		t.Error("that is more than one copy of each script for ten cards")
	}
}
