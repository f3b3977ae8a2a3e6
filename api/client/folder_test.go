package client

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestFolderServesItsOwnFilesAlone(t *testing.T) {
	parent := t.TempDir()
	for _, name := range []string{"outside.txt", "app/index.html", "app/docs/index.html", "app/empty/a.mjs", "app/.env", "app/.well-known/x.json"} {
		path := filepath.Join(parent, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(name), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Symlink("../outside.txt", filepath.Join(parent, "app/link.txt")); err != nil {
		t.Fatal(err)
	}
	f, err := openFolder(filepath.Join(parent, "app"))
	if err != nil {
		t.Fatal(err)
	}
	defer f.root.Close()

	for path, want := range map[string]string{
		"/":                   "app/index.html text/html",
		"/index.html":         "app/index.html text/html",
		"/docs":               "app/docs/index.html text/html",
		"/empty/a.mjs?v=1":    "app/empty/a.mjs text/javascript",
		"/.well-known/x.json": "app/.well-known/x.json application/json",
		"/empty/":             "",
		"/cart":               "",
		"/.env":               "",
		"/link.txt":           "",
		"/../outside.txt":     "",
		"/%2e%2e/outside.txt": "",
	} {
		res := httptest.NewRecorder()
		f.ServeHTTP(res, httptest.NewRequest(http.MethodGet, path, nil))
		kind, _, _ := strings.Cut(res.Header().Get("Content-Type"), ";")
		got := res.Body.String() + " " + kind
		if res.Code == http.StatusNotFound {
			got = ""
		}
		if got != want || res.Header().Get("Reprobox-Folder") != "1" {
			t.Errorf("%s: got %d %q with %v, want %q", path, res.Code, got, res.Header(), want)
		}
	}
}

func TestAHARNamesOnlyPlainSideFiles(t *testing.T) {
	har := "\ufeff" + `{"log": {"entries": [{"_file": "b.js"}, {"_file": "a/c.png"}, {"_file": "b.js"},
		{"_file": "../up"}, {"_file": "/root"}, {"_file": ".env"}, {"_file": "a/.git/config"}, {"_file": null}]}}`
	if got, want := sideFiles(strings.NewReader(har)), []string{"a/c.png", "b.js"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
