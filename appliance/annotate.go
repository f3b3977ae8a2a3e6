package appliance

import (
	"bytes"
	"context"
	"image"
	"image/draw"
	"image/png"
	"io"
	"strings"
	"time"

	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

const maxNoteBytes = 16 << 10

// Annotate keeps a note with the picture that it was drawn on, a crop, and the element under its box.
func (a *Appliance) Annotate(ctx context.Context, req model.AnnotationRequest) (model.Annotation, error) {
	note := model.Annotation{ID: newID(), Status: model.AnnotationOpen, Note: req.Note, Box: req.Box, CreatedAt: time.Now().UTC()}
	var err error
	switch {
	case (req.Stage == "") == (req.Run == ""):
		err = invalid(model.CodeBadAnnotation, `an annotation takes either "stage", or "run" and "frame"`)
	case strings.TrimSpace(req.Note) == "" || len(req.Note) > maxNoteBytes:
		err = invalid(model.CodeBadAnnotation, "the note is blank or longer than %d bytes; say briefly what is wrong", maxNoteBytes)
	case req.Box.Width < 1 || req.Box.Height < 1:
		err = invalid(model.CodeBadAnnotation, "the box is empty; give it a width and a height of 1 or more")
	case req.Stage != "":
		err = a.annotateStage(ctx, &note, req.Stage)
	default:
		err = a.annotateRun(ctx, &note, req)
	}
	if err != nil {
		return model.Annotation{}, err
	}
	return note, a.annotations().Put(ctx, note.ID, note)
}

func (a *Appliance) annotateStage(ctx context.Context, note *model.Annotation, id string) error {
	_, err := onStage(ctx, a, id, func(ctx context.Context, s *liveStage) (struct{}, error) {
		view := s.status()
		note.Stage, note.Card, note.Step = view.ID, view.Card, view.Done
		picture, err := s.Shown(ctx)
		if err == nil {
			err = a.keepFrameAndCrop(ctx, note, picture)
		}
		if err == nil {
			s.findAnnotated(ctx, note)
		}
		return struct{}{}, err
	})
	return err
}

// findAnnotated never fails: a note is worth keeping without its element.
func (s *liveStage) findAnnotated(ctx context.Context, note *model.Annotation) {
	found, err := s.ElementInBox(ctx, note.Box)
	if err == nil {
		note.URL = s.scrubbedText(found.URL)
		note.Element, err = scrubbed(s, &model.AnnotatedElement{
			Element: found.Element, CSS: found.Selector, Frame: found.Frame, Tab: found.Tab,
			Role: found.Role, Name: found.Name, Text: found.Text, Box: found.Box,
		})
	}
	if err != nil {
		note.Element, note.NoElement = nil, s.scrubbedText(Explain(err).Message)
	}
}

func (a *Appliance) annotateRun(ctx context.Context, note *model.Annotation, req model.AnnotationRequest) error {
	run, err := a.Run(ctx, req.Run, 0)
	if err != nil {
		return err
	}
	hash, step, found := pictureOfRun(run, req.Frame, req.Step)
	if !found {
		return invalid(model.CodeBadAnnotation, "the run has no frame %.80q; give the name or the hash of one of its frames, or the hash of a step's picture", req.Frame)
	}
	note.Run, note.Card, note.Step = run.ID, run.Card, step
	content, err := a.Blob(ctx, hash)
	if err != nil {
		return err
	}
	defer content.Close()
	picture, err := io.ReadAll(content)
	if err == nil {
		err = a.keepFrameAndCrop(ctx, note, picture)
	}
	if err == nil {
		a.replayForElement(ctx, note, run)
	}
	return err
}

func pictureOfRun(run evidence.Run, name string, step *int) (hash string, at int, found bool) {
	for _, frame := range run.Frames {
		if (frame.Name == name || frame.SHA256 == name) && (step == nil || *step == frame.Step) {
			return frame.SHA256, frame.Step, true
		}
	}
	for i, played := range run.Steps {
		if name != "" && played.Picture == name && (step == nil || *step == i+1) {
			return name, i + 1, true
		}
	}
	return "", 0, false
}

// replayForElement brings back the page that a frame shows, to ask it what lies under the box.
func (a *Appliance) replayForElement(ctx context.Context, note *model.Annotation, run evidence.Run) {
	if o := run.Options; o.Live || o.App != "" || len(o.Routes) > 0 {
		note.NoElement = "the run used an app or a server that the card does not hold, so its page cannot be brought back; annotate a live stage instead"
		return
	}
	req := model.StageRequest{Card: run.Card, Options: run.Options}
	req.Options.Trace, req.Options.Coverage = false, false
	if !run.Options.State {
		req.Step = &note.Step
	}
	s, err := a.openReplay(ctx, req)
	if err != nil {
		note.NoElement = Explain(err).Message
		return
	}
	defer s.close()
	ctx, stop := a.bounded(ctx, s.reach, 0)
	defer stop()
	if viewport := s.card.Environment.Viewport; viewport.Width != note.Width || viewport.Height != note.Height {
		note.NoElement = "the frame shows the full page, not the viewport; annotate a step's picture or a live stage instead"
	} else if err := s.play(ctx, req.Step); err != nil {
		note.NoElement = Explain(withCause(ctx, err)).Message
	} else {
		s.findAnnotated(ctx, note)
	}
}

// keepFrameAndCrop stores the frame and its crop, and cuts the note's box to the frame.
func (a *Appliance) keepFrameAndCrop(ctx context.Context, note *model.Annotation, picture []byte) error {
	frame, err := png.Decode(bytes.NewReader(picture))
	if err != nil {
		return err
	}
	box, size := note.Box, frame.Bounds().Size()
	area := image.Rectangle{image.Pt(box.X, box.Y), image.Pt(box.X+box.Width, box.Y+box.Height)}.Intersect(frame.Bounds())
	if area.Empty() {
		return invalid(model.CodeBadAnnotation, "the box lies outside the picture, which is %d x %d", size.X, size.Y)
	}
	note.Width, note.Height = size.X, size.Y
	note.Box = evidence.Box{X: area.Min.X, Y: area.Min.Y, Width: area.Dx(), Height: area.Dy()}
	crop := image.NewRGBA(image.Rectangle{Max: area.Size()})
	draw.Draw(crop, crop.Bounds(), frame, area.Min, draw.Src)
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, crop); err != nil {
		return err
	}
	whole, err := a.store.PutBlob(ctx, bytes.NewReader(picture))
	if err != nil {
		return err
	}
	part, err := a.store.PutBlob(ctx, &encoded)
	note.Frame, note.Crop = whole.SHA256, part.SHA256
	return err
}
