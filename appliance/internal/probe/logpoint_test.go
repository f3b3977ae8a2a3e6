package probe

import (
	"fmt"
	"strings"
	"testing"

	"github.com/reprobox/reprobox/appliance/model"
)

func values(reply model.Reply) string {
	var all []string
	for _, hit := range reply.Hits {
		all = append(all, fmt.Sprintf("%d:%s", hit.Step, hit.Value))
	}
	return strings.Join(all, " ")
}

// busy calls note from input, timers, frames, answers, a dialog's wake and a worker, and draws the order and time of each call.
var busy = map[string]string{
	"/": `<!doctype html><style>@keyframes slide { to { translate: 200px } } i { display: block; animation: slide 1s infinite }</style>
<i>moving</i><button id=go>Go</button><input id=name><p id=done></p><pre id=out style="font-size:7px;columns:3"></pre><script src=/js/busy.js></script>`,
	"/js/busy.js": `const cart = { items: [{ price: 30 }, { price: 12 }], owner: new Map([['name', 'sam']]) };
function note(what) {
  out.append(what + ' ' + performance.now() + ' ' + Math.random().toFixed(3) + '\n');
}
for (const type of ['pointermove', 'mousedown', 'mouseup', 'click', 'keydown', 'input', 'keyup']) addEventListener(type, () => { note(type); note(type); });
go.onclick = async () => {
  setTimeout(() => { note('timer'); confirm('sure?'); note('asked'); }, 30);
  requestAnimationFrame(() => note('frame'));
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = () => note('message');
  port2.postMessage(0);
  note(await (await fetch('/word')).text());
  const doubled = cart.items.map((item) => item.price * 2);
  // The worker answers last.
  new Worker('/js/worker.js').onmessage = (e) => setTimeout(() => { done.textContent = e.data + doubled; }, 100);
};
function never() {
  return 1;
}
debugger;`,
	"/js/worker.js": "const sum = [1, 2].reduce((a, b) => a + b);\npostMessage(sum);",
	"/word":         "answer",
}

const busySteps = `{'action':'click','selector':'#go'},{'action':'expect','selector':'#done','text':'360,24','timeout_ms':20000},{'action':'press','selector':'#name','value':'a'},{'action':'wait','ms':50}`

func TestLogpoints(t *testing.T) {
	r := record(t, busy, busySteps)
	t.Run("many hits leave the run as it was", func(t *testing.T) {
		reply := r.ask(t, model.Question{Log: "busy.js:3=what"})
		equal(t, "notes", reply.Notes, "null")
		equal(t, "source", reply.Source, "js/busy.js:3")
		for _, what := range []string{"mousedown", "mouseup", "click", "timer", "asked", "frame", "message", "answer", "keydown", "input", "keyup"} {
			if !strings.Contains(values(reply), `"`+what+`"`) {
				t.Errorf("%s is not among %s", what, values(reply))
			}
		}
	})
	for question, want := range map[string]string{
		"busy.js:13=item.price":            "30 12",
		"busy.js:13=cart":                  `{items: [Object, Object], owner: Map(1) {"name" => "sam"}}`,
		"/work/app/js/busy.js:13=cart.x.y": "TypeError: Cannot read properties of undefined (reading 'y')",
		"busy.js:13=cart.items":            "[{price: 30}, {price: 12}]",
		"busy.js:10=cart.items.length":     "2 2",
		"worker.js:2=sum":                  "3",
		"busy.js:18=1":                     "",
	} {
		t.Run(question, func(t *testing.T) {
			var got []string
			for _, hit := range r.ask(t, model.Question{Log: question}).Hits {
				got = append(got, hit.Value)
			}
			equal(t, "values", strings.Join(got, " "), want)
		})
	}
	t.Run("one step", func(t *testing.T) {
		equal(t, "values", values(r.ask(t, model.Question{Log: "busy.js:3=what.length", Step: new(3)})), "3:7 3:7 3:5 3:5 3:5 3:5")
	})
	t.Run("refusals", func(t *testing.T) {
		for _, c := range [][3]string{
			{"busy.js:13=cart.items.pop()", model.CodeBadExpression, "side effect"},
			{"busy.js:3=what = 1", model.CodeBadExpression, "side effect"},
			{"busy.js:13=(() => { for (;;); })()", model.CodeBadExpression, "did not end"},
			{"busy.js:14=1", model.CodeNoMatch, "line 14 of js/busy.js has no code; the nearest lines with code are 11, 12, 13, 15, 17"},
			{"bsuy.js:1=1", model.CodeNoMatch, "the nearest are js/busy.js"},
		} {
			r.refuses(t, model.Question{Log: c[0]}, c[1], c[2])
		}
	})
	t.Run("lines", func(t *testing.T) {
		counts := func(q model.Question) (text string) {
			for _, line := range r.ask(t, q).Lines {
				text += fmt.Sprintf("%d×%d ", line.Line, line.Count)
			}
			return text
		}
		equal(t, "the opening", counts(model.Question{Lines: "busy.js", Step: new(0)}), "1×1 5×1 6×1 20×1 ")
		equal(t, "a step", counts(model.Question{Lines: "busy.js", Step: new(3)}), "2×6 3×6 ")
		equal(t, "a worker", counts(model.Question{Lines: "worker.js"}), "1×1 2×1 ")
	})
}

func TestAQuestionThatCannotBeReadTakesNoReplay(t *testing.T) {
	for question, words := range map[string]string{
		"cart.js:4": "FILE:LINE=EXPRESSION", "cart.js=a": "FILE:LINE=EXPRESSION", "cart.js:4= ": "FILE:LINE=EXPRESSION",
		"cart.js:4=a +": "not one JavaScript expression", "cart.js:4=a); (b": "not one JavaScript expression", "cart.js:4=" + strings.Repeat("a", 2001): "at most 2000",
	} {
		if _, err := parseLogpoint(question); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("%.40s gave %v", question, err)
		}
	}
	l, err := parseLogpoint(` C:\app\min.js:1:250 = a == b ? "x:1=" : c;`)
	check(t, err)
	equal(t, "parts", fmt.Sprint(l.file, l.line, l.column, l.words), `C:\app\min.js1 250 [a b c]`)
}

func TestAFileIsNamedByTheEndOfItsPath(t *testing.T) {
	paths := []string{"index.js", "node_modules/x/cart.js", "node_modules/x/only.js", "src/a/index.js", "src/a/row.js", "src/b/row.js", "src/cart.js", "src/mycart.js", "/"}
	for name, want := range map[string]string{
		"cart.js": "[src/cart.js]", "index.js": "[index.js]", "row.js": "[src/a/row.js,src/b/row.js]", `.\a\row.js`: "[src/a/row.js]",
		"only.js": "[node_modules/x/only.js]", "/home/me/shop/src/cart.js": "[src/cart.js]", "art.js": "null", "/": "[/]",
	} {
		equal(t, name, fittingPaths(paths, name, func(path string) bool { return !strings.HasPrefix(path, "node_modules") }), want)
	}
}
