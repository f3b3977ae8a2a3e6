package redact

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"mime"
	"mime/multipart"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// deepestText bounds how often a value is opened to find further values in it.
const deepestText = 6

// body finds the secrets in a request's or an answer's body, or in a file.
func (f *finder) body(data []byte, contentType string, o origin) {
	const largestBinaryMessage = 1 << 20
	mediaType, params, _ := mime.ParseMediaType(contentType)
	if decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data); err == nil {
		data = decoded
	}
	switch {
	case strings.HasPrefix(mediaType, "multipart/") && params["boundary"] != "":
		f.multipart(data, params["boundary"], o)
	case isBinary(data):
		if len(data) <= largestBinaryMessage && !o.code {
			f.formats("", string(data))
		}
	case strings.Contains(mediaType, "html") && !json.Valid(data):
		f.markup(data, o)
	case mediaType == "application/x-www-form-urlencoded" && !json.Valid(data):
		f.query(string(data), "", o)
	default:
		f.follow("", string(bytes.Trim(data, "\"\r\n")), o)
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

// text finds secrets in a value of unknown format.
func (f *finder) text(name, text string, o origin) {
	if o.depth++; len(text) < 5 || o.depth > deepestText {
		return
	}
	o.header = false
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
	o.within, o.account = "", false
	if !o.script {
		f.yaml(text, o)
		f.table(text, o)
		f.prose(text, o)
		f.groupedKeys(name, text)
	}
	f.loosePairs(text, o)
	f.addresses(text, o)
	f.formats(name, text)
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
		m := f.meaningOf(name)
		if m.kind == KindPassword && (o.sent || m.owned || o.account) && len(value) >= 3 || m.codes || isCardNumber(string(value)) || f.rules.adds(name) {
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
		if !f.rules.keeps(name) {
			f.object(name, value, o)
		}
	}
}

func (f *finder) object(name string, members map[string]any, o origin) {
	o.parent, o.account = name, isAccount(members)
	if m := f.meaningOf(name); m.plural || lastWord(name) == "secret" {
		o.within = name
	} else if namesData(name) {
		o.within = ""
	}
	f.pair(members["name"], members["value"], o)
	f.pair(members["key"], members["value"], o)
	if code, ok := members["code"].(string); ok && (members["grant_type"] != nil || members["redirect_uri"] != nil || members["code_verifier"] != nil) {
		f.field("authorization_code", code, o)
	}
	if members["kty"] != nil {
		f.webKey(members)
		return
	}
	keys := sortedKeys(members)
	if key, _ := members["key"].(string); isBareKey(key) && !o.code && !f.rules.keeps("key") && !keysSomething(name, keys) {
		f.suspect(KindAPIKey, "key", key, unlessID|unlessAddressed|unlessMinted)
	}
	if number, _ := members["number"].(string); isCardNumber(number) && slices.ContainsFunc(keys, func(key string) bool { return hasWord(key, besideCardNumber) }) {
		o.parent = "card"
	}
	for _, key := range keys {
		if o.within == name && name != "" && len(key) >= 16 && isOpaque(key) && !uuidShape.MatchString(key) {
			f.suspect(f.meaningOf(name).kind, name, key, unlessID)
		}
		f.json(key, members[key], o)
	}
}

// isBareKey reports whether a value could be a secret under a name as common as "key".
func isBareKey(value string) bool {
	return len(value) >= 24 && !strings.ContainsAny(value, "/.:") && !uuidShape.MatchString(value) && isOpaque(value)
}

var (
	// keyedWords name the other fields of a thing that is looked up by its key: an entry, a file, a node of a view.
	keyedWords = set("value values bucket filename mime mimetype etag size bytes checksum children props title text content count ttl")
	// wrapperWords say nothing of what they hold.
	wrapperWords = set("data item node record query")
)

// keysSomething reports whether the "key" of an object with this name and these fields identifies it, and proves nothing.
func keysSomething(name string, fields []string) bool {
	owner := strings.TrimSuffix(lastWord(name), "s")
	return plainKeyOwners[owner] && !wrapperWords[owner] || meaningOf(name).kind == kindCursor ||
		slices.ContainsFunc(fields, func(field string) bool { return hasWord(field, keyedWords) })
}

// isAccount reports whether an object names a real user or host, where a catalogue of labels has "Username".
func isAccount(members map[string]any) bool {
	return slices.ContainsFunc([]string{"user", "username", "login", "email", "host"}, func(key string) bool {
		who, _ := members[key].(string)
		return who != "" && !isUpper(rune(who[0])) && !strings.Contains(who, " ") && !hasWord(who, messageWords) && !slices.Contains(words(who), key)
	})
}

// pair judges a field that is spelled as a name beside a value. A list of
// two field names looks the same, so the value must look like a secret.
func (f *finder) pair(name, value any, o origin) {
	n, _ := name.(string)
	if v, _ := value.(string); n != "" && f.namesSecret(n) && (!isProse(v) && !f.namesSecret(v) || isOpaque(v) || variableName.MatchString(n) && !variableName.MatchString(v)) {
		f.field(n, v, o)
	}
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
