package probe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/sources"
	"github.com/reprobox/reprobox/appliance/lists"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

const (
	mostHits          = 500
	longestExpression = 2000
	hitBytes          = 400
	// mostStops bounds those of one line in one script.
	mostStops = 40
)

// logpoint is a line and an expression.
type logpoint struct {
	file         string
	line, column int
	expression   string
	words        []string

	mu   sync.Mutex
	code *code
	// stops are the places on the line where a script can be stopped, in each script's order.
	stops []*stop
}

// stop is one place on the line. The expression is tried at each, and in each function the first that knows all its names counts.
type stop struct {
	browser.Location
	path   string
	column int
	// function is known once the stop has been reached. called is set if the line itself called that, as in
	// items.map(item => item.id), which is then no further run of the line.
	function browser.Location
	called   bool
	// expression has the script's names for the source's. It is empty until the stop has been reached.
	expression string
	// inScope lists the source's names, and knows is set once the expression has met none that is unknown.
	inScope []string
	knows   bool
	tried   int
	refusal error
}

var logQuestion = regexp.MustCompile(`(?s)^\s*([^=]+?):(\d{1,9})(?::(\d{1,9}))?\s*=(.*)$`)

func parseLogpoint(question string) (*logpoint, error) {
	parts := logQuestion.FindStringSubmatch(question)
	if parts == nil || strings.TrimSpace(parts[4]) == "" {
		return nil, fault.Invalidf(model.CodeBadQuestion, "%.200q is no logpoint; write FILE:LINE=EXPRESSION, as in cart.js:4=item.price", question)
	}
	l := &logpoint{file: parts[1], expression: strings.TrimRight(strings.TrimSpace(parts[4]), ";")}
	l.line, _ = strconv.Atoi(parts[2])
	l.column, _ = strconv.Atoi(parts[3])
	if len(l.expression) > longestExpression {
		return nil, fault.Invalidf(model.CodeBadExpression, "the expression has %d bytes; give at most %d", len(l.expression), longestExpression)
	}
	var err error
	if l.words, err = sources.Words(l.expression); err != nil {
		reason, _, _ := strings.Cut(err.Error(), " on line ")
		return nil, fault.Invalidf(model.CodeBadExpression, "%.200q is not one JavaScript expression: %s", l.expression, reason)
	}
	return l, nil
}

// log takes two replays. Only at a pause can V8 try an expression without letting it change anything, but a pause may
// shift the page's timing. So the first replay tries it, and the second, which never pauses, gives the values.
func (s *Subject) log(ctx context.Context, question string, step int) (reply model.Reply, err error) {
	l, err := parseLogpoint(question)
	if err != nil {
		return reply, err
	}
	tried, file, err := l.try(ctx, s, step)
	if err != nil {
		return reply, err
	}
	stops, err := l.chosen(file[0].Path)
	if err != nil {
		return reply, err
	}
	run, hits := tried, []model.Hit{}
	if len(stops) > 0 {
		if run, hits, err = s.values(ctx, stops, step); err != nil {
			return reply, err
		}
	}
	reply = withRun(reply, run, step)
	reply.Source, reply.Hits = sources.Place{File: file[0].File, Line: l.line, Column: l.column, Minified: l.column > 0}.String(), hits
	for _, c := range file {
		reply.Code = cmp.Or(reply.Code, c.LineText(l.line))
	}
	if len(hits) > mostHits {
		reply.Hits = hits[:mostHits]
		reply.Notes = append(reply.Notes, fmt.Sprintf("these are the first %d times; name a step for later ones", mostHits))
	}
	if len(stops) > 0 && !stops[0].knows {
		const mostNames = 20
		names := stops[0].inScope
		reply.Notes = append(reply.Notes, "a build may drop a variable, or inline it; those of this file that have a value here are: "+
			cmp.Or(strings.Join(names[:min(len(names), mostNames)], ", "), "none"))
	}
	return reply, nil
}

// during plays the whole journey or through one step, and calls arm before that begins.
// What a step sets off is its own until the next one begins.
func (r replay) during(ctx context.Context, step int, arm func()) (evidence.Run, error) {
	if step > 0 {
		if err := r.playTo(ctx, step-1); err != nil {
			return evidence.Run{}, err
		}
		arm()
	}
	if step != wholeJourney {
		step++
	}
	return r.runTo(ctx, step, nil)
}

