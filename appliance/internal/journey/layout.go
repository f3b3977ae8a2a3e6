package journey

import (
	"fmt"
	"image/color"
	"slices"

	"github.com/reprobox/reprobox/cardstore/card"
)

// The pages stand in one column, each with its steps. A step that leads to the
// next page is an arrow down; any other leaves its row to the right and takes
// a lane to its page's title. So no label ever lies on a line.
const (
	margin      = 24.0
	padding     = 14.0
	rowHeight   = 22.0
	titleHeight = 34.0
	groupHeight = 28.0
	gap         = 18.0
	arrowGap    = 44.0
	laneWidth   = 16.0
	markWidth   = 20.0
	narrowest   = 220.0
	widest      = 520.0
	stroke      = 1.5
	// mostRows and mostPages keep a picture readable; the text form lists everything.
	mostRows  = 30
	mostPages = 40
)

type layout struct {
	scene
	*Machine
	faces   faces
	leaving map[string][]*Transition
	order   []*State
	// left and right are the sides of every page; y is how far down drawing has come.
	left, right, y float64
	// arriving is the step that leads down to the next page, from fromY.
	arriving *Transition
	fromY    float64
	// titles and exits are where lanes end and begin, by the page that they lead to.
	titles map[string]float64
	exits  map[string][]float64
}

func (m *Machine) scene() scene {
	l := &layout{Machine: m, faces: faces{}, leaving: m.byPage(), order: pages(m.States), titles: map[string]float64{}, exits: map[string][]float64{}}
	hidden := max(len(l.order)-mostPages, 0)
	l.order = l.order[:len(l.order)-hidden]
	nesting := float64(depth(m.States)) * padding
	const startMark = 28
	l.left = margin + nesting + startMark
	l.right = l.left + l.textWidth() + 2*padding + markWidth
	l.y = margin
	if m.Title != "" {
		l.write(point{margin, l.y + 14}, oneLine(m.Title), titleStyle, ink, l.right-margin)
		l.y += titleHeight - gap + 4
	}
	l.states(m.States)
	if hidden > 0 {
		l.y += gap + rowHeight
		l.write(point{l.left, l.y - 6}, fmt.Sprintf("and %d more pages", hidden), stepStyle, faint, widest)
	}
	l.width, l.height = l.lanes(l.right+nesting)+margin, l.y+margin
	return l.scene
}

func depth(states []*State) (deepest int) {
	for _, s := range states {
		if len(s.States) > 0 {
			deepest = max(deepest, 1+depth(s.States))
		}
	}
	return deepest
}

func (l *layout) textWidth() float64 {
	width := narrowest
	for _, p := range l.order {
		width = max(width, l.faces.width(p.Route, pageStyle))
		for _, t := range l.leaving[p.ID] {
			width = max(width, l.faces.width(l.rowText(t), stepStyle))
		}
	}
	const slack = 1.04 // an SVG viewer's font may run wider
	return min(width, widest) * slack
}

func (l *layout) rowText(t *Transition) string {
	if t.Status == card.StepStopped || t.Status == card.StepSkipped {
		return l.caption(t) + t.remark()
	}
	return l.caption(t)
}

func (l *layout) write(at point, text string, style textStyle, c color.RGBA, most float64) {
	l.labels = append(l.labels, label{at, l.faces.fit(text, style, most), style, c})
}

func (l *layout) states(states []*State) {
	for _, s := range states {
		if !slices.Contains(l.order, pages([]*State{s})[0]) {
			return
		}
		l.space()
		l.state(s)
	}
}

// space leaves room above a state, with the label of the arrow that leads down to it.
func (l *layout) space() {
	if l.arriving == nil {
		l.y += gap
		return
	}
	l.write(point{l.left + padding + markWidth, l.y + arrowGap/2 + 4}, l.rowText(l.arriving), stepStyle, l.colorOf(l.arriving), widest)
	l.y += arrowGap
}

func (l *layout) state(s *State) {
	if len(s.States) == 0 {
		l.page(s)
		return
	}
	reach := float64(depth([]*State{s})) * padding
	frame := len(l.boxes)
	l.boxes = append(l.boxes, box{x: l.left - reach, y: l.y, width: l.right - l.left + 2*reach, radius: 12, fill: groupFill, border: rule})
	l.write(point{l.left + padding + markWidth, l.y + 19}, s.Route+"/*", groupStyle, faint, l.right-l.left-2*padding-markWidth)
	l.y += groupHeight
	l.state(s.States[0])
	l.states(s.States[1:])
	l.y += padding
	l.boxes[frame].height = l.y - l.boxes[frame].y
}

