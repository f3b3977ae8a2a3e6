package answer

import (
	"bytes"
	"io"
	"net/http"
	"regexp"

	"github.com/reprobox/reprobox/appliance/internal/match"
	"github.com/reprobox/reprobox/cardstore/card"
)

var textType = regexp.MustCompile(`(?i)^$|^text/|json|xml|javascript|urlencoded|graphql|multipart/`)

// echo puts this run's minted values into the body. The app's code and files
// cannot hold one, unless it was in the very request, as with JSONP.
func (d *draft) echo(r Request, echo *match.Echo) error {
	isFile := !isAlwaysData(r.Kind) && r.Kind != card.KindDocument
	if d.body.size == 0 || isFile && !echo.Own() || d.Status == http.StatusPartialContent || !textType.MatchString(d.Header.Get("Content-Type")) {
		return nil
	}
	d.late = &lateEcho{echo: echo, version: echo.Version(), recorded: &stream{content: d.body}}
	for _, c := range d.chunks {
		d.late.cuts = append(d.late.cuts, c.upTo)
	}
	if !echo.Needed() {
		return nil
	}
	data, err := d.body.read()
	if err != nil {
		return err
	}
	cuts := append([]int64(nil), d.late.cuts...)
	d.body = inMemory(echo.Bytes(data, cuts))
	for i := range d.chunks {
		d.chunks[i].upTo = cuts[i]
	}
	return nil
}

// lateEcho echoes what the page mints while an answer is on its way: an event
// stream or a long poll tells of a write that was sent after it.
type lateEcho struct {
	echo *match.Echo
	// version is the echo's when the answer was planned.
	version  int
	recorded *stream
	cuts     []int64
}

// respell makes the part for a chunk, or for the whole body, echo once more when
// it is sent. Its size is settled, so a value of another length stays as planned.
func (l *lateEcho) respell(part *Part, chunk int) {
	if l == nil || part.Open == nil {
		return
	}
	from, to := int64(0), l.recorded.content.size
	if chunk > 0 {
		from = l.cuts[chunk-1]
	}
	if len(l.cuts) > 0 {
		to = l.cuts[chunk]
	}
	planned, size := part.Open, part.Size
	part.Open = func() (io.ReadCloser, error) {
		if l.echo.Version() == l.version {
			return planned()
		}
		data, err := readPart(l.recorded.open, from, to-from)
		if err != nil {
			return nil, err
		}
		if data = l.echo.Bytes(data, nil); int64(len(data)) != size {
			return planned()
		}
		return io.NopCloser(bytes.NewReader(data)), nil
	}
}
