package journey

import (
	"image/color"
	"sync"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
)

// A scene is a picture as shapes, so that SVG and PNG show the same.
type scene struct {
	width, height float64
	// boxes are drawn first, then lines, then labels.
	boxes  []box
	lines  []line
	labels []label
}

type point struct{ x, y float64 }

type box struct {
	x, y, width, height, radius float64
	fill, border                color.RGBA
}

// A line is drawn through its points, or filled when its width is 0.
type line struct {
	points []point
	width  float64
	color  color.RGBA
}

// A label begins at a point on its baseline.
type label struct {
	at    point
	text  string
	style textStyle
	color color.RGBA
}

type textStyle struct {
	size float64
	bold bool
}

var (
	stepStyle  = textStyle{size: 13}
	groupStyle = textStyle{size: 12, bold: true}
	pageStyle  = textStyle{size: 14, bold: true}
	titleStyle = textStyle{size: 17, bold: true}

	white     = color.RGBA{0xff, 0xff, 0xff, 0xff}
	ink       = color.RGBA{0x1f, 0x29, 0x37, 0xff}
	faint     = color.RGBA{0x6b, 0x72, 0x80, 0xff}
	rule      = color.RGBA{0xc5, 0xcd, 0xd8, 0xff}
	groupFill = color.RGBA{0xf3, 0xf5, 0xf9, 0xff}
	blue      = color.RGBA{0x1d, 0x4e, 0xd8, 0xff}
	green     = color.RGBA{0x15, 0x80, 0x3d, 0xff}
	red       = color.RGBA{0xc6, 0x28, 0x28, 0xff}
)

// The Go fonts are compiled in and always parse.
var fonts = sync.OnceValue(func() map[bool]*opentype.Font {
	regular, _ := opentype.Parse(goregular.TTF)
	bold, _ := opentype.Parse(gobold.TTF)
	return map[bool]*opentype.Font{false: regular, true: bold}
})

// faces holds one drawing's font faces, which are not safe to share.
type faces map[textStyle]font.Face

func (f faces) of(style textStyle) font.Face {
	if f[style] == nil {
		const pointsPerInch = 72
		f[style], _ = opentype.NewFace(fonts()[style.bold], &opentype.FaceOptions{Size: style.size, DPI: pointsPerInch})
	}
	return f[style]
}

// width leaves a full square for each character that the Go fonts lack, as a viewer's own font will take.
func (f faces) width(text string, style textStyle) (width float64) {
	for _, c := range text {
		if advance, ok := f.of(style).GlyphAdvance(c); ok {
			width += float64(advance) / 64
		} else {
			width += style.size
		}
	}
	return width
}

// fit shortens text to a width.
func (f faces) fit(text string, style textStyle, most float64) string {
	if f.width(text, style) <= most {
		return text
	}
	width := f.width("…", style)
	for i, c := range text {
		if width += f.width(string(c), style); width > most {
			return text[:i] + "…"
		}
	}
	return text
}
