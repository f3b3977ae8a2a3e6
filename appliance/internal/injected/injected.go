package injected

import (
	"embed"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/match"
	"github.com/reprobox/reprobox/appliance/internal/readings"
	"github.com/reprobox/reprobox/appliance/internal/schedule"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
	"github.com/reprobox/reprobox/internal/weburl"
)

//go:embed js/*.js
var files embed.FS

// Library runs in every document before [Scripts.Document], which takes up what it
// leaves. Its text never changes, so it is sent to a tab once.
var Library = sync.OnceValue(func() string {
	entries, _ := files.ReadDir("js")
	var all strings.Builder
	all.WriteString("(() => {'use strict';\n")
	for _, entry := range entries {
		text, _ := files.ReadFile("js/" + entry.Name())
		all.Write(text)
	}
	all.WriteString("\n" + installer + " = (config) => { delete " + installer + "; install(config); };\n})();\n//# sourceURL=" + browser.ScriptURL)
	return all.String()
})

const installer = "globalThis.__reprobox_install"

type config struct {
	Seed     string         `json:"seed"`
	Replay   bool           `json:"replay"`
	StartMS  int64          `json:"startMS"`
	ShiftMS  int64          `json:"shiftMS,omitempty"`
	Visits   map[string]int `json:"visits,omitempty"`
	Worker   string         `json:"worker,omitempty"`
	NowMS    float64        `json:"nowMS"`
	Isolated []string       `json:"isolated,omitempty"`
	Binding  string         `json:"binding"`
	FlushKey string         `json:"flushKey"`
	Probe    string         `json:"probe"`
	tapeConfig
}

// Scripts makes the scripts of one stage. Where a realm has no tape, it draws from
// the seed, its address and how often that address has been loaded, so a replay
// repeats itself and a reload does not.
type Scripts struct {
	mu     sync.Mutex
	config config
	tapes  tapes
}

// ForCapture returns scripts that leave the clock alone.
func ForCapture(seed string) *Scripts {
	return &Scripts{config: config{
		Seed: seed, Visits: map[string]int{}, Binding: browser.Binding, FlushKey: browser.FlushKey, Probe: browser.ClockProbe,
	}}
}

// ForReplay returns scripts whose clock stands at the card's start.
func ForReplay(c *card.Card) *Scripts {
	s := ForCapture(c.Seed)
	s.config.Replay, s.config.StartMS = true, c.StartTime.UnixMilli()
	for _, x := range c.Exchanges {
		if x.Kind == card.KindDocument && x.Response != nil && isolates(x.Response.Header) {
			u, _ := weburl.Parse(x.Request.URL)
			s.config.Isolated = append(s.config.Isolated, u.Scheme+"://"+u.Host)
		}
	}
	return s
}

func isolates(header http.Header) bool {
	embedder := header.Get("Cross-Origin-Embedder-Policy")
	return strings.HasPrefix(header.Get("Document-Isolation-Policy"), "isolate") ||
		(embedder != "" && !strings.HasPrefix(embedder, "unsafe") && header.Get("Cross-Origin-Opener-Policy") == "same-origin")
}

// WithoutIsolation returns a document's headers without those that would move
// it to another process, and so to another clock. The script stands in for them.
func WithoutIsolation(header http.Header) http.Header {
	header = header.Clone()
	header.Del("Cross-Origin-Embedder-Policy")
	header.Del("Document-Isolation-Policy")
	return header
}

// Document is the script for the next document.
func (s *Scripts) Document() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.config.script()
}

// Visited counts a loaded document, and reports whether Document has changed.
func (s *Scripts) Visited(address string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	key := placeOf(address)
	if key != "" {
		s.config.Visits[key]++
	}
	return key != ""
}

