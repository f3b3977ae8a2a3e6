package importer_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/text/encoding/unicode"

	"github.com/reprobox/reprobox/appliance/internal/importer"
	"github.com/reprobox/reprobox/cardstore/card"
)

func b64(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func gzipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = io.WriteString(w, text)
	w.Close()
	return out.String()
}

func zipped(files ...string) string {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for i := 0; i < len(files); i += 2 {
		file, _ := w.Create(files[i])
		_, _ = io.WriteString(file, files[i+1])
	}
	w.Close()
	return out.String()
}

func TestBentFilesImportLikeCleanOnes(t *testing.T) {
	content := func(members string) string {
		return har(entry(0, "GET", "/", "", `"status":200,"content":{"mimeType":"`+htmlType+`",`+members+`}`, ""))
	}
	encoded := func(members string) string {
		return strings.Replace(content(members), `"status"`, headerList("content-encoding", "gzip", ":status", "200")+`,"status"`, 1)
	}
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(har(page))
	want := mustImport(t, har(page), importer.Input{})
	for name, file := range map[string]string{
		"BOM":                 "\ufeff" + har(page),
		"UTF-16":              utf16,
		"gzip":                gzipped(har(page)),
		"side file":           content(`"_file":"a.html"`),
		"zip":                 zipped("x/har.har", content(`"_file":"b.html"`), "x/b.html", markup, "__MACOSX/._har.har", ""),
		"base64":              content(`"encoding":"base64","text":"` + b64(markup) + `"`),
		"base64 without flag": content(`"text":"` + b64(markup) + `"`),
		"decoded body":        encoded(`"text":` + quoted(markup)),
		"compressed body":     encoded(`"encoding":"base64","text":"` + b64(gzipped(markup)) + `"`),
		"another charset":     strings.Replace(har(page), "utf-8", "ISO-8859-1", 1),
		"304 with its body":   strings.Replace(har(page), "200", `"304"`, 1),
		"nulls":               har(entry(0, "get", "https://SHOP.test:443#top", `"headers":null,"postData":null`, ok(htmlType, markup)+`,"_error":null`, `"timings":null,"_webSocketMessages":null`)),
		"proxy tunnel":        har(entry(0, "CONNECT", "shop.test:443", "", `"status":200`, ""), page),
	} {
		t.Run(name, func(t *testing.T) {
			got := mustImport(t, file, importer.Input{Files: fstest.MapFS{"a.html": {Data: []byte(markup)}}})
			equal(t, "exchanges", got.Exchanges, want.Exchanges)
			equal(t, "start and warnings", got.URL+got.warnings, site+"/")
		})
	}
}

func TestUnusableFilesSayWhy(t *testing.T) {
	for file, want := range map[string]string{
		"":                    "the file is empty",
		"<html>":              "not JSON",
		`{"steps":[]}`:        "log.entries",
		har():                 "no entries; open the browser's developer tools",
		har(page)[:90]:        "cut off",
		har(page) + har(page): "more text follows",
		har(page, "{]"):       "not valid JSON",
		zipped("a.txt", ""):   "0 .har files",
		"PK\x03\x04":          "damaged",
		har(entry(0, "GET", "/", "", `"status":200,"content":{"size":9}`, "")):          "no response bodies",
		har(entry(0, "GET", "/", "", `"status":200,"content":{"_file":"../a.js"}`, "")): "side files",
	} {
		_, _, err := importer.Import(importer.Input{HAR: strings.NewReader(file)}, &card.MemoryBlobs{})
		if bad, ok := errors.AsType[*card.Error](err); !ok || !strings.Contains(bad.Error(), want) {
			t.Errorf("%q gave %v, want %q", file, err, want)
		}
	}
}

