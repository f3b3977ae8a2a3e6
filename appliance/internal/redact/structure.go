package redact

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"mime"
	"mime/multipart"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// deepestText bounds how often a value is opened to find further values in it.
const deepestText = 6

// body finds the secrets in a request's or an answer's body.
func (f *finder) body(data []byte, contentType string, o origin) {
	const largestBinaryMessage = 1 << 20
	mediaType, params, _ := mime.ParseMediaType(contentType)
	switch {
	case strings.HasPrefix(mediaType, "multipart/") && params["boundary"] != "":
		f.multipart(data, params["boundary"], o)
	case isBinary(data):
		if len(data) <= largestBinaryMessage {
			f.formats("", string(data))
		}
	case strings.Contains(mediaType, "html") && !json.Valid(data):
		f.markup(data, o)
	case mediaType == "application/x-www-form-urlencoded" && !json.Valid(data):
		f.query(string(data), "", o)
	default:
		f.text("", string(data), o)
	}
}

func isBinary(data []byte) bool { return bytes.IndexByte(data[:min(len(data), 1024)], 0) >= 0 }

func (f *finder) multipart(data []byte, boundary string, o origin) {
	parts := multipart.NewReader(bytes.NewReader(data), boundary)
	for {
		part, err := parts.NextPart()
		if err != nil {
			return
		}
		content, _ := io.ReadAll(part) // a cut-off part is still searched
		if part.FileName() == "" && !isBinary(content) {
			f.field(part.FormName(), string(content), o)
		} else if contentType := part.Header.Get("Content-Type"); !strings.HasPrefix(contentType, "multipart/") {
			f.body(content, contentType, origin{})
		}
	}
}

func (f *finder) markup(data []byte, o origin) {
	for tokens := html.NewTokenizer(bytes.NewReader(data)); tokens.Next() != html.ErrorToken; {
		token := tokens.Token()
		if token.Type == html.TextToken || token.Type == html.CommentToken {
			f.text("", token.Data, o)
		}
		attributes := map[string]string{}
		for _, a := range token.Attr {
			attributes[a.Key] = a.Val
			if strings.HasPrefix(a.Key, "data-") {
				f.field(a.Key, a.Val, o)
			} else {
				f.text("", a.Val, o)
			}
		}
		name := attributes["name"]
		if name == "" {
			name = attributes["id"]
		}
		switch {
		case token.Data == "meta":
			f.field(name, attributes["content"], o)
		case token.Data == "input" && strings.EqualFold(attributes["type"], "password") && isOpaque(attributes["value"]):
			f.add(KindPassword, name, attributes["value"])
		case token.Data == "input":
			f.field(name, attributes["value"], o)
		}
	}
}

// text finds secrets in a value of unknown format.
func (f *finder) text(name, text string, o origin) {
	if o.depth++; len(text) < 5 || o.depth > deepestText {
		return
	}
	if inner, ok := embeddedJSON(text); ok {
		decoder := json.NewDecoder(strings.NewReader(inner))
		decoder.UseNumber()
		var value any
		if decoder.Decode(&value) == nil {
			f.json(name, value, o)
			f.patterns(name, inner)
			return
		}
	}
	f.loosePairs(text, o)
	f.queries(text, o)
	f.formats(name, text)
}

func (f *finder) formats(name, text string) {
	eachFormat(text, func(found format, value string) {
		if name == "" {
			f.add(found.kind, found.name, value)
		} else {
			f.add(found.kind, name, value)
		}
	})
	f.patterns(name, text)
}

func (f *finder) patterns(name, text string) {
	if name == "" {
		name = "pattern"
	}
	for _, pattern := range f.rules.patterns {
		for _, m := range pattern.FindAllStringSubmatch(text, -1) {
			f.add(KindCustom, name, m[min(1, len(m)-1)])
		}
	}
}

// embeddedJSON returns the JSON object or array that text is, or holds in base64.
func embeddedJSON(text string) (string, bool) {
	if trimmed := strings.TrimSpace(text); strings.HasPrefix(trimmed, "{") || strings.HasPrefix(trimmed, "[") {
		return text, json.Valid([]byte(trimmed))
	}
	if encoded := strings.TrimPrefix(text, "base64-"); strings.HasPrefix(encoded, "eyJ") {
		decoded, ok := decodeBase64(encoded)
		return string(decoded), ok && json.Valid(decoded)
	}
	return "", false
}

func (f *finder) json(name string, value any, o origin) {
	switch value := value.(type) {
	case string:
		f.field(name, value, o)
	case json.Number:
		if o.sent && f.kindOf(name) == KindPassword && len(value) >= 3 || f.rules.adds(name) {
			f.field(name, value.String(), o)
		}
	case []any:
		if len(value) == 2 {
			f.pair(value[0], value[1], o)
		}
		for _, item := range value {
			f.json(name, item, o)
		}
	case map[string]any:
		if f.rules.keeps(name) {
			return
		}
		o.parent = name
		f.pair(value["name"], value["value"], o)
		f.pair(value["key"], value["value"], o)
		if code, ok := value["code"].(string); ok && (value["grant_type"] != nil || value["redirect_uri"] != nil || value["code_verifier"] != nil) {
			f.field("authorization_code", code, o)
		}
		for _, key := range sortedKeys(value) {
			f.json(key, value[key], o)
		}
	}
}

