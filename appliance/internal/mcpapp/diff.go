package mcpapp

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math/big"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

const (
	shownDifferences = 3
	// longestShown bounds a text that is quoted. A longer one is never cut, since
	// redaction would not know a part of a secret.
	longestShown = 200
)

// absent stands for a field that one side lacks.
type absent struct{}

// differ collects where live results depart from recorded ones. In a path, an index is written [0].
type differ struct {
	shape      bool
	ignore     [][]string
	redactions []card.Redaction

	count            int
	expected, actual []string
}

func newDiffer(rules card.Compare, redactions []card.Redaction) *differ {
	d := &differ{shape: rules.Results == "shape", redactions: redactions}
	for _, path := range rules.Ignore {
		d.ignore = append(d.ignore, strings.Split(strings.ReplaceAll(path, "[", ".["), "."))
	}
	return d
}

func (d *differ) note(expected, actual string) {
	if d.count++; d.count <= shownDifferences {
		d.expected, d.actual = append(d.expected, expected), append(d.actual, actual)
	}
}

func (d *differ) summary() (expected, actual string) {
	switch {
	case d.count == 0 && d.shape:
		return "the recorded shape", "the recorded shape"
	case d.count == 0:
		return "the recorded result", "the recorded result"
	case d.count > shownDifferences:
		d.actual = append(d.actual, fmt.Sprintf("and %d more", d.count-shownDifferences))
	}
	return strings.Join(d.expected, "; "), strings.Join(d.actual, "; ")
}

func (d *differ) calls(recorded, live evidence.Call) {
	if recorded.Widget != live.Widget {
		d.note(fmt.Sprintf("the widget %q", recorded.Widget), fmt.Sprintf("the widget %q", live.Widget))
	}
	sameEnding := recorded.OK == live.OK && (recorded.Error == "") == (live.Error == "")
	if !sameEnding || !d.shape && !sameText(recorded.Error, live.Error, d.redactions) {
		d.note(ending(recorded), ending(live))
		return
	}
	was, is := decode(recorded.Result), decode(live.Result)
	dropMirrors(was, is)
	d.values(nil, was, is)
}

func ending(call evidence.Call) string {
	switch {
	case call.Error != "":
		return "the error " + call.Error
	case call.OK:
		return "success"
	}
	return "a result with isError"
}

func decode(text []byte) (value any) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if !json.Valid(text) || decoder.Decode(&value) != nil {
		return nil
	}
	return value
}

// dropMirrors empties the text blocks that, in both results, only repeat
// structuredContent as the protocol advises, so that a path is ignored once.
func dropMirrors(was, is any) {
	mirrors := func(result any) map[int]map[string]any {
		fields, _ := result.(map[string]any)
		content, _ := fields["content"].([]any)
		found := map[int]map[string]any{}
		for i, item := range content {
			block, _ := item.(map[string]any)
			if text, isText := block["text"].(string); isText && fields["structuredContent"] != nil && reflect.DeepEqual(decode([]byte(text)), fields["structuredContent"]) {
				found[i] = block
			}
		}
		return found
	}
	live := mirrors(is)
	for i, block := range mirrors(was) {
		if live[i] != nil {
			block["text"], live[i]["text"] = "", ""
		}
	}
}

func (d *differ) ignores(path []string) bool {
	return slices.ContainsFunc(d.ignore, func(pattern []string) bool { return fitsPath(pattern, path) })
}

// fitsPath lets several parts of a pattern spell one field, since a name in _meta has dots.
func fitsPath(pattern, path []string) bool {
	if len(pattern) == 0 || len(path) == 0 {
		return len(pattern) == len(path)
	}
	if want := pattern[0]; want == "*" || want == "[*]" && strings.HasPrefix(path[0], "[") {
		return fitsPath(pattern[1:], path[1:])
	}
	name := strings.Split(path[0], ".")
	return len(name) <= len(pattern) && slices.Equal(name, pattern[:len(name)]) && fitsPath(pattern[len(name):], path[1:])
}

