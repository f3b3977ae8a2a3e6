package annotations

import (
	"bytes"
	"context"
	"image"
	"image/draw"
	"image/png"
	"io"
	"strings"
	"time"

	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/internal/ids"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

const maxNoteBytes = 16 << 10

// Add keeps a note with the picture that it was drawn on, a crop, and the element under its box.
func (b *Board) Add(ctx context.Context, req model.AnnotationRequest) (model.Annotation, error) {
	note := model.Annotation{ID: ids.New(), Status: model.AnnotationOpen, Note: req.Note, Box: req.Box, CreatedAt: time.Now().UTC()}
	var err error
	switch {
	case (req.Stage == "") == (req.Run == ""):
		err = fault.Invalidf(model.CodeBadAnnotation, `an annotation takes either "stage", or "run" and "frame"`)
	case strings.TrimSpace(req.Note) == "" || len(req.Note) > maxNoteBytes:
		err = fault.Invalidf(model.CodeBadAnnotation, "the note is blank or longer than %d bytes; say briefly what is wrong", maxNoteBytes)
	case req.Box.Width < 1 || req.Box.Height < 1:
		err = fault.Invalidf(model.CodeBadAnnotation, "the box is empty; give it a width and a height of 1 or more")
	case req.Stage != "":
		err = b.stages.Annotate(ctx, req.Stage, &note, func(picture []byte) error { return b.keepFrameAndCrop(ctx, &note, picture) })
	default:
		err = b.annotateRun(ctx, &note, req)
	}
	if err != nil {
		return model.Annotation{}, err
	}
	return note, b.records().Put(ctx, note.ID, note)
}

func (b *Board) annotateRun(ctx context.Context, note *model.Annotation, req model.AnnotationRequest) error {
	run, err := b.runs.Get(ctx, req.Run, 0)
	if err != nil {
		return err
	}
	hash, step, found := pictureOfRun(run, req.Frame, req.Step)
	if !found {
		return fault.Invalidf(model.CodeBadAnnotation, "the run has no frame %.80q; give the name or the hash of one of its frames, or the hash of a step's picture", req.Frame)
	}
	note.Run, note.Card, note.Step = run.ID, run.Card, step
	content, err := b.runs.Blob(ctx, hash)
	if err != nil {
		return err
	}
	defer content.Close()
	picture, err := io.ReadAll(content)
	if err == nil {
		err = b.keepFrameAndCrop(ctx, note, picture)
	}
	if err == nil {
		b.stages.AnnotateReplay(ctx, note, run)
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

// keepFrameAndCrop stores the frame and its crop, and cuts the note's box to the frame.
func (b *Board) keepFrameAndCrop(ctx context.Context, note *model.Annotation, picture []byte) error {
	frame, err := png.Decode(bytes.NewReader(picture))
	if err != nil {
		return err
	}
	box, size := note.Box, frame.Bounds().Size()
	area := image.Rectangle{image.Pt(box.X, box.Y), image.Pt(box.X+box.Width, box.Y+box.Height)}.Intersect(frame.Bounds())
	if area.Empty() {
		return fault.Invalidf(model.CodeBadAnnotation, "the box lies outside the picture, which is %d x %d", size.X, size.Y)
	}
	note.Width, note.Height = size.X, size.Y
	note.Box = evidence.Box{X: area.Min.X, Y: area.Min.Y, Width: area.Dx(), Height: area.Dy()}
	crop := image.NewRGBA(image.Rectangle{Max: area.Size()})
	draw.Draw(crop, crop.Bounds(), frame, area.Min, draw.Src)
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, crop); err != nil {
		return err
	}
	whole, err := b.store.PutBlob(ctx, bytes.NewReader(picture))
	if err != nil {
		return err
	}
	part, err := b.store.PutBlob(ctx, &encoded)
	note.Frame, note.Crop = whole.SHA256, part.SHA256
	return err
}
