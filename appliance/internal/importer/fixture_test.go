package importer_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/reprobox/reprobox/appliance/internal/importer"
	"github.com/reprobox/reprobox/cardstore/card"
)

const (
	site     = "https://shop.test"
	markup   = `<h1>Café</h1><select id="size"></select>`
	htmlType = "text/html; charset=utf-8"
)

// entry is a HAR entry at some second, with more members for its request, response and itself.
func entry(second int, method, path, request, response, more string) string {
	if !strings.Contains(path, ":") {
		path = site + path
	}
	join := func(members string) string { return strings.TrimSuffix(","+members, ",") }
	return fmt.Sprintf(`{"startedDateTime":"2024-05-01T10:00:%02d.000Z","time":20,"request":{"method":%q,"url":%q%s},"response":{%s}%s}`,
		second, method, path, join(request), response, join(more))
}

func ok(mimeType, body string) string {
	return fmt.Sprintf(`"status":200,"content":{"mimeType":%q,"text":%s}`, mimeType, quoted(body))
}

func headerList(pairs ...string) string {
	var list []string
	for i := 0; i < len(pairs); i += 2 {
		list = append(list, fmt.Sprintf(`{"name":%q,"value":%q}`, pairs[i], pairs[i+1]))
	}
	return `"headers":[` + strings.Join(list, ",") + `]`
}

func quoted(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}

var page = entry(0, "GET", "/", "", ok(htmlType, markup), "")

func har(entries ...string) string {
	return `{"log":{"version":"1.2","pages":null,"entries":[` + strings.Join(entries, ",") + `]}}`
}

type imported struct {
	*card.Card
	t        *testing.T
	blobs    card.MemoryBlobs
	warnings string
}

func mustImport(t *testing.T, file string, in importer.Input) *imported {
	t.Helper()
	result := &imported{t: t}
	in.HAR = strings.NewReader(file)
	c, warnings, err := importer.Import(in, &result.blobs)
	if err != nil {
		t.Fatal(err)
	}
	result.Card, result.warnings = c, strings.Join(warnings, "\n")
	return result
}

func (i *imported) read(b *card.Blob) string {
	data, err := card.ReadBlob(&i.blobs, b)
	if err != nil {
		i.t.Fatal(err)
	}
	return string(data)
}

func equal(t *testing.T, what string, got, want any) {
	t.Helper()
	if g, w := quoted(got), quoted(want); g != w {
		t.Errorf("%s:\n got %s\nwant %s", what, g, w)
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}
