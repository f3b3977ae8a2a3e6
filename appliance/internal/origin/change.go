package origin

import (
	"encoding/json"
	"html"
	"math"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/reprobox/reprobox/cardstore/evidence"
)

// change holds other values for some fields. Each keeps its type and its form, so that the page still works.
type change map[*Field]any

// mark is what a changed string ends in: letters, so that it adds no number to a text.
var mark = regexp.MustCompile(`(?i)zq[a-p]+zq`)

func markOf(n int) string {
	return "zq" + strings.Map(func(digit rune) rune { return 'a' + rune(strings.IndexRune("0123456789abcdef", digit)) }, strconv.FormatInt(int64(n), 16)) + "zq"
}

var isoDate = regexp.MustCompile(`^\d{4}-\d\d-\d\d`)

// changeOf moves numbers far and by chance, and no two to the same value, so that a value in the text names its field.
func changeOf(fields []*Field, random *rand.Rand) change {
	c, taken := change{}, map[float64]bool{}
	for i, f := range fields {
		old, isNumber := number(f.Value)
		switch value := f.Value.(type) {
		case bool:
			c[f] = !value
		case length:
			c[f] = value + length(1+i%3)
		case json.Number:
			c[f] = json.Number(otherNumber(old, string(value), random, taken))
		case string:
			if day, err := time.Parse(time.DateOnly, isoDate.FindString(value)); err == nil {
				c[f] = otherTime(day, value[len(time.DateOnly):], i)
			} else if isNumber {
				c[f] = otherNumber(old, value, random, taken)
			} else {
				c[f] = value + markOf(i)
			}
		}
	}
	return c
}

func otherNumber(old float64, written string, random *rand.Rand, taken map[float64]bool) string {
	_, decimals, _ := strings.Cut(written, ".")
	step, unit := math.Ceil(math.Abs(old)*(0.3+0.6*random.Float64()))+float64(100+random.IntN(900)), 1.0
	switch size := math.Abs(old); {
	case size > 1e9 && size < 1e13:
		// A time, in seconds or milliseconds, moves in all its parts.
		step = math.Round(size/40) + 3671*math.Pow(1000, math.Floor(math.Log10(size)/11))
	case size < 1 && size > 0:
		// A share stays one.
		unit, decimals = 0.01, decimals+"00"
		step = unit * float64(7+random.IntN(20))
		if size > 0.5 {
			step, unit = -step, -unit
		}
	}
	fresh := old + math.Copysign(1, old)*step
	for taken[fresh] && fresh+unit != fresh {
		fresh += math.Copysign(1, old) * unit
	}
	taken[fresh] = true
	return strconv.FormatFloat(fresh, 'f', len(decimals), 64)
}

// otherTime moves a date, and the hour and minute that rest may begin with.
func otherTime(day time.Time, rest string, n int) string {
	const clock = "15:04"
	if len(rest) > len(clock) {
		if at, err := time.Parse(clock, rest[1:1+len(clock)]); err == nil {
			rest = rest[:1] + at.Add(67*time.Minute).Format(clock) + rest[1+len(clock):]
		}
	}
	return day.AddDate(-1, -1, -1-n%20).Format(time.DateOnly) + rest
}

// of is a field's value under the change.
func (c change) of(f *Field) any {
	if value, changed := c[f]; changed {
		return value
	}
	return f.Value
}

// overlays make a replay's answers hold the change.
func (c change) overlays(fields []*Field) (overlays []evidence.Overlay) {
	type operation struct {
		Op    string `json:"op"`
		Path  string `json:"path"`
		Value any    `json:"value"`
	}
	for _, group := range groupBy(fields, func(f *Field) *Answer { return f.Answer }) {
		overlay := evidence.Overlay{Exchange: &group[0].Exchange}
		var patch []operation
		for _, f := range group {
			switch {
			case f.IsList():
				for range c[f].(length) - f.Value.(length) {
					patch = append(patch, operation{"add", f.Pointer + "/-", f.last})
				}
			case f.Pointer != "":
				patch = append(patch, operation{"replace", f.Pointer, c[f]})
			default:
				overlay.Body = new(c.body(f))
			}
		}
		if len(patch) > 0 {
			overlay.Patch, _ = json.Marshal(patch) // The values were JSON before.
		}
		overlays = append(overlays, overlay)
	}
	return overlays
}

// body is the changed answer of a field that has no pointer.
func (c change) body(f *Field) string {
	switch {
	case f.inMarkup:
		return betweenTags(f.Value.(string)).ReplaceAllString(string(f.Body), "${1}"+strings.ReplaceAll(html.EscapeString(c[f].(string)), "$", "$$")+"${2}")
	case json.Valid(f.Body):
		return (&Field{Value: c[f]}).String()
	}
	text, _ := c[f].(string)
	return text
}
