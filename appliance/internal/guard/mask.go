package guard

import (
	"net/url"
	"regexp"
	"strings"
)

const masked = "***"

var (
	secretName = regexp.MustCompile(`token|secret|passw|pwd|credential|signature|session|cookie|csrf|xsrf|jwt|bearer|ticket|assertion|saml|verifier|` +
		`key$|auth$|authoriz|(^|[^a-z])(code|sig|sid|otp|pin|pass|state|nonce|hmac)$`)
	// secretValue is a JWT, or a long run of the characters of hex and base64.
	secretValue = regexp.MustCompile(`eyJ[\w-]{6,}\.|[\w+=-]{24,}|^[A-Za-z0-9+/]{32,}=*$`)
	pair        = regexp.MustCompile(`([?&#;])([^?&#;=]*=)?([^&#;]*)`)
	urlInText   = regexp.MustCompile(`(?i)\b[a-z][a-z0-9+.-]*://[^\s"<>]+`)
)

// MaskURL returns a URL, or a path with its query, fit for a log. It hides the
// user name and password, and each value in the query or fragment whose name
// or shape suggests a secret. Everything else stays as written.
func MaskURL(address string) string { return mask(address, 0) }

func mask(address string, depth int) string {
	const deepest = 3
	if depth > deepest {
		return masked
	}
	if bare := withoutUser(address); bare != address {
		scheme, _, _ := split(address)
		start := len(scheme)
		if scheme != "" {
			start += len("://")
		}
		address = bare[:start] + masked + "@" + bare[start:]
	}
	return pair.ReplaceAllStringFunc(address, func(text string) string {
		parts := pair.FindStringSubmatch(text)
		lead, name, value := parts[1], parts[2], parts[3]
		plain := unescape(value)
		switch {
		case value == "":
			return text
		case secretName.MatchString(strings.ToLower(strings.TrimSuffix(unescape(name), "="))):
		case strings.ContainsAny(plain, "?#") || strings.Contains(plain, "://"):
			// A route, or an address to return to, has a query of its own.
			if inner := mask(plain, depth+1); !strings.Contains(inner, masked) {
				return text
			} else if plain == value {
				return lead + name + inner
			}
		case !secretValue.MatchString(plain) || !strings.ContainsAny(plain, "0123456789"):
			return text
		}
		return lead + name + masked
	})
}

// MaskText is [MaskURL] for each URL in a message.
func MaskText(text string) string { return urlInText.ReplaceAllStringFunc(text, MaskURL) }

func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}
