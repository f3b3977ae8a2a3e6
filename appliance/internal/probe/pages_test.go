package probe

import (
	"testing"

	"github.com/reprobox/reprobox/appliance/model"
)

func TestQuestionsFollowAJourneyThroughPagesAndTabs(t *testing.T) {
	r := record(t, map[string]string{
		"/": `<!doctype html><script src=/shared.js></script><button id=next>Next</button>
<script>
  next.onclick = () => {
    const target = '/second.html';
    location.href = target;
    greet('left');
  };
</script>`,
		"/second.html": "<!doctype html><script src=/shared.js></script><a id=open href=/third.html target=_blank>Open</a>",
		"/third.html":  "<!doctype html><script src=/shared.js></script><p id=end>end</p>",
		"/shared.js":   "function greet(where) {\n  return where;\n}\ngreet(location.pathname);",
	}, `{'action':'click','selector':'#next'},{'action':'click','selector':'#open','timeout_ms':20000},{'action':'expect','selector':'#end','tab':1,'text':'end','timeout_ms':20000}`)
	hits := func(question string) (all []string) {
		for _, hit := range r.ask(t, model.Question{Log: question}).Hits {
			all = append(all, hit.Value)
		}
		return all
	}
	equal(t, "an inline script", hits("/:5=target"), "[`/second.html`]")
	equal(t, "every page", hits("shared.js:2=where"), "[`/`,`left`,`/second.html`,`/third.html`]")
	equal(t, "lines", r.ask(t, model.Question{Lines: "shared.js"}).Lines[1], "{line:2,count:4,code:return where;}")
	equal(t, "another tab", r.ask(t, model.Question{Element: "step:3"}).HTML, `<p id="end">end</p>`)
}
