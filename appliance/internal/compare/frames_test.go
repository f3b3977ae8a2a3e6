package compare_test

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"io/fs"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/reprobox/reprobox/appliance/internal/compare"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

type album map[string][]byte

func (a album) pictures() compare.Pictures {
	return compare.Pictures{
		Load: func(hash string) ([]byte, error) {
			if a[hash] == nil {
				return nil, fs.ErrNotExist
			}
			return a[hash], nil
		},
		Save: func(hash string, data []byte) error { a[hash] = data; return nil },
	}
}

// frame is a white picture, 40 wide, with grey dots.
func (a album) frame(t *testing.T, height int, dots map[image.Point]uint8) evidence.Frame {
	t.Helper()
	picture := image.NewRGBA(image.Rect(0, 0, 40, height))
	draw.Draw(picture, picture.Rect, image.White, image.Point{}, draw.Src)
	for at, grey := range dots {
		picture.Set(at.X, at.Y, color.Gray{Y: grey})
	}
	var data bytes.Buffer
	if err := png.Encode(&data, picture); err != nil {
		t.Fatal(err)
	}
	hash := fmt.Sprintf("%x", sha256.Sum256(data.Bytes()))
	a[hash] = data.Bytes()
	return evidence.Frame{Name: "end", Step: 3, SHA256: hash}
}

func TestPixels(t *testing.T) {
	store := album{}
	blank, dotted := store.frame(t, 30, nil), store.frame(t, 30, map[image.Point]uint8{{10, 12}: 0, {20, 15}: 254})
	overBlack := evidence.Box{X: 10, Y: 12, Width: 1, Height: 1}
	foreign := blank
	foreign.Renderer = "other"
	for name, c := range map[string]struct {
		after   evidence.Frame
		options evidence.PixelOptions
		result  evidence.Likeness
		reason  string
	}{
		"same":      {after: blank, result: evidence.Same},
		"exact":     {after: dotted, result: evidence.Different, reason: "2 pixels changed, within 11 x 4 at 10, 12"},
		"threshold": {dotted, evidence.PixelOptions{Threshold: 0.01}, evidence.Different, "1 pixel changed, within 1 x 1 at 10, 12"},
		"mask":      {dotted, evidence.PixelOptions{Threshold: 0.01, Masks: []evidence.Mask{{Box: overBlack}}}, evidence.Same, ""},
		"another frame's mask": {
			dotted, evidence.PixelOptions{Masks: []evidence.Mask{{Box: overBlack, Frame: "start"}}}, evidence.Different, "2 pixels changed, within 11 x 4 at 10, 12",
		},
		"taller":   {after: store.frame(t, 32, nil), result: evidence.Different, reason: "the size was 40 x 30, then 40 x 32; 80 pixels changed, within 40 x 2 at 0, 30"},
		"renderer": {after: foreign, result: evidence.NotComparable, reason: "the frames have different renderers (, then other); draw both in one image"},
	} {
		diff, err := compare.Frame(blank, c.after, store.pictures(), c.options)
		equal(t, name, []any{diff.Result, diff.Reason, diff.Diff != "", err}, []any{c.result, c.reason, c.result == evidence.Different, nil})
	}
}

func TestDiffImageMarksWhatCameAndWent(t *testing.T) {
	store := album{}
	diff, err := compare.Frame(store.frame(t, 30, map[image.Point]uint8{{10, 10}: 0}), store.frame(t, 30, map[image.Point]uint8{{12, 10}: 0}),
		store.pictures(), evidence.PixelOptions{})
	equal(t, "error", err, nil)
	picture, err := png.Decode(bytes.NewReader(store[diff.Diff]))
	if err != nil {
		t.Fatal(err)
	}
	for x, want := range map[int]string{5: "f59e0b", 10: "2563eb", 11: "ffffff", 12: "e11d48"} {
		r, g, b, _ := picture.At(x, 10).RGBA()
		equal(t, fmt.Sprint("colour at ", x), fmt.Sprintf("%02x%02x%02x", r>>8, g>>8, b>>8), want)
	}
}

func TestBadOptionsAndPictures(t *testing.T) {
	store := album{"cut": []byte("\x89PNG")}
	blank := store.frame(t, 1, nil)
	for _, options := range []evidence.PixelOptions{{Threshold: -1}, {Threshold: 1}, {Threshold: math.NaN()}, {Masks: []evidence.Mask{{}}}} {
		_, err := compare.Frame(blank, blank, store.pictures(), options)
		_, refused := errors.AsType[*compare.OptionError](err)
		equal(t, fmt.Sprint(options, " refused"), refused, true)
	}
	for hash, want := range map[string]string{"cut": "picture cut is not a whole PNG", "lost": "load picture lost"} {
		_, err := compare.Frame(blank, evidence.Frame{SHA256: hash}, store.pictures(), evidence.PixelOptions{})
		equal(t, fmt.Sprint(err), strings.HasPrefix(fmt.Sprint(err), want), true)
	}
}
