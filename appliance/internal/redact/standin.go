package redact

import (
	"crypto/rand"
	"encoding/base64"
	"math/big"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

var (
	uuidShape = regexp.MustCompile(`^(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)
	hexShape  = regexp.MustCompile(`^([0-9a-f-]{8,}|[0-9A-F-]{8,})$`)
	// keyPrefix says what sort of key follows; apps check it and it is no secret.
	keyPrefix = regexp.MustCompile(`^(?:` + keyPrefixes + `|pk_(?:live|test)_|s:)`)
)

// keyPrefixes give a secret away whatever its length, where gitleaks knows one length or none.
const keyPrefixes = `(?:[sr]k_(?:live|test)_|whsec_|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|AKIA|ASIA|AIza|ya29\.|SG\.|npm_|sk-(?:proj-|ant-)?)`

// newStandIn draws a value with the secret's length, kinds of character and
// punctuation. Keeping the punctuation keeps every encoding of it the same length.
func newStandIn(e *entry) string {
	const draws = 200
	var drawn string
	for try := 0; drawn == "" || drawn == e.Value || try < draws && len(drawn) < 512 && addsBase64Signs(e.Value, drawn); try++ {
		drawn = draw(e)
	}
	return drawn
}

func draw(e *entry) string {
	kind, secret := e.Kind, e.Value
	if kind == KindCard && isCardNumber(secret) {
		return drawCardNumber(secret)
	}
	chars, kept := []rune(secret), 0
	if prefix := max(e.prefix, len(keyPrefix.FindString(secret))); kind != KindPassword && len(secret) >= prefix+8 {
		kept = prefix
	}
	isHex, isUUID, isBase32 := hexShape.MatchString(secret[kept:]), uuidShape.MatchString(secret), base32Shape.MatchString(secret[kept:])
	// A secret that is mostly punctuation would give itself away by its shape.
	tooTelling := 2*countFunc(secret, func(c rune) bool { return isAlnum(c) || c >= utf8.RuneSelf }) <= len(chars)
	for i := kept; i < len(chars); i++ {
		const version, variant = 14, 19
		switch c := chars[i]; {
		case isUUID && (i == version || i == variant):
		case kind == KindJWT && i == len(chars)-1 && len(chars)%4 != 0:
			chars[i] = rune("AQgw"[pick(0, 3)]) // strict decoders refuse stray bits
		case isDigit(c) && isBase32:
			chars[i] = pick('2', '7')
		case isDigit(c) && i == 0:
			chars[i] = pick('1', '9') // it may be a JSON number
		case isHex && isLower(c):
			chars[i] = pick('a', 'f')
		case isHex && isUpper(c):
			chars[i] = pick('A', 'F')
		default:
			chars[i] = drawLike(c, tooTelling)
		}
	}
	return string(chars)
}

func drawLike(c rune, punctuationToo bool) rune {
	switch {
	case isDigit(c):
		return pick('0', '9')
	case isUpper(c):
		return pick('A', 'Z')
	case c < utf8.RuneSelf && !isLower(c) && !punctuationToo:
		return c
	case c < utf8.RuneSelf:
		return pick('a', 'z')
	case c <= unicode.MaxLatin1:
		return pick('à', 'ö')
	case utf8.RuneLen(c) == 2:
		return pick('а', 'я')
	case utf8.RuneLen(c) == 3:
		return pick('一', '鿋')
	}
	return pick('🐀', '🐽')
}

// addsBase64Signs reports whether base64 of the stand-in has a + or / where the
// secret's has none. Nothing would then tell how the page writes that sign.
func addsBase64Signs(secret, standIn string) bool {
	for _, pad := range []string{"", " ", "  "} {
		before := base64.StdEncoding.EncodeToString([]byte(pad + secret))
		for i, digit := range []byte(base64.StdEncoding.EncodeToString([]byte(pad + standIn))) {
			if (digit == '+' || digit == '/') && i < len(before) && before[i] != digit {
				return true
			}
		}
	}
	return false
}

// embed makes the stand-in of a secret that contains another contain that one's stand-in.
func embed(outer, inner *entry) {
	if len(inner.StandIn) != len(inner.Value) || len(outer.StandIn) != len(outer.Value) {
		return
	}
	if at := strings.Index(outer.Value, inner.Value); at >= 0 {
		outer.StandIn = outer.StandIn[:at] + inner.StandIn + outer.StandIn[at+len(inner.StandIn):]
	}
}

func pick(low, high rune) rune {
	n, _ := rand.Int(rand.Reader, big.NewInt(int64(high-low+1))) // the system's source does not fail
	return low + rune(n.Int64())
}
