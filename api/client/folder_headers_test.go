package client

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"testing"
)

func TestAFolderSendsTheHeadersThatItsBuildStates(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"index.html": "page", "a.js": "code",
		headersFile: "\ufeff# all\r\n/*\r\n  X-Frame-Options: DENY\r\n\r\n/\r\n  Content-Security-Policy: connect-src https://api.test\r\n" +
			"/:file\r\n  ! X-Frame-Options\r\nhttps://other.test/*\r\n  Referrer-Policy: no-referrer\r\n",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	f, err := openFolder(dir)
	if err != nil {
		t.Fatal(err)
	}
	defer f.root.Close()
	for path, want := range map[string][][]string{"/": {{"DENY"}, {"connect-src https://api.test"}, nil}, "/a.js": {{""}, nil, nil}} {
		w := httptest.NewRecorder()
		f.ServeHTTP(w, httptest.NewRequest(http.MethodGet, path, nil))
		if got := [][]string{w.Header()["X-Frame-Options"], w.Header()["Content-Security-Policy"], w.Header()["Referrer-Policy"]}; !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
}