func TestBadEntriesAreWarnings(t *testing.T) {
	got := mustImport(t, har("7", page, `{"request":{"url":"/relative"}}`,
		entry(1, "GET", "data:text/plain,a", "", ok("text/plain", "a"), ""),
		entry(2, "GET", "/a.png?token=hidden", "", `"status":200,"content":{"mimeType":"image/png","encoding":"base64","text":"!!"}`, ""),
		entry(3, "GET", "/down", "", `"status":0,"_error":"net::ERR_FAILED"`, ""),
		entry(4, "GET", "/poll", headerList("a b", "c"), `"status":0`, "")), importer.Input{})
	contains(t, got.warnings, "entry 1 is left out", "entry 3 is left out", "not valid base64", "data:", "lacks the body", "stays unanswered", `header "a b"`)
	equal(t, "leak", strings.Contains(got.warnings, "hidden"), false)
	equal(t, "limitation", got.Limitations[0].Code, "missing_body")
	equal(t, "endings", []card.Ending{got.Exchanges[2].Ending, got.Exchanges[3].Ending}, []card.Ending{card.EndFailed, card.EndOpen})
	equal(t, "moment", got.Exchanges[2].Start, card.Moment{MS: 3000, Step: card.NoStep})
}

func TestNotModifiedTakesTheBodyThatThePageSaw(t *testing.T) {
	notModified := func(second int) string {
		return entry(second, "GET", "/api", headerList("If-None-Match", `"v"`), `"status":304,"content":{"size":0}`, "")
	}
	got := mustImport(t, har(page, notModified(4), notModified(1),
		entry(2, "GET", "/api", "", ok("application/json", "[1]"), ""), entry(3, "GET", "/api", "", ok("application/json", "[2]"), ""),
		entry(5, "GET", "/api", "", `"status":200,"content":{"size":3}`, "")), importer.Input{})
	var answers []string
	for _, x := range got.Exchanges[1:] {
		answers = append(answers, fmt.Sprint(x.Response.Status, got.read(x.Response.Body), x.Response.BodyMissing))
	}
	equal(t, "answers", answers, []string{"200[1]false", "200[1]false", "200[2]false", "200[2]false", "200true"})
}

func TestFormsGivenOnlyAsParams(t *testing.T) {
	post := func(mimeType string) string {
		return entry(1, "POST", "/f", `"postData":{"mimeType":"`+mimeType+`","params":[{"name":"a","value":"x y&z"},{"name":"b","value":"s%40t"}]}`, `"status":204`, "")
	}
	got := mustImport(t, har(page, post("application/x-www-form-urlencoded"), post("multipart/form-data; boundary=B")), importer.Input{})
	equal(t, "form", got.read(got.Exchanges[1].Request.Body), "a=x+y%26z&b=s%40t")
	contains(t, got.read(got.Exchanges[2].Request.Body), "--B\r\nContent-Disposition: form-data; name=\"a\"\r\n\r\nx y&z\r\n")
}

func TestKindsAreInferred(t *testing.T) {
	got := mustImport(t, har(page,
		entry(1, "GET", "/a", "", ok("text/javascript", "1"), ""),
		entry(2, "GET", "/b", headerList("Sec-Fetch-Dest", "empty"), ok("text/html", "<p>"), ""),
		entry(3, "GET", "/c.woff2", "", ok("text/plain", "x"), ""),
		entry(4, "OPTIONS", "/d", headerList("Access-Control-Request-Method", "PUT"), `"status":204`, ""),
		entry(5, "GET", "/e", "", ok("text/html", "<p>"), `"_resourceType":"xhr"`),
		entry(6, "GET", "/f", "", ok("application/json", "1234"), "")), importer.Input{})
	var kinds []card.Kind
	for _, x := range got.Exchanges {
		kinds = append(kinds, x.Kind)
	}
	equal(t, "kinds", kinds, strings.Fields("document script fetch font preflight xhr fetch"))
	equal(t, "text that reads as base64", got.read(got.Exchanges[6].Response.Body), "1234")
}

var streams = har(page,
	entry(1, "GET", "/live", "", `"status":101`, `"_webSocketMessages":[
		{"type":"send","time":1714557601.5,"opcode":1,"data":"hi"},{"type":"receive","time":1714557602,"opcode":2,"data":"AAE="}]`),
	entry(2, "GET", "/events", "", `"status":200,"content":{"mimeType":"text/event-stream"}`,
		`"_eventSourceMessages":[{"time":1714557603,"eventName":"tick","data":"1"},{"time":1714557604,"eventName":"message","data":"2"}]`))

