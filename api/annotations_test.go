package api

import (
	"bytes"
	"fmt"
	"image/png"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/appliance"
	"github.com/reprobox/reprobox/appliance/model"
)

func TestAnnotationsKeepWhatWasPointedAt(t *testing.T) {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<!doctype html><body style="margin: 0; height: 900px"><iframe id=pay style="margin: 100px; border: 0; height: 100px; width: 200px"
			srcdoc="<body style='margin: 0'><button style='width: 80px; height: 40px'>Pay</button>"></iframe>`)
	}))
	defer site.Close()
	b := newTestbed(t, appliance.Config{})
	id := b.save(client.CaptureRequest{Scenario: b.scenario(site.URL, `{"action": "capture", "name": "top"}, {"action": "capture", "name": "all", "full_page": true}`)})
	run := b.run(client.Passed, client.RunRequest{Card: id})
	box := client.Box{X: 100, Y: 100, Width: 80, Height: 40}

	waited := make(chan []client.Annotation)
	go func() {
		notes, _ := b.ListAnnotations(b.ctx, client.AnnotationQuery{Card: id, Wait: time.Minute})
		waited <- notes
	}()
	note := must(b.Annotate(b.ctx, client.AnnotationRequest{Run: run.ID, Frame: "top", Box: box, Note: "Too small"}))(t)
	if e := note.Element; e == nil || e.Name != "Pay" || e.Frame != "#pay" || e.Box != box || note.Frame != run.Frames[0].SHA256 {
		t.Errorf("the note is %+v, on %+v", note, e)
	}
	if notes := <-waited; len(notes) != 1 || notes[0].ID != note.ID {
		t.Errorf("the wait ended with %+v", notes)
	}

	long := must(b.Annotate(b.ctx, client.AnnotationRequest{Run: run.ID, Frame: "all", Box: client.Box{X: 390, Y: 800, Width: 50, Height: 20}, Note: "Empty"}))(t)
	if crop := must(png.DecodeConfig(bytes.NewReader(b.read(b.Blob(b.ctx, long.Crop)))))(t); crop.Width != 10 || crop.Height != 20 || long.Element != nil || long.NoElement == "" {
		t.Errorf("a box over the edge of a full page gave %+v, with a crop of %+v", long, crop)
	}

	for _, bad := range []client.AnnotationRequest{
		{Box: box, Note: "no target"},
		{Run: run.ID, Frame: "none", Box: box, Note: "no such frame"},
		{Run: run.ID, Frame: "top", Box: box, Note: " \n"},
		{Run: run.ID, Frame: "top", Box: box, Note: strings.Repeat("long ", 4000)},
		{Run: run.ID, Frame: "top", Note: "no box"},
		{Run: run.ID, Frame: "top", Box: client.Box{X: 400, Width: 5, Height: 5}, Note: "outside"},
	} {
		b.refused(errorOf(b.Annotate(b.ctx, bad)), model.CodeBadAnnotation)
	}

	must(b.ResolveAnnotation(b.ctx, note.ID, "Made it larger"))(t)
	if open := must(b.ListAnnotations(b.ctx, client.AnnotationQuery{Status: client.AnnotationOpen}))(t); len(open) != 1 || open[0].ID != long.ID {
		t.Errorf("the open notes are %+v", open)
	}
	if again := must(b.ResolveAnnotation(b.ctx, note.ID, ""))(t); again.Reply != "Made it larger" {
		t.Errorf("resolving again left %+v", again)
	}
	if err := b.DeleteAnnotation(b.ctx, note.ID); err != nil {
		t.Fatal(err)
	}
	b.refused(errorOf(b.GetAnnotation(b.ctx, note.ID)), model.CodeAnnotationNotFound)
}