// pair judges a field that is spelled as a name beside a value. A list of
// two field names looks the same, so the value must look like a secret.
func (f *finder) pair(name, value any, o origin) {
	n, _ := name.(string)
	if v, _ := value.(string); n != "" && f.kindOf(n) != "" && (isOpaque(v) || o.sent && strings.ContainsFunc(v, isDigit)) {
		f.field(n, v, o)
	}
}

var (
	quotedValue = regexp.MustCompile(`^["']?\s*[:=]\s*("(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')`)
	elementText = regexp.MustCompile(`^>([^<>]+)</`)
	// lineValue is a header-like line, as in STOMP frames and logs.
	lineValue = regexp.MustCompile(`^: ?([^\r\n"']+)(?:[\r\n]|$)`)
)

// loosePairs finds named values in scripts, GraphQL, XML, event streams and logs.
func (f *finder) loosePairs(text string, o origin) {
	for at := 0; at < len(text); at++ {
		start := at
		for at < len(text) && (isAlnum(rune(text[at])) || text[at] == '_' || text[at] == '-') {
			at++
		}
		if at == start || at == len(text) || at-start > 64 || !strings.ContainsRune(`"':= >`, rune(text[at])) {
			continue
		}
		name, rest := text[start:at], text[at:]
		if text[at] == ' ' && !strings.HasPrefix(rest, " =") && !strings.HasPrefix(rest, " :") {
			continue
		}
		if m := quotedValue.FindStringSubmatch(rest); m != nil {
			f.field(name, unquoted(m[1]), o)
			at += len(m[0]) - 1
		} else if m := elementText.FindStringSubmatch(rest); m != nil && start > 0 && strings.ContainsRune("<:", rune(text[start-1])) {
			f.field(name, html.UnescapeString(m[1]), o)
		} else if f.kindOf(name) != "" && (start == 0 || text[start-1] == '\n') {
			if m := lineValue.FindStringSubmatch(rest); m != nil {
				f.field(name, m[1], origin{depth: o.depth})
			}
		}
	}
}

func unquoted(quoted string) string {
	var text string
	if json.Unmarshal([]byte(quoted), &text) == nil {
		return text
	}
	return strings.ReplaceAll(quoted[1:len(quoted)-1], `\'`, `'`)
}

var userInfo = regexp.MustCompile(`^://([^/:@\s]*):([^/@\s]*)@`)

// queries finds the secrets in the URLs and form bodies within a text.
func (f *finder) queries(text string, o origin) {
	if !strings.ContainsAny(text, "=@") {
		return
	}
	for word := range strings.FieldsFuncSeq(text, func(c rune) bool { return c <= ' ' || strings.ContainsRune("\"<>`\\", c) }) {
		if scheme := strings.Index(word, "://"); scheme >= 0 {
			if m := userInfo.FindStringSubmatch(word[scheme:]); m != nil {
				f.userAndPassword("URL", percentDecoded(m[1]), percentDecoded(m[2]))
			}
		}
		if !strings.Contains(word, "=") {
			continue
		}
		if word != text {
			word, _, _ = strings.Cut(word[strings.IndexByte(word[:strings.IndexByte(word, '=')], '\'')+1:], "'")
		}
		// Outside a URL or a form, name=value may as well be an assignment in a script.
		isURL := strings.Contains(word, "://") || strings.HasPrefix(word, "/") || strings.HasPrefix(word, "?")
		isForm := (word == text || strings.Contains(word, "&") || strings.Contains(word, "?")) && !strings.ContainsAny(word, "{};") && !strings.Contains(word, "&&")
		if !isURL && !isForm {
			continue
		}
		path, _, _ := strings.Cut(word, "?")
		for part := range strings.FieldsFuncSeq(word, func(c rune) bool { return c == '?' || c == '#' || c == ';' }) {
			f.query(part, path, o)
		}
	}
}

var (
	parameterName = regexp.MustCompile(`^[\w.\[\]$:-]+$`)
	oauthContext  = regexp.MustCompile(`(?i)(^|&)(state|grant_type|session_state|redirect_uri|code_verifier|iss)=|callback|oauth|oidc|signin|/auth|/cb$|/login`)
)

func (f *finder) query(query, path string, o origin) {
	for pair := range strings.SplitSeq(query, "&") {
		name, value, _ := strings.Cut(pair, "=")
		if name = percentDecoded(name); !parameterName.MatchString(name) {
			continue
		}
		// A token may hold a + that its sender did not escape.
		if kind := f.kindOf(name); kind == "" || kind == KindPassword || authScheme.MatchString(strings.Replace(value, "+", " ", 1)) {
			value = strings.ReplaceAll(value, "+", " ")
		}
		value = percentDecoded(value)
		switch {
		case f.rules.keeps(name):
		case name == "code" && isTokenLike(value) && (oauthContext.MatchString(query) || oauthContext.MatchString(path)):
			f.add(KindOAuth, name, value)
		case (name == "sig" || name == "signature" || name == "Signature" || name == "ticket") && len(value) >= 20 && isOpaque(value):
			f.add(KindToken, name, value)
		case name == "key" && len(value) >= 24 && isOpaque(value) && !strings.ContainsAny(value, "/.:") && !uuidShape.MatchString(value):
			f.add(KindAPIKey, name, value)
		}
		f.field(name, value, o)
	}
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
