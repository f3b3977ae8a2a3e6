package card_test

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/reprobox/reprobox/cardstore/card"
)

const page = "<!doctype html><title>Shop</title><p id=total>NaN</p>"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func sample() (*card.Card, *card.MemoryBlobs) {
	blobs := &card.MemoryBlobs{}
	put := func(text string) *card.Blob { return must(card.PutBytes(blobs, []byte(text))) }
	noise := make([]byte, 2048)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	exchange := func(kind card.Kind, path, contentType string, body *card.Blob) card.Exchange {
		return card.Exchange{
			Kind: kind, Ending: card.EndComplete, End: card.Moment{MS: 9},
			Request:  card.Request{Method: "GET", URL: "https://shop.example" + path},
			Response: &card.Response{Status: 200, Header: http.Header{"Content-Type": {contentType}}, Body: body},
		}
	}
	socket := card.Exchange{
		Kind: card.KindWebSocket, Ending: card.EndOpen, Request: card.Request{Method: "GET", URL: "wss://shop.example/live"},
		Response: &card.Response{Status: 101}, Messages: []card.Message{{Text: "hi", FromClient: true}, {Binary: put("\x00\x01")}},
	}
	return &card.Card{
		Format: 1, Lineage: "checkout-1", Name: "checkout", Source: card.SourceCapture, Bug: card.Bug{Observed: "NaN", Expected: "$42.00"},
		URL: "https://shop.example/", Origin: "https://shop.example", Environment: card.DefaultEnvironment(),
		StartTime: time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC), Seed: "00112233445566778899aabbccddeeff",
		Journey: []card.Step{{Action: card.Expect, Name: "total", Element: card.Element{Selector: "#total"}, Text: new("$42.00")}},
		Files:   map[string]card.Blob{"note.txt": *put("note")},
		Exchanges: []card.Exchange{
			exchange(card.KindDocument, "/", "text/html", put(page)),
			exchange(card.KindScript, "/app.js", "text/javascript", put(strings.Repeat("void 0;\n", 500))),
			exchange(card.KindFetch, "/api/noise", "application/octet-stream", put(string(noise))),
			socket,
		},
		Final: &card.State{URL: "https://shop.example/#cart", HistoryState: json.RawMessage(`{"a":"<b>"}`)},
	}, blobs
}

func sampleFile() []byte {
	var file bytes.Buffer
	c, blobs := sample()
	must(card.Write(&file, c, blobs))
	return file.Bytes()
}

func read(file []byte) (*card.File, error) { return card.Read(bytes.NewReader(file), int64(len(file))) }

// rezip packs the sample again after edit has changed its entries, then lets extra add more.
func rezip(edit func(entries map[string]string), extra func(*zip.Writer)) []byte {
	file := sampleFile()
	entries := map[string]string{}
	for _, entry := range must(zip.NewReader(bytes.NewReader(file), int64(len(file)))).File {
		entries[entry.Name] = string(must(io.ReadAll(must(entry.Open()))))
	}
	if edit != nil {
		edit(entries)
	}
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		must(io.WriteString(must(w.CreateHeader(&zip.FileHeader{Name: name})), entries[name]))
	}
	if extra != nil {
		extra(w)
	}
	must(0, w.Close())
	return out.Bytes()
}

func withManifest(old, replacement string) []byte {
	return rezip(func(e map[string]string) { e["card.json"] = strings.Replace(e["card.json"], old, replacement, 1) }, nil)
}

func withEntry(header zip.FileHeader) []byte {
	return rezip(nil, func(w *zip.Writer) { must(w.CreateRaw(&header)) })
}

func TestWriteThenReadGivesTheSameCardAndBytes(t *testing.T) {
	file := sampleFile()
	f := must(read(file))
	if want, _ := sample(); !reflect.DeepEqual(f.Card, want) {
		t.Errorf("read %+v\nwant %+v", f.Card, want)
	}
	f.Card.StartTime = f.Card.StartTime.In(time.FixedZone("", 3600))
	var again bytes.Buffer
	id := must(card.Write(&again, f.Card, f))
	if !bytes.Equal(again.Bytes(), file) || id != fmt.Sprintf("%x", sha256.Sum256(file)) {
		t.Error("writing the card again gave other bytes or another id")
	}
}

func TestOnlyWhatCompressesIsDeflated(t *testing.T) {
	file := sampleFile()
	methods := map[uint64]uint16{}
	for _, entry := range must(zip.NewReader(bytes.NewReader(file), int64(len(file)))).File {
		methods[entry.UncompressedSize64] = entry.Method
	}
	if methods[4000] != zip.Deflate || methods[2048] != zip.Store {
		t.Errorf("methods by size: %v", methods)
	}
}

func TestFormat1FixtureOpens(t *testing.T) {
	f := must(card.Open("testdata/format1.card"))
	defer f.Close()
	if want, _ := sample(); !reflect.DeepEqual(f.Card, want) {
		t.Errorf("read %+v\nwant %+v", f.Card, want)
	}
	if body := must(card.ReadBlob(f, f.Card.Exchanges[0].Response.Body)); string(body) != page {
		t.Errorf("the page is %q", body)
	}
}