func (d *differ) values(path []string, was, is any) {
	if d.ignores(path) {
		return
	}
	differs := func(expected, actual string) {
		at := strings.ReplaceAll(strings.Join(path, "."), ".[", "[")
		d.note(strings.TrimSpace(at+" is "+expected), strings.TrimSpace(at+" is "+actual))
	}
	if reflect.TypeOf(was) != reflect.TypeOf(is) {
		differs(describe(was), describe(is))
		return
	}
	switch was := was.(type) {
	case map[string]any:
		is := is.(map[string]any)
		names := slices.AppendSeq(slices.Collect(maps.Keys(was)), maps.Keys(is))
		slices.Sort(names)
		for _, name := range slices.Compact(names) {
			d.values(append(path, name), field(was, name), field(is, name))
		}
	case []any:
		if is := is.([]any); d.shape {
			d.itemShapes(path, was, is)
		} else if len(was) != len(is) && !d.ignores(append(path, "[*]")) {
			differs(describe(was), describe(is))
		} else {
			for i := range min(len(was), len(is)) {
				d.values(append(path, fmt.Sprintf("[%d]", i)), was[i], is[i])
			}
		}
	default:
		if d.shape || d.sameScalar(was, is) {
			return
		}
		expected, actual := describe(was), describe(is)
		if expected == actual {
			actual = "another of that length"
		}
		differs(expected, actual)
	}
}

// itemShapes lets a list have any length, if each item has the shape of some recorded one.
func (d *differ) itemShapes(path []string, was, is []any) {
	for i, item := range is {
		at := append(path, fmt.Sprintf("[%d]", i))
		fits := func(recorded any) bool {
			trial := differ{shape: true, ignore: d.ignore}
			trial.values(at, recorded, item)
			return trial.count == 0
		}
		if len(was) > 0 && !slices.ContainsFunc(was, fits) {
			d.values(at, was[min(i, len(was)-1)], item)
		}
	}
}

func field(object map[string]any, name string) any {
	if value, has := object[name]; has {
		return value
	}
	return absent{}
}

func (d *differ) sameScalar(was, is any) bool {
	if sameText(fmt.Sprint(was), fmt.Sprint(is), d.redactions) {
		return true
	}
	if _, isNumber := was.(json.Number); !isNumber {
		return false
	}
	const bits = 256
	a, _, errA := big.ParseFloat(fmt.Sprint(was), 10, bits, big.ToNearestEven)
	b, _, errB := big.ParseFloat(fmt.Sprint(is), 10, bits, big.ToNearestEven)
	return errA == nil && errB == nil && a.Cmp(b) == 0
}

// sameText lets a secret's stand-in match whatever stands in its place.
func sameText(recorded, live string, redactions []card.Redaction) bool {
	if recorded == live {
		return true
	}
	const distinct, hole = 6, "\x00"
	holed := recorded
	for _, r := range redactions {
		if r.StandIn != "" && r.StandIn == recorded {
			return true
		} else if len(r.StandIn) >= distinct {
			holed = strings.ReplaceAll(holed, r.StandIn, hole)
		}
	}
	if holed == recorded {
		return false
	}
	fits, err := regexp.MatchString("(?s)^"+strings.ReplaceAll(regexp.QuoteMeta(holed), hole, ".+")+"$", live)
	return err == nil && fits
}

func describe(value any) string {
	switch value := value.(type) {
	case nil:
		return "null"
	case absent:
		return "absent"
	case map[string]any:
		return "an object"
	case []any:
		return "a list of " + strconv.Itoa(len(value))
	case string:
		if len(value) > longestShown {
			return fmt.Sprintf("a text of %d bytes", len(value))
		}
		return "'" + value + "'"
	}
	return fmt.Sprint(value)
}
