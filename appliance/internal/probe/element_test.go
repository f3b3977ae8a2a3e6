package probe

import (
	"testing"

	"github.com/reprobox/reprobox/appliance/model"
)

func TestElements(t *testing.T) {
	r := record(t, map[string]string{
		"/": `<!doctype html><link rel=stylesheet href=/site.css><link rel=stylesheet href=/min.css>
<style>
  main { font-size: 11px; width: 300px }
</style>
<main><button id=pay class=wide style="opacity: 0.9">Pay</button><div class=veil><p>Wait</p></div>
<div id=slot><p id=long>long</p></div><section hidden><b id=unseen>x</b></section>
<input id=secret type=password value=hunter2><iframe srcdoc="<p id=inner>in</p>"></iframe></main><script src=/app.js></script>`,
		"/site.css": `button { color: blue !important; margin: 1px }
#pay { color: red; background: lime; colour: pink }
@media (min-width: 9999px) { #pay { background: black } }
.veil { position: fixed; inset: 0 0 auto; height: 60px; z-index: 5; color: grey }
#slot { overflow: hidden; height: 5px }
@layer base { #pay { cursor: wait } }
.wide { cursor: help }`,
		"/min.css":     "#long{color:teal}",
		"/min.css.map": `{"version":3,"sources":["src/long.scss"],"mappings":"AAIA,MACE"}`,
		"/app.js":      "pay.addEventListener('click', () => {});\n\ndocument.addEventListener('keydown', () => {});\nsetTimeout(() => pay.append('!'), 500);",
	}, `{'action':'expect','target':{'role':'button'},'state':'visible'},{'action':'wait','ms':600}`)

	pay := r.ask(t, model.Question{Element: "#pay"})
	equal(t, "html", pay.HTML, `<button id="pay" class="wide" style="opacity: 0.9">Pay!</button>`)
	for name, want := range map[string]string{
		"color":            "{value:rgb(0, 0, 255),rule:button { color: blue !important },source:site.css:1}",
		"background-color": "{value:rgb(0, 255, 0),rule:#pay { background: lime },source:site.css:2}",
		"margin":           "{value:1px,rule:button { margin: 1px },source:site.css:1}",
		"cursor":           "{value:help,rule:.wide { cursor: help },source:site.css:7}",
		"opacity":          "{value:0.9,rule:element.style { opacity: 0.9 },source:the style attribute}",
		"position":         "{value:static}",
		"colour":           "{value:}",
		"width":            "{value:}",
	} {
		equal(t, name, pay.Styles[name], want)
	}
	equal(t, "cover", pay.CoveredBy, `<div.veil> "Wait"`)
	equal(t, "its styles", []any{len(pay.CoverStyles), pay.CoverStyles["z-index"].Source}, "[4,site.css:4]")
	equal(t, "listeners", pay.Listeners, "[{type:click,source:app.js:1,code:pay.addEventListener('click', () => {});},{type:keydown,on:<document>,source:app.js:3,code:document.addEventListener('keydown', () => {});}]")

	long := r.ask(t, model.Question{Element: "#long"})
	equal(t, "clipped", []any{long.ClippedBy, long.ClipStyles["overflow"].Source}, "[<div#slot> `long`,site.css:5]")
	equal(t, "mapped", long.Styles["color"].Source, "src/long.scss:6")
	equal(t, "inherited", long.Styles["font-size"], "{value:11px,rule:main { font-size: 11px },source:/:3,inherited:true}")
	equal(t, "hidden", r.ask(t, model.Question{Element: "#unseen"}).HiddenBy, `<section> "x"`)
	equal(t, "a password", r.ask(t, model.Question{Element: "#secret"}).HTML, `<input id="secret" type="password">`)
	equal(t, "in a frame", r.ask(t, model.Question{Element: "iframe >> p"}).HTML, `<p id="inner">in</p>`)
	equal(t, "a step's", r.ask(t, model.Question{Element: "step:1"}).HTML, `<button id="pay" class="wide" style="opacity: 0.9">Pay</button>`)

	r.refuses(t, model.Question{Element: "#pya"}, model.CodeNoMatch, "the nearest are #pay")
	r.refuses(t, model.Question{Element: "p"}, model.CodeNoMatch, "2 elements match")
	r.refuses(t, model.Question{Element: "step:2"}, model.CodeBadQuestion, "names no element")
	r.refuses(t, model.Question{Element: "#pay", Step: new(3)}, model.CodeBadQuestion, "no step 3")
}