func (l *layout) page(s *State) {
	top := l.y
	if l.arriving != nil {
		x := l.left + padding + 5
		l.arrow([]point{{x, l.fromY}, {x, top}})
	}
	l.titles[s.ID] = top + titleHeight/2
	if slices.Contains(l.Starts, s.ID) {
		l.dot(point{margin + 6, l.titles[s.ID]}, 6, blue)
		l.arrow([]point{{margin + 6, l.titles[s.ID]}, {l.left, l.titles[s.ID]}})
	}
	l.write(point{l.left + padding, top + 22}, s.Route, pageStyle, ink, l.right-l.left-2*padding)
	l.y += titleHeight

	rows := l.leaving[s.ID]
	border := faint
	if slices.ContainsFunc(rows, (*Transition).wentWrong) {
		border = red
	}
	l.arriving = nil
	if next := slices.Index(l.order, s) + 1; next < len(l.order) {
		if i := slices.IndexFunc(rows, func(t *Transition) bool { return t.To == l.order[next].ID }); i >= 0 {
			rows, l.arriving = slices.Concat(rows[:i], rows[i+1:]), rows[i]
		}
	}
	if len(rows) > 0 {
		l.lines = append(l.lines, line{[]point{{l.left + 1, l.y}, {l.right - 1, l.y}}, 1, rule})
		l.y += 6
		l.rows(rows)
		l.y += 6
	}
	l.boxes = append(l.boxes, box{l.left, top, l.right - l.left, l.y - top, 8, white, border})
	l.fromY = l.y
}

// rows leaves out the plainest steps of a page that has too many.
func (l *layout) rows(rows []*Transition) {
	hidden := 0
	for i, t := range rows {
		if i >= mostRows && (t.To == t.From && !t.wentWrong() || i-hidden >= 2*mostRows) {
			hidden++
			continue
		}
		middle := l.y + rowHeight/2
		l.mark(t, point{l.left + padding + 5, middle})
		l.write(point{l.left + padding + markWidth, middle + 4.5}, l.rowText(t), stepStyle, l.colorOf(t), widest)
		if t.To != t.From {
			l.exits[t.To] = append(l.exits[t.To], middle)
		}
		l.y += rowHeight
	}
	if hidden > 0 {
		l.write(point{l.left + padding + markWidth, l.y + rowHeight/2 + 4.5}, fmt.Sprintf("and %d more steps", hidden), stepStyle, faint, widest)
		l.y += rowHeight
	}
}

func (l *layout) colorOf(t *Transition) color.RGBA {
	switch {
	case t.wentWrong():
		return red
	case t.Status == card.StepSkipped:
		return faint
	case t.To != t.From:
		return blue
	}
	return ink
}

// mark draws a cross, a tick, or a ring for a check that has not run.
func (l *layout) mark(t *Transition, p point) {
	switch {
	case t.wentWrong():
		l.lines = append(l.lines,
			line{[]point{{p.x - 4, p.y - 4}, {p.x + 4, p.y + 4}}, 2, red}, line{[]point{{p.x - 4, p.y + 4}, {p.x + 4, p.y - 4}}, 2, red})
	case t.Check && t.Status == card.StepOK:
		l.lines = append(l.lines, line{[]point{{p.x - 5, p.y}, {p.x - 1.5, p.y + 4}, {p.x + 5, p.y - 4}}, 2, green})
	case t.Check:
		l.dot(p, 4.5, faint)
		l.dot(p, 3, white)
	}
}

// lanes draws the arrows on the right, and returns how far they reach. Steps
// that lead to one page share a lane; short lanes lie innermost.
func (l *layout) lanes(from float64) float64 {
	type span struct{ top, bottom float64 }
	spanOf := func(s *State) span {
		ends := append(slices.Clone(l.exits[s.ID]), l.titles[s.ID])
		return span{slices.Min(ends), slices.Max(ends)}
	}
	targets := slices.DeleteFunc(slices.Clone(l.order), func(s *State) bool { return len(l.exits[s.ID]) == 0 })
	slices.SortStableFunc(targets, func(a, b *State) int {
		return int(spanOf(a).bottom - spanOf(a).top - (spanOf(b).bottom - spanOf(b).top))
	})
	var taken [][]span
	for _, s := range targets {
		own := spanOf(s)
		lane := slices.IndexFunc(taken, func(spans []span) bool {
			return !slices.ContainsFunc(spans, func(other span) bool { return other.top <= own.bottom && own.top <= other.bottom })
		})
		if lane < 0 {
			lane, taken = len(taken), append(taken, nil)
		}
		taken[lane] = append(taken[lane], own)
		x := from + 8 + float64(lane+1)*laneWidth
		for _, y := range l.exits[s.ID] {
			l.dot(point{l.right, y}, 3, blue)
			l.arrow([]point{{l.right, y}, {x, y}, {x, l.titles[s.ID]}, {l.right, l.titles[s.ID]}})
		}
	}
	if len(taken) == 0 {
		return from
	}
	return from + 8 + float64(len(taken))*laneWidth
}

// arrow ends in a head at its last point; its last stretch is level or upright.
func (l *layout) arrow(points []point) {
	const length, half = 9, 4.5
	tip := points[len(points)-1]
	d := direction(points[len(points)-2], tip)
	base := point{tip.x - d.x*length, tip.y - d.y*length}
	points[len(points)-1] = base
	l.lines = append(l.lines, line{roundedCorners(points), stroke, blue},
		line{points: []point{tip, {base.x + d.y*half, base.y - d.x*half}, {base.x - d.y*half, base.y + d.x*half}}, color: blue})
}

func (l *layout) dot(center point, radius float64, c color.RGBA) {
	l.lines = append(l.lines, line{points: outline(center.x-radius, center.y-radius, 2*radius, 2*radius, radius), color: c})
}
