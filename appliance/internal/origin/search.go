package origin

import (
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/reprobox/reprobox/cardstore/evidence"
)

// Outcome is the text after a replay with changed answers.
type Outcome struct {
	Text string
	// Astray is set when the journey went another way, so that a difference in Text proves nothing by itself.
	Astray bool
}

// Result is what a search has found.
type Result struct {
	// Proven changed the text when they were changed.
	Proven []*Field
	// Steering took the journey elsewhere.
	Steering []*Field
	// Suspect were among others that changed the text, and Untried were not tried.
	Suspect, Untried []*Field
}

// group is fields that are changed together.
type group struct {
	fields []*Field
	// suspect is set for a part of a group that changed the text. When the part before it turns out not to, it is guilty.
	suspect, guilty bool
	// moved is set when its fields make a formula that moved with the text once.
	moved bool
	// others is the rest of the group that this one was split from.
	others *group
}

type search struct {
	text     string
	formulas []formula
	queue    []*group
	random   *rand.Rand
	Result
}

// Search finds the fields that feed a text in at most so many replays. The fields come with the likeliest first.
//
// It changes many at once. A group that leaves the text alone is ruled out. In one that does not, a string is proven
// by its mark and a formula by its new value; what is left unexplained is split.
func Search(text string, fields []*Field, replays int, replay func([]evidence.Overlay) (Outcome, error)) (Result, error) {
	s := &search{text: text, formulas: formulasOf(fields), queue: firstGroups(text, fields), random: rand.New(rand.NewPCG(1, 2))}
	for len(s.queue) > 0 && replays > 0 {
		g := s.queue[0]
		s.queue, g.fields = s.queue[1:], s.open(g.fields)
		switch {
		case len(g.fields) == 0:
			continue
		case g.guilty && len(g.fields) > 1 && !s.isFormula(g.fields):
			s.split(g.fields, replays)
			continue
		}
		replays--
		c := changeOf(g.fields, s.random)
		outcome, err := replay(c.overlays(g.fields))
		if err != nil {
			return Result{}, err
		}
		s.judge(g, c, outcome, replays)
	}
	for _, g := range s.queue {
		if g.suspect {
			s.Suspect = append(s.Suspect, s.open(g.fields)...)
		} else {
			s.Untried = append(s.Untried, s.open(g.fields)...)
		}
	}
	s.Proven = slices.DeleteFunc(slices.Clone(s.Proven), s.holdsProven)
	return s.Result, nil
}

// firstGroups puts the suspects first, and last what may lead the journey astray. A longer list changes
// every sum over it, so lists are changed apart from values, and after them.
func firstGroups(text string, fields []*Field) []*group {
	suspected := map[*Field]bool{}
	for _, suspect := range Suspects(text, fields) {
		for _, f := range suspect.Fields {
			suspected[f] = true
		}
	}
	groups := []*group{{}, {}, {}, {}, {}, {}, {}}
	for _, f := range fields {
		rank := slices.Index([]bool{
			suspected[f] && !f.IsList() && !f.Steering, suspected[f] && !f.IsList(), suspected[f],
			f.Near && !f.IsList() && !f.Steering, !f.IsList() && !f.Steering, f.IsList(), true,
		}, true)
		groups[rank].fields = append(groups[rank].fields, f)
	}
	return groups
}

// open leaves out what needs no test any more.
func (s *search) open(fields []*Field) []*Field {
	return slices.DeleteFunc(slices.Clone(fields), func(f *Field) bool { return slices.Contains(s.Proven, f) || s.holdsProven(f) })
}

// holdsProven holds for a list whose items are known to feed the text, which says more than its length does.
func (s *search) holdsProven(list *Field) bool {
	return list.IsList() && slices.ContainsFunc(s.Proven, func(f *Field) bool {
		return f.Answer == list.Answer && strings.HasPrefix(f.Pointer, list.Pointer+"/")
	})
}

func (s *search) isFormula(fields []*Field) bool {
	return slices.ContainsFunc(s.formulas, func(f formula) bool { return f.consistsOf(fields) })
}

func (f formula) consistsOf(fields []*Field) bool {
	own := f.fields()
	return len(own) == len(fields) && !slices.ContainsFunc(own, func(field *Field) bool { return !slices.Contains(fields, field) })
}

