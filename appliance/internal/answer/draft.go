package answer

import (
	"bytes"
	"io"
	"net/http"
	"strconv"

	"github.com/reprobox/reprobox/cardstore/card"
)

// draft is an answer that overlays may still change. Its Parts are not yet cut.
type draft struct {
	Answer
	body content
	// head is when the status is due, and end when the ending is.
	head, end Timing
	chunks    []chunk
	ending    card.Ending
	// late is nil for a body that cannot hold a minted value.
	late *lateEcho
}

// chunk is a part of a streamed body, which reaches up to an offset.
type chunk struct {
	Timing
	upTo int64
}

// content is a body: bytes in memory, or a stretch of a blob that is read only when it is sent.
type content struct {
	data         []byte
	blobs        card.Blobs
	blob         *card.Blob
	offset, size int64
}

func inMemory(data []byte) content { return content{data: data, size: int64(len(data))} }

func stored(blobs card.Blobs, blob *card.Blob) content {
	if blob == nil {
		return content{}
	}
	return content{blobs: blobs, blob: blob, size: blob.Size}
}

type limited struct {
	io.Reader
	io.Closer
}

func (c content) open(from, size int64) (io.ReadCloser, error) {
	from += c.offset
	if c.blob == nil {
		return io.NopCloser(bytes.NewReader(c.data[from : from+size])), nil
	}
	r, err := c.blobs.Open(*c.blob)
	if err != nil {
		return nil, err
	}
	if seeker, ok := r.(io.Seeker); ok {
		_, err = seeker.Seek(from, io.SeekStart)
	} else {
		_, err = io.CopyN(io.Discard, r, from)
	}
	if err != nil {
		_ = r.Close()
		return nil, err
	}
	return limited{io.LimitReader(r, size), r}, nil
}

func (c content) read() ([]byte, error) {
	if c.blob == nil {
		return c.data[c.offset : c.offset+c.size], nil
	}
	return readPart(c.open, 0, c.size)
}

func readPart(open func(from, size int64) (io.ReadCloser, error), from, size int64) ([]byte, error) {
	r, err := open(from, size)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	data := make([]byte, size)
	_, err = io.ReadFull(r, data)
	return data, err
}

// replaceBody makes data the whole body, due when the old one ended.
func (d *draft) replaceBody(data []byte) {
	d.body, d.chunks, d.ending, d.late = inMemory(data), nil, card.EndComplete, nil
}

func hasBody(method string, status int) bool {
	return method != http.MethodHead && status >= http.StatusOK && status != http.StatusNoContent && status != http.StatusNotModified
}

// plan cuts a draft into parts and gives it the headers that are true of them.
func (s *Source) plan(r Request, d *draft) *Answer {
	a := &d.Answer
	if a.Status == 0 {
		if d.ending == card.EndFailed {
			a.Parts = []Part{{Timing: d.end, Ending: card.EndFailed}}
		}
		return a
	}
	s.cleanHeader(r, a.Header)
	if a.Socket != nil {
		a.Parts = []Part{{Timing: d.head, Ending: card.EndOpen}}
		return a
	}
	if !hasBody(r.Method, a.Status) {
		d.body, d.chunks = content{}, nil
	}
	setLength(r, d)
	a.Parts, a.Encoded = d.parts(), s.encoded(r, d)
	return a
}

// encoded is how the server compressed an answer whose headers a script reads, while its body is the recorded one.
func (s *Source) encoded(r Request, d *draft) *card.Encoded {
	if d.Exchange == nil || d.ending != card.EndComplete || r.Kind != card.KindFetch && r.Kind != card.KindXHR {
		return nil
	}
	recorded := s.card.Exchanges[*d.Exchange].Response
	if recorded == nil || stored(nil, recorded.Body).size != d.body.size {
		return nil
	}
	return recorded.Encoded
}

func setLength(r Request, d *draft) {
	declared, err := strconv.ParseInt(d.Header.Get("Content-Length"), 10, 64)
	switch {
	case r.Method == http.MethodHead:
	case !hasBody(r.Method, d.Status):
		d.Header.Del("Content-Length")
	case d.ending != card.EndComplete:
		// A length that the bytes reach would make the answer look whole.
		if err != nil || declared <= d.body.size {
			d.Header.Del("Content-Length")
		}
	case len(d.chunks) == 0 || err == nil:
		d.Header.Set("Content-Length", strconv.FormatInt(d.body.size, 10))
	}
}

func (d *draft) parts() []Part {
	if len(d.chunks) == 0 && d.ending == card.EndComplete {
		return []Part{d.whole(d.end, card.EndComplete)}
	}
	var parts []Part
	if len(d.chunks) == 0 {
		parts = append(parts, d.whole(d.head, card.EndOpen))
	} else if d.head.DelayMS < d.chunks[0].DelayMS {
		parts = append(parts, Part{Timing: d.head, Ending: card.EndOpen})
	}
	from, stream := int64(0), &stream{content: d.body}
	for i, c := range d.chunks {
		part := d.body.part(c.Timing, from, c.upTo-from, card.EndOpen)
		if part.Size > 0 && d.body.blob != nil {
			start := from
			part.Open = func() (io.ReadCloser, error) { return stream.open(start, c.upTo-start) }
		}
		d.late.respell(&part, i)
		parts, from = append(parts, part), c.upTo
	}
	switch {
	case d.ending == card.EndComplete && d.Header.Get("Content-Length") != "":
		parts[len(parts)-1].Ending = card.EndComplete // the last byte ends it
	case d.ending != card.EndOpen:
		parts = append(parts, Part{Timing: d.end, Ending: d.ending})
	}
	return parts
}

func (d *draft) whole(t Timing, ending card.Ending) Part {
	part := d.body.part(t, 0, d.body.size, ending)
	d.late.respell(&part, 0)
	return part
}

func (c content) part(t Timing, from, size int64, ending card.Ending) Part {
	p := Part{Timing: t, Size: size, Ending: ending}
	if size > 0 {
		p.Open = func() (io.ReadCloser, error) { return c.open(from, size) }
	}
	return p
}
