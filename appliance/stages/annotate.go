package stages

import (
	"context"

	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// Annotate hands keep the picture that a stage shows, and then notes the element under the note's box.
func (m *Manager) Annotate(ctx context.Context, id string, note *model.Annotation, keep func(picture []byte) error) error {
	_, err := onStage(ctx, m, id, func(ctx context.Context, s *session) (struct{}, error) {
		view := s.status()
		note.Stage, note.Card, note.Step = view.ID, view.Card, view.Done
		picture, err := s.Shown(ctx)
		if err == nil {
			err = keep(picture)
		}
		if err != nil {
			return struct{}{}, err
		}
		if s.findAnnotated(ctx, note); s.recording != nil {
			s.recording.addNote(note)
		}
		return struct{}{}, nil
	})
	return err
}

// findAnnotated never fails: a note is worth keeping without its element.
func (s *session) findAnnotated(ctx context.Context, note *model.Annotation) {
	found, err := s.ElementInBox(ctx, note.Box)
	if err == nil {
		note.URL = s.scrubbedText(found.URL)
		note.Element, err = scrubbed(s, &model.AnnotatedElement{
			Element: found.Element, CSS: found.Selector, Frame: found.Frame, Tab: found.Tab,
			Role: found.Role, Name: found.Name, Text: found.Text, Box: found.Box,
		})
	}
	if err != nil {
		note.Element, note.NoElement = nil, s.scrubbedText(fault.Explain(err).Message)
	}
}

// AnnotateReplay brings back the page that a frame shows, to ask it what lies under the box.
func (m *Manager) AnnotateReplay(ctx context.Context, note *model.Annotation, run evidence.Run) {
	if o := run.Options; o.Live || o.App != "" || len(o.Routes) > 0 {
		note.NoElement = "the run used an app or a server that the card does not hold, so its page cannot be brought back; annotate a live stage instead"
		return
	}
	req := model.StageRequest{Card: run.Card, Options: run.Options}
	req.Options.Trace, req.Options.Coverage = false, false
	if !run.Options.State {
		req.Step = &note.Step
	}
	s, err := m.openReplay(ctx, req)
	if err != nil {
		note.NoElement = fault.Explain(err).Message
		return
	}
	defer s.close()
	ctx, stop := s.reach.Bounded(ctx, 0)
	defer stop()
	if viewport := s.card.Environment.Viewport; viewport.Width != note.Width || viewport.Height != note.Height {
		note.NoElement = "the frame shows the full page, not the viewport; annotate a step's picture or a live stage instead"
	} else if err := s.play(ctx, req.Step); err != nil {
		note.NoElement = fault.Explain(fault.WithCause(ctx, err)).Message
	} else {
		s.findAnnotated(ctx, note)
	}
}
