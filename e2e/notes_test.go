package e2e

import (
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/coder/websocket"
)

// notes is a small app on https that sends the time, a UUID and a socket message.
type notes struct {
	card string
	// requests counts what its backend was asked after the capture.
	requests atomic.Int64
}

// The frame's name is markup, and a path out of any folder.
const notesFrame = "../<b>end</b>"

func (u *user) captureNotes() *notes {
	u.t.Helper()
	n, mux := &notes{}, http.NewServeMux()
	var count atomic.Int64
	mux.Handle("/", http.FileServer(http.Dir("testdata/notes")))
	mux.HandleFunc("/api/count", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, count.Load()) })
	mux.HandleFunc("/api/notes", func(w http.ResponseWriter, r *http.Request) {
		count.Add(1)
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.Copy(w, r.Body)
	})
	mux.HandleFunc("/api/socket", func(w http.ResponseWriter, r *http.Request) {
		socket, err := websocket.Accept(w, r, nil)
		for err == nil {
			if _, _, err = socket.Read(r.Context()); err == nil {
				err = socket.Write(r.Context(), websocket.MessageText, []byte("welcome"))
			}
		}
	})
	backend := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		n.requests.Add(1)
		mux.ServeHTTP(w, r)
	}))
	u.t.Cleanup(backend.Close)
	trust := u.write("backend.pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: backend.Certificate().Raw}))
	n.card = u.with("SSL_CERT_FILE="+trust).capture("notes", fmt.Appendf(nil, `{
		"name": "notes", "url": %q, "viewport": {"width": 320, "height": 320},
		"steps": [
			{"action": "wait_for", "target": {"text": "welcome"}},
			{"action": "click", "selector": "button"},
			{"action": "expect", "name": "count", "selector": "#count", "text": "1 notes"},
			{"action": "capture", "name": %q}]}`, backend.URL+"/", notesFrame))
	n.requests.Store(0)
	return n
}

// buildNotes writes the app into a folder, with each old text replaced by the new one after it.
func (u *user) buildNotes(dir string, oldNew ...string) string {
	u.t.Helper()
	for _, name := range []string{"index.html", "notes.js"} {
		source, err := os.ReadFile(filepath.Join("testdata/notes", name))
		must(u.t, err)
		u.write(filepath.Join(dir, name), []byte(strings.NewReplacer(oldNew...).Replace(string(source))))
	}
	return dir
}

func (u *user) contentOf(name string) string {
	u.t.Helper()
	data, err := os.ReadFile(filepath.Join(u.dir, name))
	must(u.t, err)
	return string(data)
}
