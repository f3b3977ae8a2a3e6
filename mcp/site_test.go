package mcp

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
)

const sitePage = `<!doctype html><html lang="en"><title>Notes</title>
<label>Password <input type="password"></label>
<label>File <input type="file"></label>
<button id="load">Load</button> <button onclick="this.remove()">Vanish</button> <a href="%s">Away</a>
<p data-testid="notes">none</p>
<p id="ticks" hidden>0</p>
<div id="host"></div>
<iframe title="inner" srcdoc="<button onclick='this.textContent=&quot;Framed done&quot;'>Framed</button>"></iframe>
<script>
host.attachShadow({ mode: "open" }).innerHTML = "<button>Shadowed</button>";
load.onclick = async () => {
  const { notes } = await (await fetch("/api/notes")).json();
  document.querySelector("[data-testid=notes]").textContent = notes[0].title;
};
if (location.search === "?ticking") {
  ticks.hidden = false;
  setInterval(() => ticks.textContent++, 1);
}
</script>`

// newSite serves a small page whose link leads to away.
func newSite(t *testing.T, away string) string {
	mux := http.NewServeMux()
	mux.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintf(w, sitePage, away) })
	mux.HandleFunc("/favicon.ico", func(http.ResponseWriter, *http.Request) {})
	mux.HandleFunc("/api/notes", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Set-Cookie", "session=0123456789abcdef0123")
		_, _ = io.WriteString(w, `{"notes": [{"title": "Water the fig"}]}`)
	})
	site := httptest.NewServer(mux)
	t.Cleanup(site.Close)
	return site.URL
}

func (a *agent) startCapture(url string) reply {
	a.t.Helper()
	return a.call("start_capture", `{"url": %q, "viewport": {"width": 400, "height": 320}}`, url)
}

const (
	clickLoad   = `{"action": "click", "target": {"role": "button", "name": "Load"}}`
	expectNotes = `{"action": "expect", "name": "notes", "target": {"testid": "notes"}, "text": "Water the fig"}`
)

// notesCard captures a card that passes, and returns its id.
func (a *agent) notesCard(site string) string {
	a.t.Helper()
	stage := a.startCapture(site).at("stage")
	a.call("act", `{"stage": %q, "steps": [%s, %s, {"action": "capture", "name": "loaded"}]}`, stage, clickLoad, expectNotes).is("done", "3")
	return a.call("save_capture", `{"stage": %q, "name": "notes"}`, stage).at("card")
}
