package redact

import (
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/reprobox/reprobox/cardstore/card"
)

// userInfo is in a URL, or in a database address of the form user:password@tcp(host).
var userInfo = regexp.MustCompile(`(?:(?:http|ws)s?://([^/:@?#]*)(?::([^/]*))?@)|(?:(?:sql|postgres|redis|mongodb|amqp|srv|smtp|ftp)s?://([^/:@]*):(.*)@)|` +
	`://([^/:@]*):([^/]*)@|^(?:\w+=)?([\w.-]+):(\S+)@(?:tcp|unix)\(`)

// addresses finds the secrets in the URLs and form bodies within a text.
func (f *finder) addresses(text string, o origin) {
	if !strings.ContainsAny(text, "=@/") {
		return
	}
	for word := range strings.FieldsFuncSeq(text, func(c rune) bool { return c <= ' ' || strings.ContainsRune("\"<>`\\", c) }) {
		if strings.Contains(word, "@") && (strings.Contains(word, "://") || strings.Contains(word, "@tcp(") || strings.Contains(word, "@unix(")) {
			f.credentialsIn(word)
		}
		if o.code {
			continue
		}
		if at := strings.IndexAny(word, "=/"); at >= 0 && word != text {
			word, _, _ = strings.Cut(word[strings.IndexByte(word[:at], '\'')+1:], "'")
		}
		// Outside a URL or a form, name=value may as well be an assignment in a script.
		isURL := strings.Contains(word, "://") || strings.HasPrefix(word, "/") || strings.HasPrefix(word, "?") || strings.HasPrefix(word, "#/")
		isForm := (word == text || strings.Contains(word, "&") || strings.Contains(word, "?")) && !strings.ContainsAny(word, "{};") && !strings.Contains(word, "&&")
		path, _, _ := strings.Cut(word, "?")
		if isURL {
			f.path(path)
		}
		if (isURL || isForm) && strings.Contains(word, "=") {
			for part := range strings.FieldsFuncSeq(word, func(c rune) bool { return c == '?' || c == '#' || c == ';' }) {
				f.query(part, path, o)
			}
		}
	}
}

var portAndQuery = regexp.MustCompile(`^\d+[/?#'),]`)

func (f *finder) credentialsIn(word string) {
	if m := userInfo.FindStringSubmatch(word); m != nil && !portAndQuery.MatchString(m[2]+m[4]+m[6]) {
		user := percentDecoded(m[1] + m[3] + m[5] + m[7])
		if password := percentDecoded(m[2] + m[4] + m[6] + m[8]); password != "" || isOpaque(user) {
			f.userAndPassword("URL", user, password)
		}
	}
}

// linkWords stand before the secret in a link that lets its holder in.
var linkWords = set(`reset verify verification confirm confirmation activate activation invite invites invitation invitations magic
	unsubscribe token tokens secret password unlock recover recovery webhook webhooks hook hooks login signin auth sso accept
	share shared key claim join redeem`)

// downloadWords stand before a secret that lets its holder fetch a file.
var downloadWords = set("download downloads dl")

// path finds a secret such as that of /reset-password/TOKEN, or /reset/USER/TOKEN.
func (f *finder) path(path string) {
	const shortest, shortestDownload, longestPhrase = 12, 20, 4
	segments := pathSegments(path)
	link := ""
	for _, segment := range segments {
		parts := words(segment)
		switch isKey := len(segment) >= shortest && isPathKey(segment); {
		case isKey && downloadWords[link]:
			// A file is as often named by its id or its digest.
			if len(segment) >= shortestDownload {
				f.suspect(KindToken, "/"+link+"/", segment, unlessID|unlessAddressed|unlessMinted)
			}
		case isKey && link != "":
			f.suspect(KindToken, "/"+link+"/", segment, unlessID)
		case isKey:
			f.addressed[segment] = true
		case downloadWords[segment]:
			link = segment
		case len(parts) <= longestPhrase && hasAny(parts, linkWords) && !isRandom(segment):
			link = segment
		case len(segment) > 3 && !strings.ContainsFunc(segment, func(c rune) bool { return isDigit(c) || isUpper(c) }):
			link = "" // Another word has taken over, not the id of a user.
		}
	}
}