// try stops at the line as its scripts load, and tries the expression there.
func (l *logpoint) try(ctx context.Context, s *Subject, step int) (run evidence.Run, file []copyOfFile, err error) {
	debugger, armed := &browser.Debugger{}, step <= 0
	breakAt := func(stops []*stop) {
		debugger.Break(ctx, lists.Map(stops, func(at *stop) browser.Breakpoint { return browser.Breakpoint{Location: at.Location} }))
	}
	debugger.Loading = func(ctx context.Context, loaded browser.Loaded) {
		l.mu.Lock()
		defer l.mu.Unlock()
		stops := l.stopsIn(ctx, loaded)
		if l.stops = append(l.stops, stops...); armed {
			breakAt(stops)
		}
	}
	debugger.Paused = func(ctx context.Context, p *browser.Pause) {
		if p.AtBreakpoint() && len(p.Frames) > 0 && (step == wholeJourney || p.At.Step == step) {
			l.paused(ctx, p)
		} else if p.At.Step > step {
			p.Forget()
		}
	}
	err = s.playWith(ctx, func(mapper *sources.Mapper) *browser.Debugger {
		l.code = newCode(mapper, debugger)
		return debugger
	}, nil, func(ctx context.Context, r replay) (err error) {
		run, err = r.during(ctx, step, func() {
			l.mu.Lock()
			defer l.mu.Unlock()
			armed = true
			breakAt(l.stops)
		})
		if err == nil {
			file, err = l.code.find(ctx, l.file)
		}
		if err == nil {
			err = l.checkLine(ctx, file)
		}
		return err
	})
	return run, file, err
}

func (l *logpoint) holds(p sources.Place, path string) bool {
	return p.Path == path && p.Line == l.line && p.Column >= l.column
}

// stopsIn looks in every file that the name may mean, since the other scripts are not known yet.
func (l *logpoint) stopsIn(ctx context.Context, loaded browser.Loaded) (stops []*stop) {
	const longestPiece = 2000
	if slices.ContainsFunc(l.stops, func(at *stop) bool { return at.Script.Hash == loaded.Script.Hash }) {
		return nil
	}
	script, most := l.code.of(ctx, loaded.Script), mostStops
	if l.column > 0 {
		most = 1
	}
	for _, file := range script.Files() {
		if fittingPaths([]string{file.Path}, l.file, func(string) bool { return true }) == nil {
			continue
		}
		var found []*stop
		marks := script.Marks(file)
		for i := 0; i < len(marks) && len(found) < most; i++ {
			if !l.holds(marks[i].Place, file.Path) {
				continue
			}
			// A piece of the line goes on until another line's begins.
			from, to := marks[i].Offset, marks[i].Offset+longestPiece
			for i < len(marks) && l.holds(marks[i].Place, file.Path) {
				i++
			}
			if i < len(marks) {
				to = min(to, marks[i].Offset)
			}
			for _, at := range loaded.Stops(ctx, locationAt(script, from), locationAt(script, min(to, script.Length()))) {
				if place := script.Place(at.Line, at.Column); l.holds(place, file.Path) {
					found = append(found, &stop{Location: at, path: file.Path, column: place.Column})
				}
			}
		}
		stops = append(stops, found[:min(len(found), most)]...)
	}
	return stops
}

func locationAt(script *sources.Script, offset int) (at browser.Location) {
	at.Line, at.Column = script.Position(offset)
	return at
}

// checkLine names the nearest lines with code, if the line cannot be stopped at.
func (l *logpoint) checkLine(ctx context.Context, file []copyOfFile) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if slices.ContainsFunc(l.stops, func(at *stop) bool { return at.path == file[0].Path }) {
		return nil
	}
	lines, why := map[int]bool{}, "has no code"
	for _, c := range file {
		for _, mark := range l.code.of(ctx, c.script).Marks(c.File) {
			lines[mark.Line] = true
		}
	}
	if lines[l.line] {
		why = "has no place where its script can be stopped, because it belongs to a statement on another line or the build merged it into one"
		delete(lines, l.line)
	}
	distance := func(line int) int { return max(line-l.line, l.line-line) }
	near := slices.SortedFunc(maps.Keys(lines), func(a, b int) int { return cmp.Or(distance(a)-distance(b), a-b) })
	near = near[:min(len(near), mostNearest)]
	slices.Sort(near)
	return fault.Invalidf(model.CodeNoMatch, "line %d of %s %s; the nearest lines with code are %s", l.line, file[0].Path, why,
		cmp.Or(strings.Join(lists.Map(near, strconv.Itoa), ", "), "none"))
}

