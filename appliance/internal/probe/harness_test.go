package probe

import (
	"context"
	"encoding/json"
	"io"
	"mime"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/internal/stage"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

var engine *stage.Engine

func TestMain(m *testing.M) {
	engine = stage.NewEngine(stage.Config{Spare: 1})
	code := m.Run()
	engine.Close()
	os.Exit(code)
}

// recording is a card of some files, and a plain run of it.
type recording struct {
	options stage.ReplayOptions
	plain   evidence.Run
}

// record captures steps, in JSON where ' stands for ", on a site whose page is files["/"].
func record(t *testing.T, files map[string]string, steps string) recording {
	t.Helper()
	if testing.Short() {
		t.Skip("it needs a browser")
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, found := files[r.URL.Path]
		if !found {
			http.NotFound(w, r)
			return
		}
		if kind := mime.TypeByExtension(path.Ext(r.URL.Path)); kind != "" {
			w.Header().Set("Content-Type", kind)
		}
		if _, mapped := files[r.URL.Path+".map"]; mapped {
			w.Header().Set("SourceMap", r.URL.Path+".map")
		}
		_, _ = io.WriteString(w, body)
	}))
	defer server.Close()
	blobs := new(card.MemoryBlobs)
	options := stage.CaptureOptions{URL: server.URL + "/", Environment: card.DefaultEnvironment(), Blobs: blobs, Dial: new(net.Dialer).DialContext}
	options.Environment.Viewport = card.Viewport{Width: 400, Height: 300}
	check(t, json.Unmarshal([]byte("["+strings.ReplaceAll(steps, "'", `"`)+"]"), &options.Journey))
	st, err := engine.Capture(t.Context(), options)
	check(t, err)
	defer st.Close()
	check(t, st.Play(t.Context(), -1, nil))
	c, err := st.Card(t.Context())
	check(t, err)
	r := recording{options: stage.ReplayOptions{Card: c, Bodies: blobs}}
	check(t, r.subject().play(t.Context(), nil, nil, func(ctx context.Context, played replay) (err error) {
		r.plain, err = played.runTo(ctx, wholeJourney, nil)
		return err
	}))
	return r
}

func (r recording) subject() *Subject {
	return &Subject{Engine: engine, Options: r.options, Bound: func(ctx context.Context, _ time.Duration) (context.Context, context.CancelFunc) {
		return context.WithTimeout(ctx, 2*time.Minute)
	}}
}

// ask also demands that a question about the whole run draws the frames of a plain one, and keeps to its replays.
func (r recording) ask(t *testing.T, q model.Question) model.Reply {
	t.Helper()
	reply, err := r.subject().Ask(t.Context(), q, nil)
	check(t, err)
	if want := withRun(model.Reply{}, r.plain, 0).Frames; q.Step == nil && !strings.HasPrefix(q.Origin+q.Element, "step:") && (len(want) == 0 || !slices.Equal(reply.Frames, want)) {
		t.Errorf("the question drew %v, and a plain run %v", reply.Frames, want)
	}
	if reply.Replays > 2 && q.Origin == "" || reply.Replays > 10 {
		t.Errorf("the question took %d replays", reply.Replays)
	}
	return reply
}

func (r recording) refuses(t *testing.T, q model.Question, code, words string) {
	t.Helper()
	_, err := r.subject().Ask(t.Context(), q, nil)
	if err == nil || fault.Explain(err).Code != code || !strings.Contains(err.Error(), words) {
		t.Errorf("%s gave %v; want %s with %q", q.Log+q.Element, err, code, words)
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal(t *testing.T, what string, got any, want string) {
	t.Helper()
	text, isText := got.(string)
	if !isText {
		encoded, _ := json.Marshal(got)
		text = strings.NewReplacer(`\"`, "`", `"`, "", `\u003c`, "<", `\u003e`, ">").Replace(string(encoded))
	}
	if text != want {
		t.Errorf("%s:\n got %s\nwant %s", what, text, want)
	}
}
