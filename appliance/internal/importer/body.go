package importer

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"mime"
	"mime/multipart"
	"net/http"
	"net/textproto"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/reprobox/reprobox/appliance/internal/contentcoding"
	"github.com/reprobox/reprobox/cardstore/card"
)

var (
	gzipMagic = []byte{0x1f, 0x8b}
	textual   = regexp.MustCompile(`(?i)^text/|json|xml|script|urlencoded|graphql|^multipart/|^[^/]*$`)
	// hasCharset are the types that a browser decodes by their charset.
	hasCharset = regexp.MustCompile(`(?i)^text/(html|css|plain|xml|csv)|xml|script`)
)

// content is a body as far as the HAR has it.
type content struct {
	data []byte
	// present is false when the tool kept no body.
	present bool
	// asText is set when the tool had decoded the bytes to characters.
	asText bool
}

func (a *archive) content(e *entry, c *harContent, contentType string) (content, error) {
	if name := cmp.Or(c.File, c.SHA1); name != "" && (c.Text == nil || *c.Text == "") {
		data, err := a.sideFile(name)
		if _, isLimit := errors.AsType[*card.LimitError](err); isLimit {
			return content{}, err
		} else if err != nil {
			e.lostFile = name
			a.warn(e, "its side file %s cannot be read; keep it beside the HAR", quote(name))
		}
		return content{data: data, present: err == nil}, nil
	}
	if c.Text == nil {
		return content{}, nil
	}
	written, isTextual := *c.Text, textual.MatchString(contentType)
	decoded, isBase64 := fromBase64(written)
	isFlagged := strings.EqualFold(c.Encoding, "base64")
	switch {
	case isBase64 && (isFlagged || !e.exact && lacksFlag(c, decoded, contentType)):
		return content{data: decoded, present: true}, nil
	case isFlagged && isTextual && strings.ContainsAny(written, "<{[\"("):
		a.warn(e, "its body is marked as base64 but is not, and is taken as text")
	case isFlagged:
		a.warn(e, "its body is left out: it is not valid base64")
		return content{}, nil
	case !isTextual && !e.exact && strings.ContainsRune(written, utf8.RuneError):
		a.warn(e, "its binary body is left out: the tool saved it as text, which damaged it")
		return content{}, nil
	case !isTextual && !e.exact && c.Size != nil && int(*c.Size) == utf8.RuneCountInString(written):
		if data, err := charmap.ISO8859_1.NewEncoder().Bytes([]byte(written)); err == nil {
			return content{data: data, present: true}, nil
		}
	}
	return content{data: []byte(written), present: true, asText: true}, nil
}

