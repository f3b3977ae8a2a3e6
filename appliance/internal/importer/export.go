package importer

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/internal/weburl"
)

// ExportHAR writes a card's exchanges as HAR 1.2, one entry at a time.
// Playwright's routeFromHAR takes the file, and [Import] gives the same exchanges back.
func ExportHAR(out io.Writer, c *card.Card, blobs card.Blobs) error {
	w := bufio.NewWriter(out) // it keeps its first error for Flush
	fmt.Fprintf(w, "{\"log\": {\n  \"version\": \"1.2\",\n  \"creator\": {\"name\": \"reprobox\", \"version\": \"%d\"},\n  \"entries\": [", card.Format)
	var encoded bytes.Buffer
	// A HAR is what a browser saw.
	exchanges := slices.DeleteFunc(slices.Clone(c.Exchanges), func(x card.Exchange) bool { return x.Kind == card.KindServer })
	for i, separator := 0, ""; i < len(exchanges); i, separator = i+1, "," {
		h, err := exportEntry(exchanges[i], c.StartTime, blobs)
		if encoded.Reset(); err == nil {
			err = newEncoder(&encoded, "    ").Encode(h)
		}
		if err != nil {
			return fmt.Errorf("exporting request %d: %w", i+1, err)
		}
		fmt.Fprintf(w, "%s\n    %s", separator, bytes.TrimSpace(encoded.Bytes()))
	}
	fmt.Fprint(w, "\n  ]\n}}\n")
	return w.Flush()
}

func exportEntry(x card.Exchange, start time.Time, blobs card.Blobs) (harEntry, error) {
	const unknown = -1
	started := start.Add(time.Duration(x.Start.MS * float64(time.Millisecond))).Round(time.Microsecond)
	since := func(m card.Moment) number { return number(roundMS(max(m.MS-x.Start.MS, 0))) }
	h := harEntry{
		Started: started.UTC().Format("2006-01-02T15:04:05.000000Z"), Time: since(x.End), ResourceType: text(x.Kind),
		Own: &harOwn{Kind: x.Kind, Ending: x.Ending, Minted: x.Minted},
		Request: harRequest{
			Method: x.Request.Method, URL: x.Request.URL, HTTPVersion: "HTTP/1.1", Cookies: []jsonCookie{},
			Headers: pairs(x.Request.Header), QueryString: []harPair{}, HeadersSize: unknown,
		},
		// Playwright leaves a request unanswered for the status -1.
		Response: harResponse{
			Status: unknown, HTTPVersion: "HTTP/1.1", Cookies: []jsonCookie{}, Headers: []harPair{},
			Content: harContent{Size: new(number), MimeType: "x-unknown"}, HeadersSize: unknown, BodySize: unknown, FailureText: text(x.Error),
		},
	}
	h.Timings.Wait = h.Time
	if u, err := weburl.Parse(x.Request.URL); err == nil {
		h.Request.QueryString = pairs(u.Query())
	}
	if x.Request.Body != nil {
		post, err := exportContent(blobs, x.Request.Body, x.Request.Header)
		if err != nil {
			return h, err
		}
		h.Request.PostData, h.Request.BodySize, post.Size = &post, *post.Size, nil
	}
	if r := x.Response; r != nil {
		var err error
		if h.Response.Content, err = exportContent(blobs, r.Body, r.Header); err != nil {
			return h, err
		}
		h.Response.Status, h.Response.StatusText = number(r.Status), text(http.StatusText(r.Status))
		h.Response.Headers, h.Response.RedirectURL = pairs(r.Header), r.Header.Get("Location")
		h.Time = max(h.Time, since(r.At))
		h.Timings = harTimings{Wait: since(r.At), Receive: number(roundMS(float64(h.Time - since(r.At))))}
		if h.Own.BodyMissing = r.BodyMissing; r.BodyMissing {
			h.Response.Content.Text, h.Response.Content.Size = nil, new(number(unknown))
		}
		for _, chunk := range r.Chunks {
			h.Own.Chunks = append(h.Own.Chunks, card.Chunk{At: at(float64(since(chunk.At))), Size: chunk.Size})
		}
	}
	for _, m := range x.Messages {
		message, err := exportMessage(m, blobs)
		if err != nil {
			return h, err
		}
		message.Time = (number(started.UnixMicro())/1000 + since(m.At)) / 1000
		h.Messages = append(h.Messages, message)
	}
	return h, nil
}

func pairs(values map[string][]string) []harPair {
	all := []harPair{}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		for _, value := range values[name] {
			all = append(all, harPair{Name: text(name), Value: text(value)})
		}
	}
	return all
}

func exportContent(blobs card.Blobs, body *card.Blob, header http.Header) (harContent, error) {
	data, err := card.ReadBlob(blobs, body)
	c := harContent{Size: new(number(len(data))), MimeType: header.Get("Content-Type"), Text: new(string(data))}
	if !utf8.Valid(data) || strings.ContainsRune(*c.Text, 0) {
		c.Text, c.Encoding = new(base64.StdEncoding.EncodeToString(data)), "base64"
	}
	return c, err
}

func exportMessage(m card.Message, blobs card.Blobs) (harMessage, error) {
	message := harMessage{Type: "receive", Opcode: opText, Data: m.Text}
	if m.FromClient {
		message.Type = "send"
	}
	data, err := card.ReadBlob(blobs, m.Binary)
	switch {
	case m.Close != 0:
		payload := append(binary.BigEndian.AppendUint16(nil, uint16(m.Close)), m.Text...)
		message.Opcode, message.Data = opClose, base64.StdEncoding.EncodeToString(payload)
	case m.Binary != nil:
		message.Opcode, message.Data = opBinary, base64.StdEncoding.EncodeToString(data)
	}
	return message, err
}