func TestStreams(t *testing.T) {
	got := mustImport(t, streams, importer.Input{})
	socket, events := got.Exchanges[1], got.Exchanges[2]
	equal(t, "socket", []any{socket.Request.URL, socket.Ending, got.read(socket.Messages[1].Binary)}, []any{"wss://shop.test/live", "open", "\x00\x01"})
	equal(t, "message", socket.Messages[0], card.Message{At: card.Moment{MS: 1500, Step: card.NoStep}, FromClient: true, Text: "hi"})
	equal(t, "events", got.read(events.Response.Body), "event: tick\ndata: 1\n\ndata: 2\n\n")
	equal(t, "chunk", events.Response.Chunks[1], card.Chunk{At: card.Moment{MS: 4000, Step: card.NoStep}, Size: 9})
}

func TestStartPageAndItsCookies(t *testing.T) {
	file := har(
		entry(0, "GET", "http://old.test/", "", `"status":302,"redirectURL":"https://shop.test/",`+headerList("Set-Cookie", "sid=1; HttpOnly"), ""),
		entry(1, "GET", "/", headerList("Cookie", "sid=1; __Host-a=2", "Accept-Language", "de-DE,de;q=0.9"), ok(htmlType, markup)+","+headerList("Set-Cookie", "new=3; Domain=shop.test"), ""),
		entry(2, "GET", "/later", headerList("Cookie", "sid=1; script=4"), ok("text/plain", "."), ""),
		entry(3, "GET", "https://api.shop.test/", headerList("Cookie", "new=3"), ok("text/plain", "."), ""))
	got := mustImport(t, file, importer.Input{})
	equal(t, "start", []string{got.URL, got.Origin, got.Environment.Locale}, []string{site + "/", site, "de-DE"})
	equal(t, "cookies", got.Initial.Cookies, []card.Cookie{
		{Name: "sid", Value: "1", Domain: "shop.test", Path: "/", HTTPOnly: true},
		{Name: "__Host-a", Value: "2", Domain: "shop.test", Path: "/", Secure: true},
	})
	got = mustImport(t, file, importer.Input{URL: "http://old.test"})
	equal(t, "after redirects", got.Origin+got.warnings, site)
	contains(t, mustImport(t, file, importer.Input{URL: site + "/other"}).warnings, "lacks the start page")
	equal(t, "no page", mustImport(t, har(entry(0, "GET", "/", "", ok("application/json", "{}"), "")), importer.Input{}).Support().Level, card.Blocked)
}

func TestExportImportsBackTheSame(t *testing.T) {
	first := mustImport(t, streams, importer.Input{})
	moment := func(ms float64) card.Moment { return card.Moment{MS: ms, Step: card.NoStep} }
	binary, _ := card.PutBytes(&first.blobs, []byte("\x00\xff"))
	first.Exchanges[1].Messages = append(first.Exchanges[1].Messages, card.Message{At: moment(2500.25), Close: 4001, Text: "bye"})
	first.Exchanges = append(first.Exchanges,
		card.Exchange{Kind: card.KindXHR, Start: moment(5000.5), End: moment(5100), Ending: card.EndComplete, Minted: []string{"17"},
			Request:  card.Request{Method: "PUT", URL: site + "/a?t=17", Body: binary},
			Response: &card.Response{At: moment(5050), Status: 304, Header: http.Header{"Set-Cookie": {"a=1", "b=2"}}}},
		card.Exchange{Kind: card.KindImage, Start: moment(6000), End: moment(6001), Ending: card.EndFailed, Error: "reset",
			Request: card.Request{Method: "GET", URL: site + "/b"}})
	var file strings.Builder
	if err := importer.ExportHAR(&file, first.Card, &first.blobs); err != nil {
		t.Fatal(err)
	}
	second := mustImport(t, file.String(), importer.Input{})
	equal(t, "exchanges", second.Exchanges, first.Exchanges)
	equal(t, "start", second.StartTime, first.StartTime)
}