func (s *search) judge(g *group, c change, outcome Outcome, replays int) {
	if outcome.Text == s.text {
		if g.others != nil {
			g.others.guilty = true
		}
		return
	}
	proven, hinted, explained := s.explain(g, c, outcome.Text)
	if len(g.fields) == 1 && !outcome.Astray {
		proven = g.fields
	}
	s.Proven = append(s.Proven, s.open(proven)...)
	switch rest := s.open(g.fields); {
	case explained || len(rest) == 0:
	case len(g.fields) == 1:
		s.Steering = append(s.Steering, rest...)
	case len(rest) < len(g.fields):
		s.queue = slices.Insert(s.queue, 0, &group{fields: rest, suspect: true})
	case len(hinted) == len(rest) && !g.moved && s.isFormula(rest):
		s.queue = slices.Insert(s.queue, 0, &group{fields: rest, suspect: true, moved: true})
	case len(hinted) > 0 && len(hinted) < len(rest):
		s.push(hinted, slices.DeleteFunc(rest, func(f *Field) bool { return slices.Contains(hinted, f) }), true)
	default:
		s.split(rest, replays)
	}
}

// explain finds the changed fields in a changed text. Hinted are those of formulas that may have moved it by chance.
// Such a formula is proven when it does so again, alone and with other values.
func (s *search) explain(g *group, c change, text string) (proven, hinted []*Field, whole bool) {
	lower := strings.ToLower(text)
	for _, f := range g.fields {
		if value, isString := c[f].(string); isString {
			if marks := mark.FindAllString(value, -1); len(marks) > 0 && strings.Contains(lower, marks[len(marks)-1]) {
				proven = append(proven, f)
			}
		}
	}
	text = mark.ReplaceAllString(text, "")
	before, after := figuresOf(s.text), figuresOf(text)
	if len(before) != len(after) {
		return proven, nil, false
	}
	changed := slices.DeleteFunc(slices.Clone(s.formulas), func(f formula) bool {
		return slices.ContainsFunc(f.fields(), func(field *Field) bool { return c[field] == nil })
	})
	whole = digits.ReplaceAllString(text, "0") == digits.ReplaceAllString(s.text, "0")
	for i := range before {
		if slices.Equal(before[i], after[i]) {
			continue
		}
		var fitting []formula
		for _, f := range changed {
			if moves := f.moves(before[i], after[i], c); f.follows(before[i], after[i], c) || moves && g.moved && f.consistsOf(g.fields) {
				fitting = append(fitting, f)
			} else if moves {
				hinted = append(hinted, f.fields()...)
			}
		}
		// Of two that fit, one does by chance.
		if len(fitting) == 1 {
			proven = append(proven, fitting[0].fields()...)
			continue
		}
		whole = false
		for _, f := range fitting {
			hinted = append(hinted, f.fields()...)
		}
	}
	return distinct(proven), distinct(hinted), whole
}

func distinct(fields []*Field) (once []*Field) {
	for _, same := range groupBy(fields, func(f *Field) *Field { return f }) {
		once = append(once, same[0])
	}
	return once
}

// split queues the parts of a group that changed the text, the likelier and smaller one first.
func (s *search) split(fields []*Field, replays int) {
	parts := groupBy(fields, func(f *Field) string { return f.endpoint() + " " + f.column() })
	first := max(1, len(parts)/3)
	if len(parts) == 1 {
		parts = groupBy(fields, func(f *Field) *Answer { return f.Answer })
		first = max(1, len(parts)/3)
	}
	if len(parts) == 1 {
		parts = slices.Collect(slices.Chunk(fields, 1))
		first = len(parts) / 2
	}
	// Where each field has a replay of its own, none is spent on a group. A column may still be proven as one.
	if len(fields) <= min(replays, 4) && (len(parts) == len(fields) || !s.isFormula(parts[0])) {
		for _, f := range slices.Backward(fields) {
			s.queue = slices.Insert(s.queue, 0, &group{fields: []*Field{f}, suspect: true})
		}
		return
	}
	s.push(slices.Concat(parts[:first]...), slices.Concat(parts[first:]...), false)
}

func (s *search) push(first, others []*Field, moved bool) {
	rest := &group{fields: others, suspect: true}
	s.queue = slices.Insert(s.queue, 0, &group{fields: first, suspect: true, moved: moved, others: rest}, rest)
}
