package api

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/appliance"
)

// A layer with will-change keeps the scale at which it was last rastered, as for a step's picture.
// The page hides the word, which would have every frame drawn.
func TestATraceLeavesNoMarkOnALayer(t *testing.T) {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `<!doctype html><button onclick="zoom.hidden = false">Show</button><button onclick="zoom.style.scale = 3">Zoom</button>
			<p id=zoom hidden style="transform-origin: 0 0; width: 99px">Small print</p><script>zoom.style['will' + 'Change'] = 'transform'</script>`)
	}))
	defer site.Close()
	b := newTestbed(t, appliance.Config{})
	id := b.save(client.CaptureRequest{Scenario: b.scenario(site.URL,
		`{"action":"click","target":{"text":"Show"}}, {"action":"click","target":{"text":"Zoom"}}, {"action":"capture"}`)})

	plain := b.run(client.Passed, client.RunRequest{Card: id})
	traced := b.run(client.Passed, client.RunRequest{Card: id, Options: client.Options{Trace: true}})
	if plain.Frames[0].SHA256 != traced.Frames[0].SHA256 || len(traced.Warnings) > 0 {
		t.Errorf("the runs differ: %+v\n%+v", plain, traced)
	}
	for i, step := range traced.Steps {
		if step.Picture == "" || step.Snapshot == "" {
			t.Errorf("step %d has no trace: %+v", i+1, step)
		}
	}
}