func TestACardZippedByAnotherToolOpens(t *testing.T) {
	if _, err := read(rezip(func(e map[string]string) { e["blobs/"], e["__MACOSX/._card.json"] = "", "x" }, nil)); err != nil {
		t.Error(err)
	}
}

func TestBadFilesAreNamed(t *testing.T) {
	body := fmt.Sprintf("blobs/%x", sha256.Sum256([]byte(page)))
	link := zip.FileHeader{Name: "link"}
	link.SetMode(fs.ModeSymlink)
	for name, c := range map[string]struct {
		file []byte
		code card.Code
		says string
	}{
		"empty":         {nil, card.CodeCut, "empty"},
		"cut":           {sampleFile()[:900], card.CodeCut, "byte 900"},
		"har":           {[]byte(`{"log": {}}`), card.CodeForeign, "reprobox import"},
		"lfs":           {[]byte("version https://git-lfs.example/spec/v1"), card.CodeForeign, "git lfs pull"},
		"other zip":     {rezip(func(e map[string]string) { delete(e, "card.json") }, nil), card.CodeForeign, "no card.json"},
		"newer":         {withManifest(`"format":1`, `"format":3`), card.CodeNewer, "upgrade"},
		"no format":     {withManifest(`"format":1`, `"format":0`), card.CodeInvalid, "format"},
		"newer shape":   {withManifest(`"format":1`, `"start_time":[],"format":7`), card.CodeNewer, "format 7"},
		"changed body":  {rezip(func(e map[string]string) { e[body] = strings.ToUpper(page) }, nil), card.CodeTampered, body + ": wrong hash"},
		"longer body":   {rezip(func(e map[string]string) { e[body] += "!" }, nil), card.CodeTampered, body},
		"missing body":  {rezip(func(e map[string]string) { delete(e, body) }, nil), card.CodeTampered, body},
		"flipped bit":   {bytes.Replace(rezip(nil, nil), []byte("checkout-1"), []byte("checkout-3"), 1), card.CodeTampered, "card.json"},
		"climbing path": {withEntry(zip.FileHeader{Name: "blobs/../../x"}), card.CodeUnsafe, "climbs"},
		"absolute path": {withEntry(zip.FileHeader{Name: "/x"}), card.CodeUnsafe, "climbs"},
		"windows path":  {withEntry(zip.FileHeader{Name: `..\x`}), card.CodeUnsafe, "climbs"},
		"link":          {withEntry(link), card.CodeUnsafe, "link"},
		"twice":         {withEntry(zip.FileHeader{Name: "card.json"}), card.CodeUnsafe, "two entries"},
		"overlap":       {withEntry(zip.FileHeader{Name: "x", CompressedSize64: 8000}), card.CodeUnsafe, "overlap"},
		"file URL":      {withManifest(`"url":"https://shop.example/"`, `"url":"file:///tmp/x"`), card.CodeInvalid, "card.json: url: only http"},
		"file route":    {withManifest(`https://shop.example/#cart`, `file:///tmp/x`), card.CodeInvalid, "final_state.url"},
		"lineage":       {withManifest(`checkout-1`, `../x`), card.CodeInvalid, "lineage"},
		"action":        {withManifest(`"expect"`, `"expct"`), card.CodeInvalid, "journey[0].action"},
		"wrong type":    {withManifest(`"status":200`, `"status":"ok"`), card.CodeInvalid, "status"},
		"chunks":        {withManifest(`"status":200`, `"status":200,"chunks":[{"size":3}]`), card.CodeInvalid, "exchanges[0].response.chunks"},
		"remap":         {withManifest(`"format":1`, `"format":1,"remaps":[{"pattern":"/","exchange":4}]`), card.CodeInvalid, "remaps[0]"},
	} {
		_, err := read(c.file)
		var fault *card.Error
		if !errors.As(err, &fault) || fault.Code != c.code || fault.Fix == "" || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%s: got %#v, want %s with %q", name, err, c.code, c.says)
		}
	}
}

