package runs

import (
	"bytes"
	"context"
	"io"

	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/internal/compare"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// Compare tells how two runs differ. Its diff images are blobs that no run
// names, so they last until the store is next collected.
func (a *Archive) Compare(ctx context.Context, req model.CompareRequest) (evidence.Comparison, error) {
	if req.Before == "" || req.After == "" {
		return evidence.Comparison{}, fault.Invalidf(model.CodeBadRequest, `a comparison needs two runs; give their ids as "before" and "after"`)
	}
	before, err := a.Get(ctx, req.Before, 0)
	if err != nil {
		return evidence.Comparison{}, err
	}
	after, err := a.Get(ctx, req.After, 0)
	if err != nil {
		return evidence.Comparison{}, err
	}
	if err := CheckPixels(req.Pixels, before.Frames, after.Frames); err != nil {
		return evidence.Comparison{}, err
	}
	return compare.Runs(before, after, a.Pictures(ctx), req.Pixels)
}

// CheckPixels refuses bad options, and a mask for a frame that was not taken.
func CheckPixels(options evidence.PixelOptions, frames ...[]evidence.Frame) error {
	if err := compare.CheckOptions(options); err != nil {
		return fault.Invalidf(model.CodeBadOptions, "%v", err)
	}
	taken := map[string]bool{"": true}
	for _, list := range frames {
		for _, frame := range list {
			taken[frame.Name] = true
		}
	}
	for i, mask := range options.Masks {
		if !taken[mask.Frame] {
			return fault.Invalidf(model.CodeBadOptions, "mask %d is for the frame %.80q, which was not taken; name a frame of the run, or none", i+1, mask.Frame)
		}
	}
	return nil
}

// Pictures reads and writes the pictures of a comparison.
func (a *Archive) Pictures(ctx context.Context) compare.Pictures {
	return compare.Pictures{
		Load: func(sha256 string) ([]byte, error) {
			content, err := a.Blob(ctx, sha256)
			if err != nil {
				return nil, err
			}
			defer content.Close()
			return io.ReadAll(content)
		},
		Save: func(_ string, png []byte) error {
			_, err := a.store.PutBlob(ctx, bytes.NewReader(png))
			return err
		},
	}
}
