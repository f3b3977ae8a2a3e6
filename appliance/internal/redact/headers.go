package redact

import (
	"net/http"
	"regexp"
	"strings"
)

func (f *finder) headers(header http.Header, o origin) {
	o.header = true
	for _, name := range sortedKeys(header) {
		for _, value := range header[name] {
			f.header(name, value, o)
		}
	}
}

func (f *finder) header(name, value string, o origin) {
	switch lower := strings.ToLower(name); {
	case f.rules.keeps(name) || f.rules.adds(name):
		f.field(name, value, o)
	case lower == "cookie":
		for pair := range strings.SplitSeq(value, ";") {
			cookieName, cookieValue, _ := strings.Cut(strings.TrimSpace(pair), "=")
			f.cookie(cookieName, cookieValue, false)
		}
	case lower == "set-cookie":
		f.cookie(parseSetCookie(value))
	case lower == "authorization" || lower == "proxy-authorization":
		if token := value[strings.LastIndexByte(value, ' ')+1:]; !f.authorization(name, value) && isTokenLike(token) {
			f.add(KindAuth, name, token)
		}
	case lower == "sec-websocket-protocol":
		for protocol := range strings.SplitSeq(value, ",") {
			if protocol = strings.TrimSpace(protocol); len(protocol) >= 20 && isOpaque(protocol) && !protocolName.MatchString(protocol) {
				f.add(KindToken, name, protocol)
			}
		}
	case lower == "www-authenticate", lower == "if-none-match", lower == "if-match", lower == "if-range":
	default:
		f.field(name, value, o)
	}
}

// parseSetCookie takes any bytes, as a browser does and net/http does not.
func parseSetCookie(line string) (name, value string, httpOnly bool) {
	pair, attributes, _ := strings.Cut(line, ";")
	name, value, _ = strings.Cut(strings.TrimSpace(pair), "=")
	return name, value, strings.Contains(strings.ToLower(attributes), "httponly")
}

var (
	protocolName = regexp.MustCompile(`^(v?\d{1,2}|[a-z]{1,14}\d?)([.+_-](v?\d{1,2}|[a-z]{1,14}\d?))+$`)
	authScheme   = regexp.MustCompile(`^(?i)(bearer|basic|token|jwt|apikey|api-key|key|oauth|dpop|negotiate|ntlm|digest|hawk|hmac\S*|signature|aws4-\S+) +(\S.*)$`)
	authProof    = regexp.MustCompile(`(?i)(response|signature|token|mac)="?([^",\s]{8,})`)
)

// authorization finds the secret in a value such as "Bearer …".
func (f *finder) authorization(name, value string) bool {
	m := authScheme.FindStringSubmatch(value)
	if m == nil {
		return false
	}
	isHeader := strings.HasSuffix(strings.ToLower(name), "authorization")
	if decoded, ok := decodeBase64(m[2]); ok && strings.EqualFold(m[1], "basic") {
		if user, password, ok := strings.Cut(fromLatin1(decoded), ":"); ok {
			f.userAndPassword(name, user, password)
			return true
		}
	}
	proofs := authProof.FindAllStringSubmatch(m[2], -1)
	for _, proof := range proofs {
		if strings.EqualFold(proof[1], "token") {
			f.add(KindAuth, name, percentDecoded(proof[2]))
		} else {
			f.signature(KindAuth, name, percentDecoded(proof[2]))
		}
	}
	switch {
	case proofs != nil, !isOpaque(m[2]) && (!isHeader || isBlank(m[2]) || strings.Contains(m[2], " ")):
	case strings.HasPrefix(strings.ToLower(m[1]), "hmac"):
		f.signature(KindAuth, name, m[2])
	default:
		f.add(KindAuth, name, m[2])
	}
	return true
}

func (f *finder) userAndPassword(name, user, password string) {
	switch {
	case !isBlank(password) && !notASecret.MatchString(password):
		f.add(KindPassword, name, password)
	case isTokenLike(user) && password == "" || len(user) >= 16 && isOpaque(user): // many APIs take a key as the user's name
		f.add(KindAPIKey, name, user)
	}
}

var (
	loginCookie = regexp.MustCompile(`(?i)sess|(^|[^a-z])s?sid|sid$|auth($|[^o]|ori[sz])|token|jwt|login|logged|remember|[cx]srf|identity|credential|secret|ticket|^__(Host|Secure)-|\.AspNet`)
	trackCookie = regexp.MustCompile(`(?i)^(_ga|_gid|_gcl|_gat|__utm|_fb|_hj|_pk_|_cl[cs]k|ajs_|amp_|mp_|ph_|optanon)|consent`)
)

func (f *finder) cookie(name, value string, httpOnly bool) {
	value = percentDecoded(strings.Trim(value, `"`))
	switch m := f.meaningOf(name); {
	case f.rules.keeps(name) || f.rules.adds(name):
		f.field(name, value, origin{})
	case !httpOnly && f.holdsSecretsInside(name, value, origin{}):
	case m.kind == KindPassword:
		f.field(name, value, origin{sent: true})
	case f.authorization(name, value):
	case isBlank(value) || trackCookie.MatchString(name):
	case f.isLoginCookie(name, value, httpOnly):
		if m.kind == KindCSRF {
			f.suspect(KindCSRF, name, value, m.doubt)
		} else {
			f.add(KindCookie, name, value)
		}
	case httpOnly && isServerKey(name, value), len(value) >= 20 && isOpaque(value) && !namesData(name):
		f.suspect(KindCookie, name, value, unlessMinted)
	default:
		f.text(name, value, origin{})
	}
}

// isServerKey takes less proof, for a cookie that only the server reads.
func isServerKey(name, value string) bool {
	return (isOnePiece(value) || isRandom(value)) && !strings.Contains(value, "://") && (len(value) >= 20 || len(value) >= 12 && !namesData(name))
}

// isLoginCookie trusts a name more when the server hides the cookie from the page.
func (f *finder) isLoginCookie(name, value string, httpOnly bool) bool {
	switch {
	case f.namesSecret(name) && f.meaningOf(name).doubt&unlessID == 0:
		return len(value) >= 4 && (httpOnly || isRandom(value) ||
			(isTokenLike(value) || strings.ContainsFunc(value, isDigit)) && !edition.MatchString(value))
	case loginCookie.MatchString(name):
		return isOpaque(value) || httpOnly && len(value) >= 8 && !namesData(name)
	}
	return false
}

func fromLatin1(data []byte) string {
	var text strings.Builder
	for at := 0; at < len(data); {
		r := literal(data, at)
		text.WriteRune(r.char)
		at = r.end
	}
	return text.String()
}
