package match

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// field is one value of a request or a message, named by its place: "query user", "body items[0].id".
type field struct {
	name  string
	value string
	// bare is set for what JSON writes without quotes, so that 1 is not "1".
	bare bool
	// hashed is set for bytes whose value is their size and hash. A table drops data, which holds them.
	hashed bool
	data   *[]byte
}

func (f field) equals(other field) bool { return f.value == other.value && f.bare == other.bare }

// maxText is the size above which text that has no structure is compared by its hash.
const maxText = 1 << 20

// flattener turns a request's parts into fields, whatever their spelling.
type flattener struct {
	fields []field
	// mintedKey, when not nil, tells which names of JSON members the page
	// minted. Those are values, and their members are known by position.
	mintedKey func(string) bool
}

func (f *flattener) add(name, value string) {
	f.fields = append(f.fields, field{name: name, value: value})
}

func (f *flattener) addBare(name, value string) {
	f.fields = append(f.fields, field{name: name, value: value, bare: true})
}

func (f *flattener) sorted() []field {
	slices.SortStableFunc(f.fields, func(a, b field) int { return strings.Compare(a.name, b.name) })
	return f.fields
}

// text adds a string, or the JSON that it holds.
func (f *flattener) text(name, value string) {
	if doc, ok := parseJSON(value); ok {
		f.json(name+"(json)", doc)
		return
	}
	f.add(name, value)
}

func (f *flattener) path(segments []string) {
	for i, segment := range segments {
		f.add("path segment "+strconv.Itoa(i+1), segment)
	}
}

func (f *flattener) pairs(place string, pairs []pair) {
	seen := repeats{}
	for _, p := range pairs {
		if p.value == "" && f.mintedKey != nil && f.mintedKey(p.name) {
			f.add(seen.number(place+" (unnamed)"), p.name)
			continue
		}
		f.text(seen.number(place+" "+quoteName(p.name)), p.value)
	}
}

// repeats numbers the later uses of a name, which keeps their order.
type repeats map[string]int

func (r repeats) number(name string) string {
	r[name]++
	if r[name] == 1 {
		return name
	}
	return name + " #" + strconv.Itoa(r[name])
}

func quoteName(name string) string {
	if name == "" || strings.ContainsAny(name, " .[(\"\x00") {
		return strconv.Quote(name)
	}
	return name
}

// body adds a body that is not one JSON document.
func (f *flattener) body(contentType string, body []byte) {
	if len(body) == 0 {
		return
	}
	mediaType, params, _ := mime.ParseMediaType(contentType)
	switch {
	case strings.HasPrefix(mediaType, "multipart/") && f.multipart(body, params["boundary"]):
	case mediaType == "application/x-www-form-urlencoded":
		f.pairs("form", parsePairs(string(body)))
	default:
		f.content("body", body)
	}
}

// content adds JSON, lines of which some are JSON, text or bytes.
func (f *flattener) content(name string, data []byte) {
	if len(data) > maxText || !utf8.Valid(data) {
		sum := sha256.Sum256(data)
		f.addBytes(name, int64(len(data)), hex.EncodeToString(sum[:]), &data)
		return
	}
	text := string(data)
	if doc, ok := parseJSON(text); ok {
		f.json(name, doc)
		return
	}
	if !strings.HasPrefix(text, "{") || !strings.Contains(text, "}\n") {
		f.add(name, text)
		return
	}
	for i, line := range strings.Split(text, "\n") {
		f.text(name+" line "+strconv.Itoa(i+1), line)
	}
}

func (f *flattener) addBytes(name string, size int64, hash string, data *[]byte) {
	value := strconv.FormatInt(size, 10) + " bytes with SHA-256 " + hash
	f.fields = append(f.fields, field{name: name, value: value, bare: true, hashed: true, data: data})
}

func (f *flattener) multipart(body []byte, boundary string) bool {
	parts := flattener{mintedKey: f.mintedKey}
	seen := repeats{}
	reader := multipart.NewReader(bytes.NewReader(body), boundary)
	for {
		part, err := reader.NextRawPart()
		if errors.Is(err, io.EOF) && len(parts.fields) > 0 {
			f.fields = append(f.fields, parts.fields...)
			return true
		}
		if err != nil {
			return false
		}
		data, err := io.ReadAll(part)
		if err != nil {
			return false
		}
		name := seen.number("form " + quoteName(part.FormName()))
		switch file := part.FileName(); {
		case file != "":
			parts.add(name+" (file name)", file)
			parts.content(name, data)
		case len(data) <= maxText && utf8.Valid(data):
			parts.text(name, string(data))
		default:
			parts.content(name, data)
		}
	}
}
