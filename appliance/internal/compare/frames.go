package compare

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"image"
	"image/draw"
	"image/png"
	"slices"

	"github.com/reprobox/reprobox/cardstore/evidence"
)

// maxPixels bounds the memory that one picture may take: twice the largest viewport.
const maxPixels = 2 * 7680 * 7680

// OptionError is a threshold or a mask that makes no sense.
type OptionError struct{ Message string }

func (e *OptionError) Error() string { return e.Message }

// CheckOptions returns an [*OptionError] for options that make no sense.
func CheckOptions(options evidence.PixelOptions) error {
	if valid := options.Threshold >= 0 && options.Threshold < 1; !valid {
		return &OptionError{fmt.Sprintf("threshold %v is out of range; give a share of at least 0 and under 1, such as 0.1", options.Threshold)}
	}
	for i, m := range options.Masks {
		if min(m.X, m.Y) < 0 || min(m.Width, m.Height) < 1 || max(m.X, m.Y, m.Width, m.Height) > maxPixels {
			return &OptionError{fmt.Sprintf("mask %d (%d,%d,%d,%d) is no area of a frame; give x and y from 0, and a width and height from 1",
				i+1, m.X, m.Y, m.Width, m.Height)}
		}
	}
	return nil
}

// Frame compares a frame with an earlier one, such as its baseline.
func Frame(before, after evidence.Frame, pictures Pictures, options evidence.PixelOptions) (evidence.FrameDiff, error) {
	diff := evidence.FrameDiff{Name: after.Name, Step: after.Step, Result: evidence.Same, Before: before.SHA256, After: after.SHA256}
	if err := CheckOptions(options); err != nil {
		return diff, err
	}
	if before.Renderer != after.Renderer {
		diff.Result = evidence.NotComparable
		diff.Reason = fmt.Sprintf("the frames have different renderers (%.12s, then %.12s); draw both in one image", before.Renderer, after.Renderer)
		return diff, nil
	}
	if before.SHA256 == after.SHA256 {
		return diff, nil
	}
	earlier, err := pictures.decode(before.SHA256)
	if err != nil {
		return diff, err
	}
	later, err := pictures.decode(after.SHA256)
	if err != nil {
		return diff, err
	}
	if both := earlier.Rect.Union(later.Rect); both.Dx()*both.Dy() > maxPixels {
		diff.Result, diff.Reason = evidence.Different, sizeChange(earlier, later)
		return diff, nil
	}
	marked := markChanges(earlier, later, options.Threshold, masksFor(after.Name, options.Masks))
	diff.Changed, diff.Total = marked.changed, marked.compared
	if marked.changed == 0 {
		return diff, nil
	}
	box := evidence.Box{X: marked.box.Min.X, Y: marked.box.Min.Y, Width: marked.box.Dx(), Height: marked.box.Dy()}
	diff.Result, diff.Box = evidence.Different, &box
	diff.Reason = fmt.Sprintf("%s changed, within %d x %d at %d, %d", plural(diff.Changed, "pixel"), box.Width, box.Height, box.X, box.Y)
	if earlier.Rect != later.Rect {
		diff.Reason = sizeChange(earlier, later) + "; " + diff.Reason
	}
	if pictures.Save != nil {
		diff.Diff, err = pictures.encode(marked.framed())
	}
	return diff, err
}

func frameDiffs(before, after []evidence.Frame, pictures Pictures, options evidence.PixelOptions) ([]evidence.FrameDiff, error) {
	var diffs []evidence.FrameDiff
	for _, pair := range pairUp(before, after, func(f evidence.Frame) string { return f.Name }) {
		for b, a := range pair.inTurn {
			either := cmp.Or(a, b)
			diff := evidence.FrameDiff{Name: either.Name, Step: either.Step, Result: evidence.Different}
			switch {
			case a == nil:
				diff.Before, diff.Reason = b.SHA256, "only the first run took it"
			case b == nil:
				diff.After, diff.Reason = a.SHA256, "only the second run took it"
			default:
				var err error
				if diff, err = Frame(*b, *a, pictures, options); err != nil {
					return nil, fmt.Errorf("frame %q: %w", a.Name, err)
				}
			}
			diffs = append(diffs, diff)
		}
	}
	slices.SortStableFunc(diffs, func(a, b evidence.FrameDiff) int { return cmp.Compare(a.Step, b.Step) })
	return diffs, nil
}

func sizeChange(before, after *image.RGBA) string {
	return fmt.Sprintf("the size was %d x %d, then %d x %d", before.Rect.Dx(), before.Rect.Dy(), after.Rect.Dx(), after.Rect.Dy())
}

func masksFor(frame string, masks []evidence.Mask) []image.Rectangle {
	var areas []image.Rectangle
	for _, m := range masks {
		if m.Frame == "" || m.Frame == frame {
			areas = append(areas, image.Rect(m.X, m.Y, m.X+m.Width, m.Y+m.Height))
		}
	}
	return areas
}

func (p Pictures) decode(hash string) (*image.RGBA, error) {
	data, err := p.Load(hash)
	if err != nil {
		return nil, fmt.Errorf("load picture %.12s: %w", hash, err)
	}
	if size, err := png.DecodeConfig(bytes.NewReader(data)); err == nil && int64(size.Width)*int64(size.Height) > maxPixels {
		return nil, fmt.Errorf("picture %.12s is too large to compare: %d x %d", hash, size.Width, size.Height)
	}
	decoded, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("picture %.12s is not a whole PNG: %w", hash, err)
	}
	if rgba, ok := decoded.(*image.RGBA); ok {
		return rgba, nil
	}
	rgba := image.NewRGBA(decoded.Bounds())
	draw.Draw(rgba, rgba.Rect, decoded, image.Point{}, draw.Src)
	return rgba, nil
}

func (p Pictures) encode(picture image.Image) (string, error) {
	var data bytes.Buffer
	if err := png.Encode(&data, picture); err != nil {
		return "", fmt.Errorf("encode the diff image: %w", err)
	}
	sum := sha256.Sum256(data.Bytes())
	hash := hex.EncodeToString(sum[:])
	if err := p.Save(hash, data.Bytes()); err != nil {
		return "", fmt.Errorf("save the diff image: %w", err)
	}
	return hash, nil
}
