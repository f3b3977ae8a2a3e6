package redact

import (
	"encoding/json"
	"regexp"
	"strings"
)

// A format is a secret that is known by its looks. Its pattern is tried only
// where its opening occurs, which keeps large bodies fast.
type format struct {
	kind, name, opening string
	pattern             *regexp.Regexp
}

func newFormat(kind, name, opening, rest string) format {
	return format{kind, name, opening, regexp.MustCompile(`^` + regexp.QuoteMeta(opening) + rest)}
}

var formats = []format{
	newFormat(KindAPIKey, "AWS access key", "AKIA", `[A-Z0-9]{16}\b`),
	newFormat(KindAPIKey, "AWS access key", "ASIA", `[A-Z0-9]{16}\b`),
	newFormat(KindAPIKey, "Google API key", "AIza", `[\w-]{35}`),
	newFormat(KindOAuth, "Google access token", "ya29.", `[\w.-]{20,}`),
	newFormat(KindAPIKey, "Stripe key", "sk_", `(?:live|test)_[A-Za-z0-9]{10,}`),
	newFormat(KindAPIKey, "Stripe key", "rk_", `(?:live|test)_[A-Za-z0-9]{10,}`),
	newFormat(KindAPIKey, "webhook secret", "whsec_", `[A-Za-z0-9]{20,}`),
	newFormat(KindAPIKey, "GitHub token", "gh", `[pousr]_[A-Za-z0-9]{30,}`),
	newFormat(KindAPIKey, "GitHub token", "github_pat_", `\w{30,}`),
	newFormat(KindAPIKey, "GitLab token", "glpat-", `[\w-]{20,}`),
	newFormat(KindAPIKey, "Slack token", "xox", `[abprs]-[A-Za-z0-9-]{10,}`),
	newFormat(KindAPIKey, "SendGrid key", "SG.", `[\w-]{16,}\.[\w-]{16,}`),
	newFormat(KindAPIKey, "npm token", "npm_", `[A-Za-z0-9]{36}`),
	newFormat(KindAPIKey, "secret key", "sk-", `(?:(?:proj|ant)-[\w-]{32,}|[A-Za-z0-9]{32,})`),
	newFormat(KindAPIKey, "private key", "-----BEGIN ", `[A-Z ]*PRIVATE KEY-----\s+([A-Za-z0-9+/=\s]{40,}?)\s+-----END`),
	newFormat(KindAuth, "Bearer", "Bearer ", `([\w.~+/-]{16,}=*)`),
	newFormat(KindJWT, "JWT", "eyJ", `[\w-]{8,}={0,2}\.[\w-]{2,}={0,2}\.[\w-]{8,}`),
}

// eachFormat calls found for every secret in text that is known by its looks.
func eachFormat(text string, found func(f format, value string)) {
	for _, f := range formats {
		for at := 0; ; at += len(f.opening) {
			next := strings.Index(text[at:], f.opening)
			if next < 0 {
				break
			}
			at += next
			if midWord(text, at) {
				continue
			}
			if m := f.pattern.FindStringSubmatch(text[at:]); m != nil && isFormat(f, m[len(m)-1]) {
				found(f, m[len(m)-1])
			}
		}
	}
}

func midWord(text string, at int) bool {
	if at == 0 || !isAlnum(rune(text[at-1])) {
		return false
	}
	before := unescaped([]byte(text[max(0, at-12):at]))
	return isAlnum(rune(before[len(before)-1]))
}

func isFormat(f format, value string) bool {
	switch f.kind {
	case KindJWT:
		_, ok := jwtSignature(value)
		return ok
	case KindAuth:
		return isOpaque(value)
	}
	return true
}

// jwtSignature returns the part of a JWT that proves it, which is empty in an unsigned one.
func jwtSignature(value string) (string, bool) {
	parts := strings.SplitN(value, ".", 4)
	if len(parts) != 3 || !strings.HasPrefix(value, "ey") {
		return "", false
	}
	header, ok := decodeBase64(parts[0])
	var fields struct{ Alg, Typ string }
	return parts[2], ok && json.Unmarshal(header, &fields) == nil && fields.Alg+fields.Typ != ""
}
