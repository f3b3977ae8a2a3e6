package toplevel

import (
	"strings"
	"testing"
)

func TestOnlyTheBodiesOfFunctionsAreLeftOut(t *testing.T) {
	const file = "import { a } from './a';\n\nexport function up(n) {\n  a(n + 1);\n}\n\nexport const Row = ({ n }) => (\n  <b>it's {n}</b>\n);\n"
	if !Of(file).OnlyFunctions {
		t.Error("the file holds functions alone")
	}
	for _, c := range []struct {
		old, now            string
		same, onlyFunctions bool
	}{
		{"n + 1", "n + 2", true, true},
		{"it's", "it is", true, true},
		{";\n", ";\r\n", true, true},
		{"./a", "./b", false, true},
		{"\n\nexport function", "\nexport const RATE = 5;\nexport function", false, false},
		{"\n\nexport function", "\nexport const RATES = {\n  eu: 5,\n};\nexport function", false, false},
		{"}\n\n", "}; start();\n", false, false},
		{"a(n + 1);", "return 5;", false, false},
	} {
		if got := Of(strings.ReplaceAll(file, c.old, c.now)); (got.SHA256 == Of(file).SHA256) != c.same || got.OnlyFunctions != c.onlyFunctions {
			t.Errorf("with %q in place of %q: %+v", c.now, c.old, got)
		}
	}
}