func FuzzHAR(f *testing.F) {
	for _, seed := range []string{har(page), streams, zipped("a.har", har(page)), har(page,
		entry(1, "POST", "/f", `"cookies":[{"name":"a"}],"postData":{"params":[{"name":"a"}]}`, `"status":302,"redirectURL":"/"`, `"_reprobox":{"chunks":[{"size":1}]}`))} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		var blobs card.MemoryBlobs
		c, _, err := importer.Import(importer.Input{HAR: bytes.NewReader(file)}, &blobs)
		if bad, ok := errors.AsType[*card.Error](err); ok && (bad.Code == importer.CodeHAR || bad.Code == importer.CodeEmpty) {
			return
		}
		if err == nil {
			_, err = card.Write(io.Discard, c, &blobs)
		}
		if err == nil {
			err = importer.ExportHAR(io.Discard, c, &blobs)
		}
		if err != nil {
			t.Fatal(err)
		}
	})
}

func TestABodyThatTheToolCutIsMissing(t *testing.T) {
	const limit = 1 << 20
	long := strings.Repeat("a;", limit/2)
	for _, c := range []struct {
		name, mimeType, members string
		missing                 bool
	}{
		{"text", "text/javascript", `"size":3000000,"text":` + quoted(long), true},
		{"cut inside a character", "text/javascript", `"size":3000000,"text":` + quoted(long[2:]), true},
		{"a lower limit", "text/css", `"size":9000,"text":` + quoted(long[:4096]), true},
		{"binary", "image/png", `"size":3000000,"encoding":"base64","text":"` + b64(long) + `"`, true},
		{"JSON", "application/json", `"size":900,"text":"[1,2,"`, true},
		{"JSON with the size of its start", "application/json", `"size":1048576,"text":` + quoted(long), true},
		{"whole at the limit", "text/javascript", `"size":1048576,"text":` + quoted(long), false},
		{"JSON with a secret removed", "application/json", `"size":900,"text":"{}"`, false},
		{"text with a secret removed", "text/html", `"size":900,"text":"<p>"`, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := mustImport(t, har(page, entry(1, "GET", "/big", "", `"status":200,"content":{"mimeType":"`+c.mimeType+`",`+c.members+`}`, "")), importer.Input{})
			r := got.Exchanges[1].Response
			equal(t, "missing, no body, warned", []bool{r.BodyMissing, r.Body == nil, strings.Contains(got.warnings, "responseBodyLimit")}, []bool{c.missing, c.missing, c.missing})
		})
	}
}

func TestARequestThatAServiceWorkerPassedOnIsImportedOnce(t *testing.T) {
	const via = `,"_fetchedViaServiceWorker":true`
	got := mustImport(t, har(page,
		entry(1, "GET", "/count", "", ok("text/plain", "before the worker"), ""),
		entry(2, "GET", "/count", "", ok("text/plain", "A")+via, `"_resourceType":"xhr"`),
		entry(2, "GET", "/count", "", ok("text/plain", "A")+","+headerList("Set-Cookie", "seen=1"), `"_resourceType":"fetch"`),
		entry(3, "GET", "/count", "", ok("text/plain", "B"), `"_resourceType":"fetch"`),
		entry(3, "GET", "/count", "", `"status":200,"content":{"size":1}`+via, `"_resourceType":"xhr"`),
		entry(4, "GET", "/count", "", ok("text/plain", "from its cache")+via, `"_resourceType":"xhr"`),
		entry(5, "GET", "/count", "", ok("text/plain", "its own"), `"_resourceType":"fetch"`)), importer.Input{})
	var answers []string
	for _, x := range got.Exchanges[1:] {
		answers = append(answers, fmt.Sprint(x.Kind, " ", got.read(x.Response.Body), x.Response.Header["Set-Cookie"]))
	}
	equal(t, "answers", answers, []string{"fetch before the worker[]", "xhr A[seen=1]", "xhr B[]", "xhr from its cache[]", "fetch its own[]"})
}
