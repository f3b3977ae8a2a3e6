package redact

import (
	"bytes"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"hash"
	"net/http"
	"strings"

	"golang.org/x/net/html"
)

// digests pairs the old and new hashes of changed scripts and styles. A browser refuses
// code that does not fit its integrity attribute, or the hash in a Content-Security-Policy.
type digests map[string]string

func (d digests) note(before, after []byte) {
	if bytes.Equal(before, after) {
		return
	}
	for _, newHash := range []func() hash.Hash{sha256.New, sha512.New384, sha512.New} {
		sum := func(data []byte) []byte {
			h := newHash()
			h.Write(data)
			return h.Sum(nil)
		}
		for _, alphabet := range []*base64.Encoding{base64.RawURLEncoding, base64.RawStdEncoding} {
			d[alphabet.EncodeToString(sum(before))] = alphabet.EncodeToString(sum(after))
		}
	}
}

// edits finds each old hash after its "sha256-" or the like.
func (d digests) edits(text []byte) []edit {
	var found []edit
	for at := 0; len(d) > 0; {
		next := bytes.Index(text[at:], []byte("sha"))
		if at += next + len("sha256-"); next < 0 || at >= len(text) {
			break
		}
		end := at
		for end < len(text) && standard[text[end]] != 0 {
			end++
		}
		if with, ok := d[string(text[at:end])]; ok {
			found = append(found, edit{start: at, end: end, with: []byte(with)})
		}
	}
	return found
}

// inPage adds to a page's edits those that keep its hashes true.
func (d digests) inPage(page []byte, edits []edit) []edit {
	// An import map holds hashes, and may itself be allowed by one.
	if edits = merge(edits, d.edits(page)); len(edits) == 0 {
		return nil
	}
	before, after := inlineCode(page), inlineCode(apply(page, edits))
	for i := range min(len(before), len(after)) {
		d.note(before[i], after[i])
	}
	return merge(edits, d.edits(page))
}

// inlineCode lists what a policy can allow by hash: scripts, styles, and the attributes that hold either.
func inlineCode(page []byte) [][]byte {
	var code [][]byte
	isCode := false
	for tokens := html.NewTokenizer(bytes.NewReader(page)); tokens.Next() != html.ErrorToken; {
		token := tokens.Token()
		if isCode && token.Type == html.TextToken {
			code = append(code, []byte(token.Data))
		}
		isCode = token.Type == html.StartTagToken && (token.Data == "script" || token.Data == "style")
		for _, a := range token.Attr {
			if a.Key == "style" || strings.HasPrefix(a.Key, "on") {
				code = append(code, []byte(a.Val))
			}
		}
	}
	return code
}

func (d digests) inHeader(header http.Header) {
	for _, name := range []string{"Content-Security-Policy", "Content-Security-Policy-Report-Only", "Link"} {
		for i, value := range header[name] {
			header[name][i] = string(apply([]byte(value), d.edits([]byte(value))))
		}
	}
}
