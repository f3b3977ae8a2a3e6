package contentcoding

import (
	"bytes"
	"compress/flate"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func packed(text, coding string) string { return string(Pack([]byte(text), coding)) }

func TestBodiesAreDecodedAsABrowserDoes(t *testing.T) {
	var raw bytes.Buffer
	w, _ := flate.NewWriter(&raw, 5)
	_, _ = io.WriteString(w, "hello")
	_ = w.Close()
	zipped := packed("hello", "gzip")
	for name, test := range map[string]struct{ encoding, body, want string }{
		"gzip":                 {"gzip", zipped, "hello"},
		"two layers":           {"GZIP, br", packed(zipped, "br"), "hello"},
		"zstd":                 {"zstd", packed("hello", "zstd"), "hello"},
		"zlib":                 {"deflate", packed("hello", "deflate"), "hello"},
		"raw deflate":          {"deflate", raw.String(), "hello"},
		"empty":                {"gzip", "", ""},
		"unknown":              {"utf-8", "hello", "hello"},
		"a newline after gzip": {"gzip", zipped + "\n", "hello"},
		"no footer":            {"gzip", zipped[:len(zipped)-8], "hello"},
		"a wrong footer":       {"gzip", zipped[:len(zipped)-8] + "12345678", "hello"},
	} {
		r := NewReader(strings.NewReader(test.body), test.encoding)
		got, err := io.ReadAll(r)
		if err := errors.Join(err, r.Close()); string(got) != test.want || err != nil {
			t.Errorf("%s gave %q, %v", name, got, err)
		}
	}
}

func TestABrokenConnectionStaysAnError(t *testing.T) {
	zipped := packed("hello", "gzip")
	cut := io.MultiReader(strings.NewReader(zipped[:len(zipped)-10]), iotest.ErrReader(io.ErrUnexpectedEOF))
	if _, err := io.ReadAll(NewReader(cut, "gzip")); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("got %v", err)
	}
}

func TestUnpack(t *testing.T) {
	for _, test := range []struct{ body, declared, want, coding string }{
		{packed("hello", "gzip"), "", "hello", "gzip"},
		{packed("hello", "deflate"), "", "hello", "deflate"},
		{packed("hello", "zstd"), "", "hello", "zstd"},
		{packed("hello", "br"), "br", "hello", "br"},
		{"x = 1, which begins like zlib", "", "x = 1, which begins like zlib", ""},
		{"hello", "gzip", "hello", ""},
	} {
		if got, coding := Unpack([]byte(test.body), test.declared); string(got) != test.want || coding != test.coding {
			t.Errorf("%q gave %q as %q", test.body, got, coding)
		}
	}
}
