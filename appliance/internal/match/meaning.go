package match

import (
	"bytes"
	"net/http"
	"slices"
	"strings"

	"github.com/reprobox/reprobox/appliance/internal/contentcoding"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/internal/weburl"
)

// meaning is what a request asks for. A GraphQL batch has one for each operation.
type meaning struct {
	fields  []field
	write   bool
	graphQL bool
	batched bool
	// message is set for what was sent on a socket.
	message bool
	// aside is what the project's rules took out.
	aside setAside
}

// withoutEngineIOBuster drops t from a poll of Socket.IO. Its protocol gives the
// value no meaning, and each version of the client spells it in another way.
func withoutEngineIOBuster(query []pair) []pair {
	if !slices.ContainsFunc(query, func(p pair) bool { return p.name == "EIO" }) {
		return query
	}
	return slices.DeleteFunc(query, func(p pair) bool { return p.name == "t" })
}

// meaningsOf reads a request. See flattener for mintedKey.
func meaningsOf(r Request, mintedKey func(string) bool) []meaning {
	// Two compressors write the same content as different bytes.
	r.Body, _ = contentcoding.Unpack(r.Body, r.Header.Get("Content-Encoding"))
	u := ParseURL(r.URL)
	query := withoutEngineIOBuster(parsePairs(u.RawQuery))
	begin := func(method string, query []pair) *flattener {
		f := &flattener{mintedKey: mintedKey}
		f.add("method", method)
		f.add("origin", weburl.OriginOf(u))
		f.path(pathSegments(u))
		f.pairs("query", query)
		return f
	}
	var (
		doc     any
		isJSON  bool
		ops     []operation
		batched bool
	)
	contentType := r.Header.Get("Content-Type")
	if start := bytes.TrimSpace(r.Body); len(start) > 0 && (start[0] == '{' || start[0] == '[') {
		doc, isJSON = parseJSON(string(r.Body))
	}
	switch {
	case r.Method == http.MethodGet:
		if op, others, ok := operationInQuery(query); ok {
			ops, query = []operation{op}, others
		}
	case r.Method != http.MethodPost:
	case isJSON:
		ops, batched = operationsInBody(doc)
	case strings.HasPrefix(contentType, "application/graphql"):
		ops, _ = operationsInBody(object{{"query", string(r.Body)}})
	}
	if len(ops) == 0 {
		f := begin(r.Method, query)
		if isJSON {
			f.json("body", doc)
		} else {
			f.body(contentType, r.Body)
		}
		return []meaning{{fields: f.sorted(), write: changesState(r.Method)}}
	}
	// These only label the request for logs, and change when a batch is regrouped.
	query = slices.DeleteFunc(query, func(p pair) bool {
		return p.name == "batch" || slices.ContainsFunc(ops, func(op operation) bool {
			return op.name != "" && (p.value == op.name || p.value == "" && p.name == op.name)
		})
	})
	meanings := make([]meaning, len(ops))
	for i, op := range ops {
		f := begin("GraphQL", query)
		f.operation(op)
		meanings[i] = meaning{fields: f.sorted(), write: op.mutation, graphQL: true, batched: batched}
	}
	return meanings
}

func changesState(method string) bool {
	return method != http.MethodGet && method != http.MethodHead && method != http.MethodOptions
}

// recordedMeanings reads a recorded request. A large body of plain bytes stays
// unread, because its blob has the hash that would be compared.
func recordedMeanings(x *card.Exchange, blobs card.Blobs, mintedKey func(string) bool) ([]meaning, error) {
	r := Request{Method: x.Request.Method, URL: x.Request.URL, Header: x.Request.Header}
	if body := x.Request.Body; body != nil && body.Size > maxText && isOpaque(r.Header.Get("Content-Type")) {
		m := meaningsOf(r, mintedKey)[0]
		f := flattener{fields: m.fields}
		f.addBytes("body", body.Size, body.SHA256, nil)
		m.fields = f.sorted()
		return []meaning{m}, nil
	}
	var err error
	if r.Body, err = card.ReadBlob(blobs, x.Request.Body); err != nil {
		return nil, unreadable(x, err)
	}
	return meaningsOf(r, mintedKey), nil
}

func isOpaque(contentType string) bool {
	return slices.ContainsFunc([]string{"image/", "video/", "audio/", "application/pdf", "application/zip"},
		func(prefix string) bool { return strings.HasPrefix(contentType, prefix) })
}

// messageFields reads a socket message. Socket.IO and SignalR wrap their JSON
// in a number before it and a separator after it.
func messageFields(data []byte, mintedKey func(string) bool) []field {
	f := flattener{mintedKey: mintedKey}
	const longestPrefix = 64
	if start := bytes.IndexAny(data, "[{"); start >= 0 && start <= longestPrefix {
		if doc, ok := parseJSON(strings.TrimSuffix(string(data[start:]), "\x1e")); ok {
			if prefix := bytes.TrimSpace(data[:start]); len(prefix) > 0 {
				f.add("message (prefix)", string(prefix))
			}
			f.json("message", doc)
			return f.sorted()
		}
	}
	f.content("message", data)
	return f.sorted()
}