// Worker is the script for a worker that starts at page time nowMS.
func (s *Scripts) Worker(address string, nowMS float64) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	key := "worker " + placeOf(address)
	s.config.Visits[key]++
	c := s.config
	c.Worker, c.NowMS, c.Visits = fmt.Sprint(key, " ", c.Visits[key]), nowMS, nil
	s.forWorker(&c, key)
	return Library() + "\n" + c.script()
}

// placeOf is origin and path; queries and blob addresses differ between runs.
func placeOf(address string) string {
	u, err := weburl.Parse(address)
	if err != nil || (u.Scheme != "http" && u.Scheme != "https") {
		return ""
	}
	return u.Scheme + "://" + u.Host + u.EscapedPath()
}

func (c config) script() string {
	encoded, _ := json.Marshal(c)
	return installer + "?.(" + string(encoded) + ");"
}

// Notice is what a realm tells on its own. One field is set.
type Notice struct {
	Minted     *match.Minted    `json:"minted"`
	Readings   *readings.Notice `json:"readings"`
	Limitation *card.Limitation `json:"limitation"`
	// Blocked is what the document's Content Security Policy refused.
	Blocked *evidence.Blocked `json:"blocked"`
	// Blocking is the URL of a synchronous request that is about to be sent.
	Blocking string `json:"blocking"`
	// Bodiless is the URL of a fetch whose answer has no body for the page to read.
	Bodiless string `json:"bodiless"`
	// Report is how a replayed realm stands now.
	Report *schedule.Report `json:"report"`
	// Stored is set for a task that wrote to Web Storage.
	Stored bool `json:"stored"`
}

// ParseNotice reads the payload of a [browser.Told].
func ParseNotice(payload string) Notice {
	var n Notice
	_ = json.Unmarshal([]byte(payload), &n)
	return n
}

// Status is how a replayed realm stands.
type Status struct {
	schedule.Report
	// Drifted is set when Chromium's clock was not where it was expected; the
	// realm has then sent a [browser.ClockProbe].
	Drifted bool `json:"drifted"`
}

// Prepared is what a document says of its next frame.
type Prepared struct {
	// Composited is set when the compositor has a part in it.
	Composited bool `json:"composited"`
	// MayBeBlocked is set for a tab's document that is loading and has had no frame yet.
	MayBeBlocked bool `json:"mayBeBlocked"`
}

const handle = "globalThis.__reprobox?."

// Expressions that a stage evaluates in a realm.
const (
	// AskStatus gives a Status.
	AskStatus = handle + "status()"
	// ProbeClock sends a [browser.ClockProbe], and gives true.
	ProbeClock = handle + "probeClock()"
	// HandOver gives finished work to the page, in the order it was asked for.
	HandOver = handle + "handOver()"
	// AskAnimationEnd gives the page time at which the next animation ends.
	AskAnimationEnd = handle + "animationEnd()"
	// PrepareFrame brings the animation clock up to date and lets the next frame run callbacks.
	// It gives a Prepared.
	PrepareFrame = handle + "prepareFrame()"
	// AskMayBeBlocked gives Prepared.MayBeBlocked as it is now.
	AskMayBeBlocked = handle + "mayBeBlocked()"
	// AwaitRest ends when a document's thread has no task left, or has shown that it never will.
	AwaitRest = handle + "rest()"
	// AskDragBegan gives whether a native drag has begun since it was last asked.
	AskDragBegan = handle + "dragBegan()"
)

// AskStatusAndClock is AskStatus that also checks Chromium's clock against pageMS.
func AskStatusAndClock(pageMS float64) string { return fmt.Sprintf("%sstatus(%f)", handle, pageMS) }

// Advance moves the realm's clock to pageMS, running the timers on the way.
func Advance(pageMS float64) string { return fmt.Sprintf("%sadvance(%f)", handle, pageMS) }

// AdvanceWithinTick is Advance that begins no new tick.
func AdvanceWithinTick(pageMS float64) string {
	return fmt.Sprintf("%sadvanceWithinTick(%f)", handle, pageMS)
}
