package e2e

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
)

// scenarioAt reads a scenario whose url is the placeholder "URL".
func scenarioAt(t *testing.T, path, url string) []byte {
	t.Helper()
	scenario, err := os.ReadFile(path)
	must(t, err)
	return bytes.Replace(scenario, []byte(`"URL"`), fmt.Appendf(nil, "%q", url), 1)
}

// replaysIdentically captures an app, stops it, and replays the card in two processes.
func replaysIdentically(t *testing.T, app http.Handler, path, scenario string) {
	t.Helper()
	site := httptest.NewServer(app)
	defer site.Close()
	u := newUser(t)
	card := u.capture("app", scenarioAt(t, scenario, site.URL+path))
	site.Close()

	runs := append(u.replay(0, card, "--strict"), newUser(t).replay(0, card, "--strict", "--repeat", "2")...)
	sameFrames(t, runs...)
}

func TestTodoMVCReplaysIdentically(t *testing.T) {
	t.Parallel()
	for _, build := range []string{"react", "vue", "angularjs"} {
		t.Run(build, func(t *testing.T) {
			t.Parallel()
			files := http.Dir(filepath.Join(nodeModules(t, "testdata/apps"), "todomvc"))
			replaysIdentically(t, http.FileServer(files), "/examples/"+build+"/", "testdata/apps/todomvc.json")
		})
	}
}

// Swagger UI shows the time of day and how long its request took.
func TestSwaggerUIReplaysIdentically(t *testing.T) {
	t.Parallel()
	files := http.Dir(filepath.Join(nodeModules(t, "testdata/apps"), "swagger-ui-dist"))
	mux := http.NewServeMux()
	mux.Handle("/", http.FileServer(http.Dir("testdata/apps")))
	mux.Handle("/dist/", http.StripPrefix("/dist", http.FileServer(files)))
	mux.HandleFunc("/books/{id}", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"title":%q}`, "Book "+r.PathValue("id"))
	})
	replaysIdentically(t, mux, "/swagger.html", "testdata/apps/swagger.json")
}
