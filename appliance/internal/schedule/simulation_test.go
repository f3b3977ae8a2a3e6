package schedule_test

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/reprobox/reprobox/appliance/internal/answer"
	. "github.com/reprobox/reprobox/appliance/internal/schedule"
	"github.com/reprobox/reprobox/cardstore/card"
)

var apps = flag.Uint64("apps", 60, "how many made-up apps each simulation replays")

// makeUp returns the code of an app, each of whose events sets more going, and adds its answers.
func makeUp(dice *rand.Rand, name string, depth int, known answers) func(*page) {
	if depth == 0 {
		return func(p *page) { p.see(name)() }
	}
	var does []func(*page)
	for i := range 1 + dice.IntN(3) {
		name := fmt.Sprint(name, i)
		url, next := "http://"+name, makeUp(dice, name, depth-1, known)
		delayMS, recordedMS := float64(dice.IntN(60)), float64(dice.IntN(200))
		timing := at(delayMS, recordedMS, 0)
		if dice.IntN(4) == 0 {
			timing.Recorded = nil
		}
		var do func(p *page, then func())
		switch dice.IntN(10) {
		case 0:
			known[url], do = parts(timing), func(p *page, then func()) { p.fetch(url, then) }
		case 1:
			known[url], do = parts(timing), func(p *page, then func()) { p.load(card.KindImage, url, then) }
		case 2:
			known[url] = parts(at(delayMS, recordedMS, 0), at(delayMS+3, recordedMS+3, 0), at(delayMS+40, recordedMS+40, 0))
			do = func(p *page, then func()) { p.fetch(url, then).onPart = func(string) { p.see(name + " part")() } }
		case 3:
			// The card lacks it, and two equal requests race.
			do = func(p *page, then func()) { p.fetch(url, p.see(name+" twin")); p.fetch(url, then) }
		case 4:
			known[url] = socket(answer.Message{Timing: timing, Data: []byte("push")})
			do = func(p *page, then func()) {
				s := p.load(card.KindWebSocket, url, nil)
				s.onPart = func(data string) {
					if data == "push" {
						s.say("echo")
					} else {
						then()
					}
				}
			}
		case 5:
			do = func(p *page, then func()) { p.after(delayMS, then) }
		case 6:
			do = func(p *page, then func()) { p.nextFrame(then) }
		case 7:
			do = func(p *page, then func()) { p.offThread(p.b.lag(), then) }
		case 8:
			do = func(p *page, then func()) { p.store(); p.post(then) }
		default:
			// A worker's results are ordered among themselves, but a timer keeps them from racing other work.
			do = func(p *page, then func()) { p.inWorker(p.b.lag(), func() { p.after(1, then) }) }
		}
		does = append(does, func(p *page) { do(p, func() { next(p) }) })
	}
	return func(p *page) {
		p.see(name)()
		for _, do := range does {
			do(p)
		}
	}
}

// simulate replays one made-up app, on the machine that setUp makes. It returns all that the page saw, and the log.
func simulate(t *testing.T, app uint64, setUp func(*browser)) (string, error) {
	known := answers{}
	script := makeUp(rand.New(rand.NewPCG(app, 0)), "x", 4, known)
	b := newBrowser(t, &card.Card{}, known)
	setUp(b)
	b.post(func() { script(&b.page) })
	err := b.run(5000)
	return strings.Join(slices.Concat(b.seen, b.asked, b.Decisions()), "\n"), err
}

func firstDifference(a, b string) string {
	as, bs := strings.Split(a+"\nthe end", "\n"), strings.Split(b+"\nthe end", "\n")
	for i := range min(len(as), len(bs)) {
		if as[i] != bs[i] {
			return fmt.Sprintf("%q, not %q", as[i], bs[i])
		}
	}
	return ""
}

func TestLateAndReorderedEventsChangeNothing(t *testing.T) {
	for app := range *apps {
		want, err := simulate(t, app, func(*browser) {})
		if err != nil {
			t.Fatalf("app %d: %v", app, err)
		}
		for machine := range uint64(4) {
			got, err := simulate(t, app, func(b *browser) { b.dice = rand.New(rand.NewPCG(app, machine+1)) })
			if difference := firstDifference(got, want); err != nil || difference != "" {
				t.Fatalf("app %d on machine %d: %s (%v)", app, machine, difference, err)
			}
		}
	}
}

func TestALostEventChangesNothingOrEndsTheReplay(t *testing.T) {
	var unharmed, stalled int
	for app := range *apps {
		want, _ := simulate(t, app, func(*browser) {})
		got, err := simulate(t, app, func(b *browser) {
			b.dice = rand.New(rand.NewPCG(app, 1))
			left, wasBusy := b.dice.IntN(40), false
			// Whatever ends a wait may be lost. Nothing could tell of a lost beginning.
			b.loses = func(event Event) bool {
				switch e := event.(type) {
				case Arrived, Left, Heard, LoadAnswered, LoadAdvanced, LoadEnded:
				case Reported:
					ends := wasBusy && !e.Answer && e.Report.Busy == "" || e.Realm == "worker"
					if wasBusy = e.Report.Busy != ""; !ends {
						return false
					}
				default:
					return false
				}
				left--
				return left == -1
			}
		})
		if stall := new(Stall); errors.As(err, &stall) {
			stalled++
		} else if difference := firstDifference(got, want); err != nil || difference != "" {
			t.Fatalf("app %d went on with %s (%v)", app, difference, err)
		} else {
			unharmed++
		}
	}
	if unharmed == 0 || stalled == 0 {
		t.Errorf("%d replays were unharmed and %d stalled, so the losses test nothing", unharmed, stalled)
	}
}
