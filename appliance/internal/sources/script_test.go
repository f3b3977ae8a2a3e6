package sources

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
)

func TestTheSourceMapHeaderOverrulesTheComment(t *testing.T) {
	for _, name := range []string{"SourceMap", "X-SourceMap"} {
		header := http.Header{}
		header.Set(name, "/maps/a.map")
		// A server may send the header with every file, the map included.
		m, _ := mapperOf(map[string]string{
			"/a.js":       string(WithMapHeader([]byte(bundle+"\n//# sourceMappingURL=stale.map"), header)),
			"/maps/a.map": string(WithMapHeader([]byte(bundleMap), header)),
		})
		if got := resolved(m, at("/a.js", 1, 14)).Source; got != "src/Cart.jsx:3" {
			t.Errorf("%s gave %s", name, got)
		}
	}
}

func TestAFrameOnTheIgnoreListIsNotBlamed(t *testing.T) {
	for _, field := range []string{"ignoreList", "x_google_ignoreList"} {
		m, _ := mapperOf(map[string]string{
			"/a.js":  bundle + "\n//# sourceMappingURL=a.map",
			"/a.map": `{"sources":["vendor/frame.js","src/Cart.jsx"],"` + field + `":[0,7],"mappings":"AAAA,YCEE"}`,
		})
		if got := resolved(m, at("/a.js", 1, 1), at("/a.js", 2, 1), at("/a.js", 1, 14)).Source; got != "src/Cart.jsx:3" {
			t.Errorf("%s gave %s", field, got)
		}
	}
}

func TestAPlaceInMinifiedCodeHasItsColumn(t *testing.T) {
	m, _ := mapperOf(map[string]string{"/min.js": "/* licence */\n" + strings.Repeat("x;", 600)})
	if got := resolved(m, at("/min.js", 2, 41)).Source; got != "min.js:2:41" {
		t.Error(got)
	}
	if got := resolved(m, at("/unfetched.js", 1, 9000)).Source; got != "unfetched.js:1:9000" {
		t.Error(got)
	}
}

// minified maps each piece of a script to a line of a.js, and to a name.
func minified(t *testing.T, pieces ...[3]any) *Script {
	t.Helper()
	s := new(Mapper).Load(t.Context(), Text{URL: site + "/min.js"})
	file := &File{Path: "a.js"}
	for _, piece := range pieces {
		segment := segment{column: int32(len([]rune(s.Source))), file: file, sourceLine: int32(piece[1].(int) - 1), sourceColumn: int32(len(s.mapped))}
		if name := piece[2].(string); name != "" {
			segment.name = &name
		}
		s.mapped, s.Source = append(s.mapped, segment), s.Source+piece[0].(string)
	}
	return s
}

func TestAVariableIsNamedByItsOwnDeclaration(t *testing.T) {
	s := minified(t, [3]any{"function f(", 1, ""}, [3]any{"e){'é';", 1, "cart"}, [3]any{"e.map(", 2, "cart"}, [3]any{"t=>", 2, "item"},
		[3]any{"t.x);const{n:", 2, "item"}, [3]any{"t}=", 3, "count"}, [3]any{"e}", 3, "cart"})
	for _, c := range []struct {
		name, want string
		scope      Range
	}{{"e", "cart", Range{10, 50}}, {"t", "count", Range{10, 50}}, {"t", "item", Range{24, 30}}, {"z", "z", Range{10, 50}}} {
		if got, _ := s.Variable(c.name, c.scope); got != c.want {
			t.Errorf("%s in %v is %s, want %s", c.name, c.scope, got, c.want)
		}
	}
}

func TestALineCountsAsItsFirstWordDoes(t *testing.T) {
	const source = "for (x of /[/'`]/.exec(y)) {\n  // idle\n  a('😀'); if (b) c();\n}\n/* not\n code */ d(`\nnor this`);"
	s := new(Mapper).Load(t.Context(), Text{URL: site + "/", Source: source, Line: 10, Column: 8})
	body, branch := strings.Index(source, "{"), strings.Index(source, "c()")-2
	got := s.LineCounts(s.Files()[0], []Block{{Range{branch, branch + 4}, 0}, {Range{0, len(source)}, 1}, {Range{body, branch + 6}, 3}})
	if fmt.Sprint(got) != "map[11:1 13:3 16:1]" {
		t.Error(got)
	}
	if line, column := s.Position(4); line != 10 || column != 12 || s.Offset(line, column) != 4 || s.Place(12, 2).Code() != "a('😀'); if (b) c();" {
		t.Errorf("offset 4 is at %d:%d, and line 13 is %q", line, column, s.Place(12, 2).Code())
	}
}

func TestWords(t *testing.T) {
	if got, err := Words("items.map(x => x.price * rate) // why"); err != nil || !slices.Equal(got, []string{"items", "rate"}) {
		t.Errorf("got %v, %v", got, err)
	}
	for _, text := range []string{"", "a +", "a); (b", "let a"} {
		if _, err := Words(text); err == nil {
			t.Errorf("%q passed as an expression", text)
		}
	}
}