func (a *archive) sideFile(name string) ([]byte, error) {
	name = path.Clean(strings.ReplaceAll(name, `\`, "/"))
	if a.files == nil || !fs.ValidPath(name) {
		return nil, fs.ErrNotExist
	}
	file, err := a.files.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(a.metered(file))
}

func fromBase64(written string) ([]byte, bool) {
	const probe = 64
	if strings.ContainsAny(written[:min(len(written), probe)], " <{\"") {
		return nil, false
	}
	written = strings.TrimRight(written, "=\r\n")
	data, err := base64.RawStdEncoding.DecodeString(written)
	if err != nil {
		data, err = base64.RawURLEncoding.DecodeString(written)
	}
	return data, err == nil
}

// lacksFlag reports whether text that reads as base64 is base64, though the HAR does not say so.
func lacksFlag(c *harContent, decoded []byte, contentType string) bool {
	if c.Size != nil && int(*c.Size) == len(decoded) && len(decoded) > 0 {
		return true
	}
	sniffed := http.DetectContentType(decoded)
	switch {
	case len(decoded) == 0, c.Size != nil && int(*c.Size) == len(*c.Text) && strings.HasPrefix(sniffed, "text/"):
		return false
	case strings.Contains(contentType, "json"):
		return !json.Valid([]byte(*c.Text)) && (json.Valid(decoded) || bytes.HasPrefix(decoded, gzipMagic))
	case strings.Contains(contentType, "html"), strings.Contains(contentType, "xml"):
		return bytes.HasPrefix(bytes.TrimSpace(decoded), []byte("<")) && utf8.Valid(decoded) || bytes.HasPrefix(decoded, gzipMagic)
	case strings.Contains(contentType, "script"), strings.Contains(contentType, "css"):
		return utf8.Valid(decoded) && bytes.ContainsAny(decoded, "{(;=")
	case strings.Contains(contentType, "octet-stream"):
		return sniffed != "application/octet-stream" && !strings.HasPrefix(sniffed, "text/")
	}
	return !textual.MatchString(contentType)
}

func (a *archive) responseBody(e *entry, h *harEntry) error {
	r := e.Response
	body, err := a.content(e, &h.Response.Content, r.Header.Get("Content-Type"))
	if err != nil {
		return err
	}
	if !body.asText {
		if body.data, err = a.decompressed(body.data, r.Header.Get("Content-Encoding")); err != nil {
			return err
		}
	} else if !e.exact {
		declareUTF8(r.Header, body.data)
	}
	if e.cut = !e.exact && isCut(body.data, wholeSize(h, r.Header), r.Header.Get("Content-Type")); e.cut {
		body.data = nil
	}
	if len(body.data) == 0 {
		body.data = e.serverEvents(h.Events)
	}
	if r.Body, err = card.PutBytes(a.blobs, body.data); err != nil {
		return err
	}
	r.BodyMissing = r.Body == nil && (e.cut || hadBody(e, h, body))
	r.Header.Del("Content-Encoding")
	r.Header.Del("Transfer-Encoding")
	if r.Header.Get("Content-Length") != "" && e.Request.Method != http.MethodHead {
		r.Header.Set("Content-Length", strconv.Itoa(len(body.data)))
	}
	return nil
}

// hadBody tells an answer whose body the tool dropped from one that was empty.
func hadBody(e *entry, h *harEntry, body content) bool {
	status, size := e.Response.Status, h.Response.Content.Size
	length := e.Response.Header.Get("Content-Length")
	switch {
	case h.Own != nil:
		return h.Own.BodyMissing
	case e.Request.Method == http.MethodHead, e.Kind == card.KindPreflight, e.Kind == card.KindBeacon, isRedirect(status),
		status < http.StatusOK, status == http.StatusNoContent, status == http.StatusResetContent:
		return false
	case status == http.StatusNotModified, size != nil && *size > 0:
		return true
	case length != "" && e.Response.Header.Get("Content-Encoding") == "":
		return length != "0"
	}
	return !body.present && (size == nil || *size < 0 || length != "" || e.Kind == card.KindImage || e.Kind == card.KindFont)
}

// declareUTF8 corrects the charset of a body that the tool had turned into characters.
func declareUTF8(header http.Header, data []byte) {
	mediaType, params, err := mime.ParseMediaType(header.Get("Content-Type"))
	if err != nil || strings.EqualFold(params["charset"], "utf-8") || isASCII(data) && !strings.HasPrefix(strings.ToLower(params["charset"]), "utf-16") {
		return
	}
	if params["charset"] != "" || hasCharset.MatchString(mediaType) {
		params["charset"] = "utf-8"
		header.Set("Content-Type", mime.FormatMediaType(mediaType, params))
	}
}

func isASCII(data []byte) bool {
	return !slices.ContainsFunc(data, func(b byte) bool { return b >= utf8.RuneSelf })
}

// decompressed undoes a Content-Encoding, unless the tool has, as most do.
func (a *archive) decompressed(data []byte, encoding string) ([]byte, error) {
	if !contentcoding.Compresses(encoding) {
		return data, nil
	}
	r := contentcoding.NewReader(bytes.NewReader(data), encoding)
	defer r.Close()
	plain, err := io.ReadAll(a.metered(r))
	if _, isLimit := errors.AsType[*card.LimitError](err); isLimit {
		return nil, err
	} else if err != nil || len(plain) == 0 {
		return data, nil
	}
	return plain, nil
}

// serverEvents rebuilds an event stream from the events that Chrome lists in place of its body.
func (e *entry) serverEvents(events []harServerEvent) []byte {
	var body []byte
	var latest card.Moment
	for _, event := range events {
		before := len(body)
		if event.Name != "" && event.Name != "message" {
			body = fmt.Appendf(body, "event: %s\n", event.Name)
		}
		if event.ID != "" {
			body = fmt.Appendf(body, "id: %s\n", event.ID)
		}
		body = fmt.Appendf(body, "data: %s\n\n", strings.ReplaceAll(event.Data, "\n", "\ndata: "))
		latest = at(max(latest.MS, e.since(event.Time).MS))
		e.Response.At.MS = min(e.Response.At.MS, latest.MS)
		e.Response.Chunks = append(e.Response.Chunks, card.Chunk{At: latest, Size: int64(len(body) - before)})
	}
	return body
}

var emptyFilePart = regexp.MustCompile(`filename="[^"]+"\r?\n(?:[\w-]+:.*\n)*\r?\n\r?\n--`)

func (a *archive) requestBody(e *entry, h *harRequest) error {
	header := e.Request.Header
	var body content
	var err error
	if post := h.PostData; post != nil {
		if header.Get("Content-Type") == "" && strings.Contains(post.MimeType, "/") && !e.exact {
			header.Set("Content-Type", post.MimeType)
		}
		if body, err = a.content(e, post, header.Get("Content-Type")); err != nil {
			return err
		}
		if len(body.data) == 0 && len(post.Params) > 0 {
			body.data = formBody(post.Params, header)
		}
	}
	length, _ := strconv.Atoi(header.Get("Content-Length"))
	e.lostRequestBody = !e.exact && (length > 0 && len(body.data) == 0 || isCut(body.data, length, header.Get("Content-Type")) ||
		strings.HasPrefix(header.Get("Content-Type"), "multipart/") && emptyFilePart.Match(body.data))
	e.Request.Body, err = card.PutBytes(a.blobs, body.data)
	return err
}

// stillEncoded is a parameter as Chrome lists it, which is as it was sent.
var stillEncoded = regexp.MustCompile(`^[\w.*~+!'()-]*(%[0-9A-Fa-f]{2}[\w.*~+!'()-]*)+$`)

// formBody rebuilds a body that the tool gave only as its fields.
func formBody(params []harPair, header http.Header) []byte {
	mediaType, options, _ := mime.ParseMediaType(header.Get("Content-Type"))
	if !strings.HasPrefix(mediaType, "multipart/") {
		encode := func(t text) string {
			if stillEncoded.MatchString(string(t)) {
				return string(t)
			}
			return url.QueryEscape(string(t))
		}
		pairs := make([]string, len(params))
		for i, p := range params {
			pairs[i] = encode(p.Name) + "=" + encode(p.Value)
		}
		if mediaType == "" {
			header.Set("Content-Type", "application/x-www-form-urlencoded")
		}
		return []byte(strings.Join(pairs, "&"))
	}
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	if form.SetBoundary(options["boundary"]) != nil {
		header.Set("Content-Type", form.FormDataContentType())
	}
	// A buffer takes every write.
	for _, p := range params {
		if p.FileName == "" {
			_ = form.WriteField(string(p.Name), string(p.Value))
			continue
		}
		part, _ := form.CreatePart(textproto.MIMEHeader{
			"Content-Disposition": {multipart.FileContentDisposition(string(p.Name), string(p.FileName))},
			"Content-Type":        {string(cmp.Or(p.ContentType, "application/octet-stream"))},
		})
		_, _ = io.WriteString(part, string(p.Value))
	}
	_ = form.Close()
	return body.Bytes()
}
