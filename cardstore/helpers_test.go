package cardstore

import (
	"bytes"
	"io"
	"testing"
	"time"

	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

var noon = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func first[A, B any](value A, _ B, err error) A { return must(value, err) }

func open(t testing.TB, config Config) *Store {
	t.Helper()
	s, err := Open(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := s.Close(); err != nil {
			t.Error(err)
		}
	})
	return s
}

// cardFile is a card whose page is its name.
func cardFile(name, lineage, parent string) []byte {
	blobs := &card.MemoryBlobs{}
	c := &card.Card{
		Name: name, Lineage: lineage, Parent: parent, Source: card.SourceCapture, StartTime: noon,
		URL: "http://localhost:5173/", Environment: card.DefaultEnvironment(),
		Exchanges: []card.Exchange{{
			Kind: card.KindDocument, Ending: card.EndComplete, Request: card.Request{Method: "GET", URL: "http://localhost:5173/"},
			Response: &card.Response{Status: 200, Body: must(card.PutBytes(blobs, []byte(name)))},
		}},
	}
	var file bytes.Buffer
	must(card.Write(&file, c, blobs))
	return file.Bytes()
}

func putCard(t testing.TB, s *Store, name, lineage, parent string) Summary {
	return first(s.PutCard(t.Context(), bytes.NewReader(cardFile(name, lineage, parent))))
}

// finish stores a run of c whose one frame is picture.
func finish(t testing.TB, s *Store, c Summary, id string, minute int, picture string) evidence.Run {
	frame := must(card.PutBytes(s.Blobs(t.Context()), []byte(picture)))
	run := evidence.Run{
		ID: id, Card: c.ID, Lineage: c.Lineage, Status: evidence.Passed, CreatedAt: noon.Add(time.Duration(minute) * time.Minute),
		Frames: []evidence.Frame{{Name: "final", SHA256: frame.SHA256}},
	}
	must(0, s.FinishRun(t.Context(), run))
	return run
}

func readAll(r io.ReadCloser, _ int64, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return io.ReadAll(r)
}

func overwrite(t testing.TB, s *Store, key, content string) {
	must(0, s.bucket.put(t.Context(), key, bytes.NewReader([]byte(content)), int64(len(content)), replace))
}

func keysIn(t testing.TB, s *Store, folder string) []string {
	var keys []string
	for _, o := range must(s.bucket.list(t.Context(), folder, "")) {
		keys = append(keys, o.name)
	}
	return keys
}
