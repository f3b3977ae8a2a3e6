package steps

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"image/png"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/page"
	"github.com/reprobox/reprobox/appliance/internal/stage/tabs"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// settle ends a step one tick after the page has come to rest. A trace takes
// its picture from that tick, so it takes no page time.
func (r *Runner) settle(ctx context.Context, result *evidence.Step) error {
	if !r.Trace {
		return r.Tabs.RestAndDraw(ctx)
	}
	if err := r.Tabs.Rest(ctx); err != nil {
		return err
	}
	picture, err := r.Tabs.Draw(ctx, r.Tabs.Shown(), &browser.Encoding{})
	if err != nil {
		return err
	}
	hash, err := r.keep(picture)
	if err != nil {
		return err
	}
	return r.trace(ctx, result, hash)
}

// trace gives a step its picture and a snapshot of the DOM, if the stage keeps those.
func (r *Runner) trace(ctx context.Context, result *evidence.Step, picture string) error {
	if !r.Trace {
		return nil
	}
	result.Picture = picture
	doc, err := r.subject.document(ctx)
	var snapshot string
	if err == nil {
		snapshot, err = page.Snapshot(ctx, doc)
	}
	if err != nil && !errors.Is(err, browser.ErrGone) {
		return err
	}
	result.Snapshot, err = r.keep([]byte(snapshot))
	return err
}

// keep stores evidence and returns its hash, which is empty for no bytes.
func (r *Runner) keep(data []byte) (string, error) {
	blob, err := card.PutBytes(r.Blobs, data)
	if blob == nil {
		return "", err
	}
	return blob.SHA256, nil
}

func (r *Runner) takeFrame(ctx context.Context, n int, step card.Step, tab *browser.Tab) error {
	picture, err := r.Tabs.Picture(ctx, tab, tabs.PictureOptions{FullPage: step.FullPage})
	if err != nil {
		return err
	}
	size, err := png.DecodeConfig(bytes.NewReader(picture))
	if err != nil {
		return fmt.Errorf("reading the browser's picture: %w", err)
	}
	hash, err := r.keep(picture)
	if err != nil {
		return err
	}
	r.Frames = append(r.Frames, evidence.Frame{
		Name: cmp.Or(step.Name, fmt.Sprint("step-", n)), SHA256: hash, Step: n, Width: size.Width, Height: size.Height,
		Renderer: r.Renderer,
	})
	return nil
}
