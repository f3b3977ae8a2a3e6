//go:build soak && linux

package e2e

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/reprobox/reprobox/cardstore/evidence"
)

// usage is what a server and its browsers hold, by the name of its column.
type usage map[string]int

var soakColumns = []string{"server MiB", "browsers MiB", "processes", "server handles", "goroutines", "temp files"}

// TestSoak replays the demo shop's bug SOAK_RUNS times on one server, and prints what it holds after each tenth.
func TestSoak(t *testing.T) {
	total, err := strconv.Atoi(cmp.Or(os.Getenv("SOAK_RUNS"), "1000"))
	if err != nil || total < 10 {
		t.Fatal("SOAK_RUNS must be a number from 10 up")
	}
	temp, u := t.TempDir(), newUser(t)
	path, address := newUser(t).shopCard(), "127.0.0.1:"+freePort(t)
	s := &server{t: t, url: "http://" + address, token: rand.Text()}
	program, _ := binary()
	cmd := exec.Command(program, "serve", "--listen", address)
	cmd.Env = u.with("TMPDIR="+temp, "REPROBOX_TOKEN="+s.token, "REPROBOX_LOG_LEVEL=warn").env
	s.process = startProcess(t, cmd)
	awaitOK(t, s.url+"/readyz", s.process.ended)

	id, start := s.upload(path), time.Now()
	fmt.Printf("| runs | seconds | %s |\n|%s\n", strings.Join(soakColumns, " | "), strings.Repeat(" --- |", 2+len(soakColumns)))
	var first []evidence.Run
	var samples []usage
	for done := 0; done < total; {
		var batch []string
		for range min(total/10, total-done) {
			batch = append(batch, s.submit(id))
		}
		for _, runID := range batch {
			run := s.await(runID)
			if showsShopBug(t, run); first == nil {
				first = []evidence.Run{run}
			}
			sameFrames(t, first[0], run)
		}
		done += len(batch)
		samples = append(samples, restingUsage(s, temp))
		fmt.Printf("| %d | %.0f |", done, time.Since(start).Seconds())
		for _, column := range soakColumns {
			fmt.Printf(" %d |", samples[len(samples)-1][column])
		}
		fmt.Println()
	}

	// A browser grows until it is replaced, so the least of the last three is held against the most of the first three.
	for _, column := range soakColumns {
		var values []int
		for _, sample := range samples {
			values = append(values, sample[column])
		}
		if early, late := slices.Max(values[:3]), slices.Min(values[len(values)-3:]); late > early+early/4 {
			t.Errorf("%s grew from %d to %d", column, early, late)
		}
	}
}

// restingUsage is the least of several readings, since browsers are being made ready after the last run.
func restingUsage(s *server, temp string) usage {
	least := readUsage(s, temp)
	for range 4 {
		time.Sleep(200 * time.Millisecond)
		for column, value := range readUsage(s, temp) {
			least[column] = min(least[column], value)
		}
	}
	return least
}

func readUsage(s *server, temp string) usage {
	number := func(text []byte, label string) int {
		match := regexp.MustCompile(`(?m)^` + label + `\s+(\d+)`).FindSubmatch(text)
		if match == nil {
			return 0
		}
		n, _ := strconv.Atoi(string(match[1]))
		return n
	}
	anonymousKiB := func(process string) int {
		status, _ := os.ReadFile(process + "/status")
		return number(status, "RssAnon:")
	}
	self := fmt.Sprint("/proc/", s.process.cmd.Process.Pid)
	family, browsersKiB := []string{self}, 0
	for i := 0; i < len(family); i++ {
		lists, _ := filepath.Glob(family[i] + "/task/*/children")
		for _, list := range lists {
			children, _ := os.ReadFile(list)
			for pid := range strings.FieldsSeq(string(children)) {
				family, browsersKiB = append(family, "/proc/"+pid), browsersKiB+anonymousKiB("/proc/"+pid)
			}
		}
	}
	handles, _ := os.ReadDir(self + "/fd")
	files, _ := os.ReadDir(temp)
	return usage{
		"server MiB": anonymousKiB(self) >> 10, "browsers MiB": browsersKiB >> 10, "processes": len(family), "server handles": len(handles),
		"goroutines": number(s.call(200, "GET", "/metrics", nil), "go_goroutines"), "temp files": len(files),
	}
}
