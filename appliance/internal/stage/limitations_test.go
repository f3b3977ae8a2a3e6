package stage_test

import (
	"io"
	"net/http"
	"os"
	"strings"
	"testing"
)

func TestACaptureNamesTheLimitsThatItMeets(t *testing.T) {
	const databases = `const open = (name) => once(indexedDB.open(name), 'success');`
	const blob = `const url = URL.createObjectURL(new Blob(['<svg xmlns="http://www.w3.org/2000/svg"/>'], { type: 'image/svg+xml' }));`
	const playing = `while ($('video').readyState < 2) await pause(10);`
	const framed = `while (!$('iframe').contentWindow.done) await pause(10);`
	for name, c := range map[string]struct{ markup, script, want string }{
		"several": {
			"<div></div><img src=/spin.svg>", `$('div').attachShadow({ mode: 'closed' }); new RTCPeerConnection().close(); await $('img').decode();`,
			"closed_shadow_root webrtc animated_svg_image",
		},
		"two databases at once":        {"", databases + `await Promise.all([open('a'), open('b')]);`, "two_databases"},
		"two databases in turn":        {"", databases + `await Promise.all([open('a'), open('a')]); await open('b');`, ""},
		"a video without ranges":       {"<video src=/whole.webm></video>", playing, "unseekable_video"},
		"a video with ranges":          {"<video src=/clip.webm></video>", playing, ""},
		"a blob URL in markup":         {"<p></p>", blob + `$('p').innerHTML = '<img src=' + url + '>'; await $('img').decode(); await pause(50);`, ""},
		"a blob URL in markup, shown":  {"<p></p>", blob + `$('p').innerHTML = '<img src=' + url + '>' + url; await $('img').decode(); await pause(50);`, "blob_url"},
		"a load that COEP blocks":      {"<iframe src=/embedder?load=other></iframe>", framed, "embedder_policy"},
		"a load that COEP lets happen": {"<iframe src=/embedder></iframe>", framed, ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			serveClip(s)
			s.serve("/whole.webm", "video/webm", string(must(os.ReadFile("testdata/colours.webm"))(t)))
			s.serve("/spin.svg", "image/svg+xml", `<svg xmlns="http://www.w3.org/2000/svg"><circle r="9"><animate attributeName="r" to="1" dur="1s"/></circle></svg>`)
			s.script("/part.js", "")
			s.HandleFunc("/embedder", func(w http.ResponseWriter, r *http.Request) {
				w.Header().Set("Cross-Origin-Embedder-Policy", "require-corp")
				from := map[string]string{"other": s.Other}[r.FormValue("load")]
				_, _ = io.WriteString(w, `<!doctype html><script src="`+from+`/part.js"></script><script>done = true</script>`)
			})
			s.page("/", c.markup, c.script+`log('made');`)
			r := s.capture(t, logIs("made"))
			var codes []string
			for _, limitation := range r.card.Limitations {
				// Any page may meet this one on a busy machine.
				if limitation.Code != "late_timers" {
					codes = append(codes, limitation.Code)
				}
			}
			if got := strings.Join(codes, " "); got != c.want || r.captured.Reason != "" {
				t.Errorf("the limitations are %q, want %q %s", got, c.want, r.captured.Reason)
			}
		})
	}
}
