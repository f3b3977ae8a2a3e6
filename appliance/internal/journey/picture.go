package journey

import (
	"bytes"
	"fmt"
	"html"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"math"
	"strings"

	"golang.org/x/image/font"
	"golang.org/x/image/math/fixed"
	"golang.org/x/image/vector"
)

// SVG draws the machine. The picture holds no script, link or style sheet.
func (m *Machine) SVG() []byte {
	s := m.scene()
	var b bytes.Buffer
	fmt.Fprintf(&b, `<svg xmlns="http://www.w3.org/2000/svg" width="%.0f" height="%.0f" viewBox="0 0 %.0[1]f %.0[2]f" role="img"`+
		` font-family="Go, Helvetica, Arial, 'Liberation Sans', sans-serif" stroke-linejoin="round">`+"\n", s.width, s.height)
	fmt.Fprintf(&b, "<title>%s</title>\n<rect width=\"100%%\" height=\"100%%\" fill=\"%s\"/>\n", html.EscapeString(oneLine(m.Title)), hex(white))
	for _, r := range s.boxes {
		fmt.Fprintf(&b, `<rect x="%.1f" y="%.1f" width="%.1f" height="%.1f" rx="%.0f" fill="%s" stroke="%s"/>`+"\n",
			r.x, r.y, r.width, r.height, r.radius, hex(r.fill), hex(r.border))
	}
	for _, l := range s.lines {
		points := make([]string, len(l.points))
		for i, p := range l.points {
			points[i] = fmt.Sprintf("%.1f,%.1f", p.x, p.y)
		}
		if l.width == 0 {
			fmt.Fprintf(&b, `<polygon points="%s" fill="%s"/>`+"\n", strings.Join(points, " "), hex(l.color))
		} else {
			fmt.Fprintf(&b, `<polyline points="%s" fill="none" stroke="%s" stroke-width="%g"/>`+"\n", strings.Join(points, " "), hex(l.color), l.width)
		}
	}
	for _, l := range s.labels {
		weight := "normal"
		if l.style.bold {
			weight = "bold"
		}
		fmt.Fprintf(&b, `<text x="%.1f" y="%.1f" font-size="%g" font-weight="%s" fill="%s">%s</text>`+"\n",
			l.at.x, l.at.y, l.style.size, weight, hex(l.color), html.EscapeString(l.text))
	}
	b.WriteString("</svg>\n")
	return b.Bytes()
}

func hex(c color.RGBA) string { return fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B) }

// PNG draws the machine at twice its size, or smaller when it is very tall.
// The Go fonts cover Latin, Greek and Cyrillic; other characters show as boxes.
func (m *Machine) PNG() ([]byte, error) {
	const tallest = 7600 // image viewers and models refuse much more
	s := m.scene()
	c := canvas{scale: min(2, tallest/s.height)}
	c.RGBA = image.NewRGBA(image.Rect(0, 0, int(math.Ceil(s.width*c.scale)), int(math.Ceil(s.height*c.scale))))
	draw.Draw(c.RGBA, c.Rect, image.NewUniform(white), image.Point{}, draw.Src)
	for _, r := range s.boxes {
		c.fill(outline(r.x-0.5, r.y-0.5, r.width+1, r.height+1, r.radius+0.5), r.border)
		c.fill(outline(r.x+0.5, r.y+0.5, r.width-1, r.height-1, r.radius-0.5), r.fill)
	}
	for _, l := range s.lines {
		if l.width == 0 {
			c.fill(l.points, l.color)
		} else {
			c.stroke(l)
		}
	}
	scaled := faces{}
	for _, l := range s.labels {
		pen := font.Drawer{
			Dst: c.RGBA, Src: image.NewUniform(l.color), Face: scaled.of(textStyle{l.style.size * c.scale, l.style.bold}),
			Dot: fixed.P(int(math.Round(l.at.x*c.scale)), int(math.Round(l.at.y*c.scale))),
		}
		pen.DrawString(l.text)
	}
	var b bytes.Buffer
	err := png.Encode(&b, c.RGBA)
	return b.Bytes(), err
}

type canvas struct {
	*image.RGBA
	scale  float64
	raster vector.Rasterizer
}

func (c *canvas) fill(points []point, paint color.RGBA) {
	var bounds image.Rectangle
	for _, p := range points {
		x, y := int(p.x*c.scale), int(p.y*c.scale)
		bounds = bounds.Union(image.Rect(x, y, x+1, y+1))
	}
	bounds = bounds.Intersect(c.Rect)
	c.raster.Reset(bounds.Dx(), bounds.Dy())
	for i, p := range points {
		x, y := float32(p.x*c.scale)-float32(bounds.Min.X), float32(p.y*c.scale)-float32(bounds.Min.Y)
		if i == 0 {
			c.raster.MoveTo(x, y)
		} else {
			c.raster.LineTo(x, y)
		}
	}
	c.raster.ClosePath()
	c.raster.Draw(c.RGBA, bounds, image.NewUniform(paint), image.Point{})
}

// stroke fills a rectangle for each stretch, a little longer so that the joints close.
func (c *canvas) stroke(l line) {
	for i, to := range l.points[1:] {
		from := l.points[i]
		d := direction(from, to)
		side, over := point{d.y * l.width / 2, -d.x * l.width / 2}, point{d.x * l.width / 4, d.y * l.width / 4}
		from, to = point{from.x - over.x, from.y - over.y}, point{to.x + over.x, to.y + over.y}
		c.fill([]point{{from.x + side.x, from.y + side.y}, {to.x + side.x, to.y + side.y}, {to.x - side.x, to.y - side.y}, {from.x - side.x, from.y - side.y}}, l.color)
	}
}
