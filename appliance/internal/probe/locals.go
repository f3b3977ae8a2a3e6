package probe

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// Bounds on the values at errors.
const (
	mostErrors = 5
	// mostThrows is for one message: a framework tries again, and throws on what it has caught.
	mostThrows = 8
	// mostFrames are read, since which are the app's is known only later, and appFrames are kept.
	mostFrames, appFrames = 12, 3
	mostVariables         = 12
	localBytes            = 160
	// widestClosure, in variables, tells the function around a handler from the one around a whole bundle.
	widestClosure = 30
)

// throw is the calls at the moment when something was thrown.
type throw struct {
	message string
	at      card.Moment
	frames  []thrownFrame
}

type thrownFrame struct {
	browser.Frame
	variables []thrownVariable
}

type thrownVariable struct {
	scope         browser.Scope
	name, preview string
}

// AddLocals gives the first uncaught errors of a run the variables of the app's top frames. It plays the run again
// for them, so a run without such errors pays nothing, and the run itself never meets a debugger.
func (s *Subject) AddLocals(ctx context.Context, run *evidence.Run) error {
	var wanted []*card.ConsoleEntry
	for i := range run.Console {
		entry := &run.Console[i]
		repeats := func(e *card.ConsoleEntry) bool { return e.Text == entry.Text && e.Source == entry.Source }
		if entry.Uncaught && entry.Source != "" && len(wanted) < mostErrors && !slices.ContainsFunc(wanted, repeats) {
			wanted = append(wanted, entry)
		}
	}
	if len(wanted) == 0 {
		return nil
	}
	var mu sync.Mutex
	var throws []throw
	counts := map[string]int{}
	debugger := new(browser.Debugger)
	unread := slices.Clone(wanted)
	debugger.Paused = func(ctx context.Context, p *browser.Pause) {
		mu.Lock()
		defer mu.Unlock()
		if t := (throw{message: p.Thrown, at: p.At}); counts[t.message] < mostThrows && slices.ContainsFunc(wanted, t.mayBe) {
			counts[t.message]++
			t.frames = readFrames(ctx, p)
			throws = append(throws, t)
			if counts[t.message] == mostThrows {
				unread = slices.DeleteFunc(unread, t.mayBe)
			}
			// A page may throw the same thing thousands of times, and each pause takes real time.
			if len(unread) == 0 {
				debugger.IgnoreExceptions()
			}
		}
	}
	// A pause may shift the page's timing, so there is none before the step in which the first error may have been thrown.
	exactUntil := wanted[0].Step - 2
	if exactUntil < 0 {
		debugger.BreakOnExceptions(ctx)
	}
	return s.play(ctx, debugger, nil, func(ctx context.Context, r replay) error {
		if exactUntil >= 0 {
			if err := r.playTo(ctx, exactUntil); err != nil {
				return err
			}
			debugger.BreakOnExceptions(ctx)
		}
		if _, err := r.runTo(ctx, wanted[len(wanted)-1].Step+1, nil); err != nil {
			return err
		}
		mu.Lock()
		defer mu.Unlock()
		code := r.code
		for _, entry := range wanted {
			if calls := callsAt(ctx, entry, throws, code); len(calls) > 0 {
				entry.Locals, entry.Callers = calls[0].Locals, calls[1:]
			}
		}
		return nil
	})
}

func (t throw) mayBe(entry *card.ConsoleEntry) bool {
	const enough = 1000
	return t.message != "" && t.at.Step <= entry.Step && t.at.Step >= entry.Step-1 && strings.Contains(entry.Text, t.message[:min(len(t.message), enough)])
}

// callsAt returns the app's calls at the last throw that was at an error's place before it was reported.
func callsAt(ctx context.Context, entry *card.ConsoleEntry, throws []throw, code *code) (best []card.Call) {
	for _, t := range throws {
		if !t.mayBe(entry) || best != nil && t.at.MS > entry.AtMS {
			continue
		}
		var calls []card.Call
		for _, frame := range t.frames {
			place := code.place(ctx, frame.Location)
			if len(calls) < appFrames && (len(calls) > 0 && !place.Dependency || len(calls) == 0 && samePlace(place.String(), entry.Source)) {
				calls = append(calls, card.Call{Source: place.String(), Locals: frame.locals(ctx, code)})
			}
		}
		if calls != nil {
			best = calls
		}
	}
	return best
}

// samePlace leaves out the column: an error has that of its making, and a throw that of its statement.
func samePlace(a, b string) bool {
	fileAndLine := func(place string) []string {
		parts := strings.Split(place, ":")
		return parts[:min(len(parts), 2)]
	}
	return slices.Equal(fileAndLine(a), fileAndLine(b))
}

func readFrames(ctx context.Context, p *browser.Pause) (frames []thrownFrame) {
	for _, call := range p.Frames[:min(len(p.Frames), mostFrames)] {
		frame, seen := thrownFrame{Frame: call}, map[string]bool{}
		for _, scope := range call.Scopes {
			if !scope.Local && scope.Start.Script == nil {
				break
			}
			variables, _ := p.Variables(ctx, scope) // The error is worth telling without them.
			if !scope.Local && len(variables) > widestClosure {
				break
			}
			for _, v := range variables {
				if !seen[v.Name] && !v.IsFunction() && len(frame.variables) < mostVariables {
					frame.variables = append(frame.variables, thrownVariable{scope, v.Name, p.Preview(ctx, v, localBytes)})
				}
				seen[v.Name] = true
			}
		}
		frames = append(frames, frame)
	}
	return frames
}

func (f thrownFrame) locals(ctx context.Context, code *code) map[string]string {
	locals, script := map[string]string{}, code.of(ctx, f.Script)
	for _, v := range slices.Backward(f.variables) {
		name, _ := script.Variable(v.name, rangeOf(script, v.scope))
		locals[name] = v.preview
	}
	return locals
}