func pathSegments(address string) []string {
	if _, rest, ok := strings.Cut(address, "://"); ok {
		_, address, _ = strings.Cut(rest, "/")
	}
	segments := strings.FieldsFunc(strings.TrimRight(address, ".,;:)]"), func(c rune) bool { return c == '/' || c == '#' })
	for i, segment := range segments {
		segments[i] = percentDecoded(segment)
	}
	return segments
}

// madeBy names the secrets that a request to an address such as /api/tokens makes, if any.
func (f *finder) madeBy(r card.Request) string {
	path, _, _ := strings.Cut(r.URL, "?")
	segments := pathSegments(path)
	switch {
	case r.Method != http.MethodPost || len(segments) == 0:
	case segments[len(segments)-1] == "keys":
		return "API keys"
	case f.meaningOf(segments[len(segments)-1]).plural:
		return segments[len(segments)-1]
	}
	return ""
}

func isPathKey(segment string) bool {
	return isOpaque(segment) && !fileName.MatchString(segment) && !strings.ContainsAny(segment, "&;,()") && !strings.Contains(strings.TrimRight(segment, "="), "=")
}

// signInLink finds the secret of a link under any path, by what following it did:
// the server set a login cookie, and did not send the page to a sign-in form.
func (f *finder) signInLink(x *card.Exchange) {
	r := x.Response
	if x.Request.Method != http.MethodGet || r.Status/100 != 3 || oauthContext.MatchString(r.Header.Get("Location")) ||
		!slices.ContainsFunc(r.Header.Values("Set-Cookie"), func(line string) bool {
			name, value, httpOnly := parseSetCookie(line)
			return f.isLoginCookie(name, value, httpOnly) && !strings.Contains(x.Request.Header.Get("Cookie"), name+"=")
		}) {
		return
	}
	path, query, _ := strings.Cut(x.Request.URL, "?")
	candidates := pathSegments(path)
	for pair := range strings.SplitSeq(query, "&") {
		if name, value, _ := strings.Cut(pair, "="); !namesData(name) {
			candidates = append(candidates, percentDecoded(value))
		}
	}
	for _, value := range candidates {
		if len(value) >= 20 && isPathKey(value) && !strings.Contains(r.Header.Get("Location"), value) {
			f.suspect(KindToken, "sign-in link", value, unlessID|unlessMinted)
		}
	}
}

var (
	parameterName = regexp.MustCompile(`^[\w.\[\]$:-]+$`)
	oauthContext  = regexp.MustCompile(`(?i)(^|&)(state|grant_type|session_state|redirect_uri|code_verifier|iss)=|callback|oauth|oidc|sign.?in|/auth|/cb$|/login`)
)

func (f *finder) query(query, path string, o origin) {
	for pair := range strings.SplitSeq(query, "&") {
		name, value, _ := strings.Cut(pair, "=")
		if name = percentDecoded(name); !parameterName.MatchString(name) {
			continue
		}
		// A token may hold a + that its sender did not escape.
		spaced := strings.ReplaceAll(value, "+", " ")
		if m := f.meaningOf(name); m.kind == "" && !signatureWords[lastWord(name)] || m.kind == KindPassword || m.codes || grouped.MatchString(spaced) || authScheme.MatchString(spaced) {
			value = spaced
		}
		value = percentDecoded(value)
		switch {
		case f.rules.keeps(name):
		case name == "code" && isTokenLike(value) && (oauthContext.MatchString(query) || oauthContext.MatchString(path)):
			f.add(KindOAuth, name, value)
		case len(value) < 16 || !isOpaque(value):
		case signatureWords[strings.ToLower(name)]:
			f.signature(KindToken, name, value)
		case name == "ticket", o.sent && f.granted[value] && !namesData(name), len(name) <= 4 && !namesData(name) && isLinkPath(path):
			f.suspect(KindToken, name, value, unlessID|unlessMinted)
		case name == "key" && isBareKey(value):
			f.suspect(KindAPIKey, name, value, unlessMinted)
		}
		f.field(name, value, o)
	}
}

func isLinkPath(path string) bool {
	segments := pathSegments(path)
	return len(segments) > 0 && !fileName.MatchString(path) && hasWord(segments[len(segments)-1], linkWords)
}

func percentDecoded(value string) string {
	if decoded, err := url.PathUnescape(value); err == nil && utf8.ValidString(decoded) {
		return decoded
	}
	return value
}
