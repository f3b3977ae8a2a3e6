package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestAnExportedTestDoesWhatPeopleDo(t *testing.T) {
	t.Parallel()
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<!doctype html><meta charset=utf-8><meta name=viewport content="width=device-width"><input value=a><canvas style="display: block"></canvas>
			<ul><li><b>Ada</b><button>Open</button><li><b>Bob</b><button id=bob>Open</button></ul><p id=out></p><script>
			const $ = (s) => document.querySelector(s), log = (...words) => { out.textContent = sessionStorage.log = (sessionStorage.log ?? '') + ' ' + words.join(' '); };
			log('load'); onpopstate = () => log('pop');
			$('input').onkeyup = (e) => e.key.length === 1 && log(e.target.value); $('input').onpaste = (e) => log(e.clipboardData.getData('text'));
			$('canvas').onwheel = (e) => { e.preventDefault(); log(e.offsetX, e.ctrlKey); }; $('canvas').onpointerup = (e) => log(Math.round(e.offsetX));
			bob.oncontextmenu = (e) => { e.preventDefault(); log('menu'); };
			bob.onclick = (e) => { log(e.pointerType, e.shiftKey); history.pushState(0, '', '/?user=bob'); bob.ariaPressed = true; bob.style.color = 'red'; };</script>`)
	}))
	defer site.Close()
	const bob = `"target": {"role": "button", "name": "Open", "within": {"role": "listitem", "text": "Bob"}}`
	u := newUser(t)
	for name, scenario := range map[string]string{
		"desk": `"timeout_ms": 20000, "steps": [
			{"action": "type", "selector": "input", "value": "bc"}, {"action": "paste", "selector": "input", "value": "x"},
			{"action": "expect", "selector": "input", "value": "abcx"},
			{"action": "wheel", "selector": "canvas", "x": 30, "y": 9, "dy": 120, "modifiers": ["Control"]},
			{"action": "drag", "selector": "canvas", "x": 5, "y": 5, "to": {"selector": "canvas", "x": 70, "y": 9}},
			{"action": "click", ` + bob + `, "button": "right"}, {"action": "click", ` + bob + `, "modifiers": ["Shift"]},
			{"action": "expect", "url": "/?user=*"}, {"action": "expect", "selector": "li", "count": 1, "bound": "at_least"},
			{"action": "expect", "selector": "#bob", "attribute": {"aria-pressed": "true"}}, {"action": "expect", "selector": "#bob", "style": {"color": "rgb(255, 0, 0)"}},
			{"action": "back"}, {"action": "reload"}, {"action": "forward"},
			{"action": "expect", "selector": "#out", "text": "load ab abc x 30 true 70 menu mouse true pop load pop"}]`,
		"phone": `"timeout_ms": 20000, "viewport": {"width": 390, "height": 844}, "device": {"scale": 3, "touch": true, "mobile": true},
			"steps": [{"action": "click", ` + bob + `}, {"action": "expect", "selector": "#out", "text": "load touch false"}]`,
	} {
		u.run(0, "capture", u.write(name+".json", fmt.Appendf(nil, `{"url": %q, %s}`, site.URL, scenario)), "-o", name+".card")
		u.run(0, "export", name+".card", "--format", "playwright", "-o", name)
	}
	site.Close()

	modules := nodeModules(t, "testdata/exported")
	must(t, os.Symlink(modules, filepath.Join(u.dir, "node_modules")))
	cmd := exec.CommandContext(t.Context(), "node", filepath.Join(modules, "@playwright/test/cli.js"), "test", "--reporter=line", "--workers=1")
	cmd.Dir, cmd.Env = u.dir, slices.Concat(u.env, []string{"REPROBOX_CHROMIUM=" + chromium(t), "FORCE_COLOR=0"})
	if played := finish(t, cmd); played.code != 0 || !strings.Contains(played.stdout, "2 passed") {
		t.Errorf("Playwright: %v", played)
	}
}