func TestLimitsAreNamed(t *testing.T) {
	skipWhenShort(t)
	field := func(text string) []byte { return withManifest(`"format":1`, `"format":1,`+text) }
	for limit, file := range map[card.Limit][]byte{
		card.LimitUnpackedSize: withEntry(zip.FileHeader{Name: "bomb", Method: zip.Deflate, UncompressedSize64: 1 << 30}),
		card.LimitNesting:      field(`"x":` + strings.Repeat("[", card.MaxNesting)),
		card.LimitValues:       field(`"x":[` + strings.Repeat("0,", card.MaxValues) + "0]"),
		card.LimitSteps:        withManifest(`"journey":[`, `"journey":[`+strings.Repeat("{},", card.MaxSteps)),
		card.LimitExchanges:    withManifest(`"exchanges":[`, `"exchanges":[`+strings.Repeat("{},", card.MaxExchanges)),
		card.LimitEntries: rezip(nil, func(w *zip.Writer) {
			for i := range card.MaxEntries {
				must(w.CreateRaw(&zip.FileHeader{Name: fmt.Sprint(i)}))
			}
		}),
	} {
		_, err := read(file)
		var past *card.LimitError
		if !errors.As(err, &past) || past.Limit != limit || !strings.Contains(err.Error(), string(limit)) {
			t.Errorf("%s: got %v", limit, err)
		}
	}
	var past *card.LimitError
	if _, err := card.Read(bytes.NewReader(nil), card.MaxFileSize+1); !errors.As(err, &past) || past.Limit != card.LimitFileSize {
		t.Errorf("size: got %v", err)
	}
}

func TestALongCaptureFits(t *testing.T) {
	skipWhenShort(t)
	c, blobs := sample()
	c.Journey = slices.Repeat(c.Journey, 1000)
	c.Exchanges = slices.Repeat(c.Exchanges, 5000)
	var file bytes.Buffer
	must(card.Write(&file, c, blobs))
	if got := must(read(file.Bytes())).Card; len(got.Journey) != 1000 || len(got.Exchanges) != 20000 {
		t.Errorf("%d steps and %d exchanges came back", len(got.Journey), len(got.Exchanges))
	}
}

func TestALazyReaderNeverYieldsAWholeWrongBody(t *testing.T) {
	file := rezip(func(e map[string]string) {
		e[fmt.Sprintf("blobs/%x", sha256.Sum256([]byte(page)))] = strings.ToUpper(page)
	}, nil)
	f := must(card.ReadLazily(bytes.NewReader(file), int64(len(file))))
	if _, err := io.ReadFull(must(f.Open(*f.Card.Exchanges[0].Response.Body)), make([]byte, len(page))); err == nil {
		t.Error("the changed body was read without an error")
	}
}

type brokenDisk struct{}

func (brokenDisk) ReadAt([]byte, int64) (int, error) { return 0, os.ErrPermission }

func TestAReadFailureIsNotBlamedOnTheCard(t *testing.T) {
	if _, err := card.Read(brokenDisk{}, 4096); !errors.Is(err, os.ErrPermission) {
		t.Errorf("got %v", err)
	}
}

func TestTempBlobsKeepWholeContentAndLeaveNoFileToFind(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	blobs := must(card.NewTempBlobs())
	defer blobs.Close()
	large := strings.Repeat("0123456789", 300_000)
	for _, half := range []string{"half", large} {
		if _, err := blobs.Put(io.MultiReader(strings.NewReader(half), iotest.ErrReader(io.ErrClosedPipe))); !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("a failed read gave %v", err)
		}
	}
	kept := map[*card.Blob]string{}
	for _, text := range []string{page, large, large[:1<<20], page, "last"} {
		kept[must(card.PutBytes(blobs, []byte(text)))] = text
	}
	for b, text := range kept {
		if got := must(card.ReadBlob(card.Layered{Top: &card.MemoryBlobs{}, Base: blobs}, b)); string(got) != text || b.Size != int64(len(text)) {
			t.Errorf("read %.40q, want %.40q", got, text)
		}
	}
	if files := must(os.ReadDir(temp)); len(files) > 0 {
		t.Errorf("a kill would leave %v", files)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(sampleFile())
	f.Add(rezip(nil, nil))
	f.Fuzz(checkRead)
}

// FuzzManifest reaches what FuzzRead seldom does, because of the zip's checksums.
func FuzzManifest(f *testing.F) {
	rezip(func(e map[string]string) { f.Add(e["card.json"]) }, nil)
	f.Fuzz(func(t *testing.T, manifest string) {
		checkRead(t, rezip(func(e map[string]string) { e["card.json"] = manifest }, nil))
	})
}

func checkRead(t *testing.T, file []byte) {
	f, err := read(file)
	if err != nil {
		if !errors.As(err, new(*card.Error)) && !errors.As(err, new(*card.LimitError)) {
			t.Fatalf("untyped error: %v", err)
		}
		return
	}
	f.Card.Support()
	f.Card.HasPositiveCheck()
	var again bytes.Buffer
	if _, err := card.Write(&again, f.Card, f); err != nil {
		t.Fatalf("a card that was read cannot be written: %v", err)
	}
}

func TestACardKeepsItsFormat(t *testing.T) {
	for given, want := range map[int]int{0: card.Format, card.FirstFormat: card.FirstFormat, card.Format: card.Format} {
		parent := must(read(sampleFile()))
		parent.Card.Format = given
		var file bytes.Buffer
		must(card.Write(&file, parent.Card, parent))
		if got := must(read(file.Bytes())).Card.Format; got != want {
			t.Errorf("a card of format %d was written as %d, want %d", given, got, want)
		}
	}
}