func (l *logpoint) paused(ctx context.Context, p *browser.Pause) {
	l.mu.Lock()
	defer l.mu.Unlock()
	frame := p.Frames[0]
	i := slices.IndexFunc(l.stops, func(at *stop) bool {
		return at.Script.Hash == frame.Script.Hash && at.Line == frame.Line && at.Column == frame.Column
	})
	if i < 0 {
		p.Forget()
		return
	}
	at := l.stops[i]
	if at.tried == 0 {
		at.function = frame.Function
		at.called = slices.ContainsFunc(p.Frames[1:], func(caller browser.Frame) bool {
			return caller.Function != frame.Function && l.holds(l.code.place(ctx, caller.Location), at.path)
		})
	}
	if at.refusal != nil || at.tried >= mostHits || slices.ContainsFunc(l.stops, func(other *stop) bool { return other.knows && other.replaces(at) }) {
		p.Forget()
		return
	}
	if at.tried++; at.tried == 1 {
		l.rename(ctx, p, at)
	}
	_, err := p.Evaluate(ctx, frame, at.expression)
	thrown, _ := errors.AsType[*browser.ScriptError](err)
	switch {
	case errors.Is(err, browser.ErrSideEffect) || thrown != nil && strings.Contains(thrown.Message, "Assignment to constant"):
		at.refusal = fault.Invalidf(model.CodeBadExpression, "%.200q may have a side effect, and a question changes nothing; only read values, and call nothing that writes, fetches or reads the clock", l.expression)
	case errors.Is(err, browser.ErrEndless):
		at.refusal = fault.Invalidf(model.CodeBadExpression, "%.200q did not end within %v; ask for less", l.expression, browser.EvaluationLimit)
	case err != nil && thrown == nil:
		at.refusal = fault.Invalidf(model.CodeBadExpression, "%.200q could not be checked for side effects: %v; ask on an earlier line", l.expression, err)
	}
	at.knows = at.knows || thrown == nil || !strings.HasPrefix(thrown.Message, "ReferenceError")
}

// replaces reports whether a stop that has been reached makes another needless.
func (s *stop) replaces(other *stop) bool {
	switch {
	case s == other || s.Script.Hash != other.Script.Hash || s.path != other.path:
		return false
	case s.knows != other.knows && other.tried > 0:
		return s.knows
	case s.function.Line == other.function.Line && s.function.Column == other.function.Column:
		return s.Line < other.Line || s.Line == other.Line && s.Column < other.Column
	}
	return other.called && !s.called
}

// chosen returns the stops that count.
func (l *logpoint) chosen(path string) (chosen []*stop, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, at := range l.stops {
		if at.path == path && at.tried > 0 && !slices.ContainsFunc(l.stops, func(other *stop) bool { return other.tried > 0 && other.replaces(at) }) {
			chosen = append(chosen, at)
		}
	}
	for _, at := range chosen {
		err = cmp.Or(err, at.refusal)
	}
	return chosen, err
}

// values replays with the expression at its stops. It returns one hit more than are told, if there are more.
func (s *Subject) values(ctx context.Context, stops []*stop, step int) (run evidence.Run, hits []model.Hit, err error) {
	var mu sync.Mutex
	hits = []model.Hit{}
	debugger := &browser.Debugger{Logged: func(logged browser.Logging) bool {
		mu.Lock()
		defer mu.Unlock()
		if (step == wholeJourney || logged.At.Step == step) && len(hits) <= mostHits {
			hit := model.Hit{Step: logged.At.Step, TimeMS: logged.At.MS, Value: logged.Preview(hitBytes), Threw: logged.Threw}
			// The page could name a console as a breakpoint does.
			if n := logged.Breakpoint; n >= 0 && n < len(stops) && slices.ContainsFunc(stops, func(at *stop) bool { return at.column != stops[n].column }) {
				hit.Column = stops[n].column
			}
			hits = append(hits, hit)
		}
		return len(hits) <= mostHits && (step == wholeJourney || logged.At.Step <= step)
	}}
	arm := func() {
		debugger.Break(ctx, lists.Map(stops, func(at *stop) browser.Breakpoint {
			return browser.Breakpoint{Location: at.Location, Expression: at.expression}
		}))
	}
	if step <= 0 {
		arm()
	}
	err = s.play(ctx, debugger, nil, func(ctx context.Context, r replay) (err error) {
		run, err = r.during(ctx, step, arm)
		return err
	})
	mu.Lock()
	defer mu.Unlock()
	return run, slices.Clone(hits), err
}

// rename gives the expression the variables that a minifier has renamed.
func (l *logpoint) rename(ctx context.Context, p *browser.Pause, at *stop) {
	frame := p.Frames[0]
	script := l.code.of(ctx, frame.Script)
	seen, renamed := map[string]bool{}, map[string]string{}
	for _, scope := range frame.Scopes {
		variables, _ := p.Variables(ctx, scope) // Without them the expression says which name it lacks.
		found := map[string]string{}
		for _, v := range variables {
			if seen[v.Name] {
				continue
			}
			seen[v.Name] = true
			name, file := script.Variable(v.Name, rangeOf(script, scope))
			// The top level of a bundle has the names of all its files.
			isHere := file != nil && file.Path == at.path
			if found[name] == "" || isHere {
				found[name] = v.Name
			}
			if isHere && !v.IsFunction() {
				at.inScope = append(at.inScope, name)
			}
		}
		maps.Copy(found, renamed)
		renamed = found
	}
	var values, constants []string
	for _, word := range l.words {
		if name := renamed[word]; name != "" && name != word {
			values, constants = append(values, name), append(constants, word)
		}
	}
	at.expression = "(" + l.expression + "\n)"
	if len(values) > 0 {
		at.expression = fmt.Sprintf("((...$values) => { const [%s] = $values; return %s; })(%s)", strings.Join(constants, ", "), at.expression, strings.Join(values, ", "))
	}
}
