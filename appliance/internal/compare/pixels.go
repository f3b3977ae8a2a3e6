package compare

import (
	"image"
	"image/color"
	"slices"
)

// A diff image is the later frame in pale greys, with marks in these colours.
const (
	greys = 32
	// darker and lighter tell what arrived from what left, where text has changed.
	darker, lighter, hatch, border = greys, greys + 1, greys + 2, greys + 3

	borderGap, borderWidth, hatchPeriod = 4, 2, 8
)

func diffPalette() color.Palette {
	var palette color.Palette
	for level := range uint8(greys) {
		palette = append(palette, color.Gray{Y: 255 - 3*(greys-1-level)})
	}
	return append(palette,
		color.RGBA{R: 0xe1, G: 0x1d, B: 0x48, A: 0xff},
		color.RGBA{R: 0x25, G: 0x63, B: 0xeb, A: 0xff},
		color.RGBA{R: 0x0d, G: 0x94, B: 0x88, A: 0xff},
		color.RGBA{R: 0xf5, G: 0x9e, B: 0x0b, A: 0xff},
	)
}

// marks is a diff image and what it shows.
type marks struct {
	picture           *image.Paletted
	box               image.Rectangle
	changed, compared int
}

// markChanges compares two pictures from their top left corners. A pixel that
// only one of them has is changed.
func markChanges(before, after *image.RGBA, threshold float64, masks []image.Rectangle) marks {
	area := before.Rect.Union(after.Rect)
	m := marks{picture: image.NewPaletted(area, diffPalette())}
	tolerance := uint8(threshold * 255)
	for y := range area.Dy() {
		for x := range area.Dx() {
			at := image.Pt(x, y)
			b, a := before.RGBAAt(x, y), after.RGBAAt(x, y)
			shade := brightness(a) / (256 / greys)
			if slices.ContainsFunc(masks, at.In) {
				if (x+y)%hatchPeriod == 0 {
					shade = hatch
				}
				m.picture.SetColorIndex(x, y, shade)
				continue
			}
			m.compared++
			if distance(b, a) > tolerance || at.In(before.Rect) != at.In(after.Rect) {
				m.changed++
				m.box = m.box.Union(image.Rect(x, y, x+1, y+1))
				if shade = darker; brightness(a) > brightness(b) {
					shade = lighter
				}
			}
			m.picture.SetColorIndex(x, y, shade)
		}
	}
	return m
}

// framed draws a border around the changes, so that a single pixel can be found.
func (m marks) framed() image.Image {
	inner := m.box.Inset(-borderGap)
	outer := inner.Inset(-borderWidth)
	for y := outer.Min.Y; y < outer.Max.Y; y++ {
		for x := outer.Min.X; x < outer.Max.X; x++ {
			if !image.Pt(x, y).In(inner) {
				m.picture.SetColorIndex(x, y, border)
			}
		}
	}
	return m.picture
}

func distance(a, b color.RGBA) uint8 {
	gap := func(x, y uint8) uint8 { return max(x, y) - min(x, y) }
	return max(gap(a.R, b.R), gap(a.G, b.G), gap(a.B, b.B), gap(a.A, b.A))
}

// brightness is that of the colour on white.
func brightness(c color.RGBA) uint8 {
	return c.R/4 + c.G/2 + c.B/4 + (255 - c.A)
}
