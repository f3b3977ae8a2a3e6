package redact

import (
	"regexp"
	"slices"
	"strings"
)

var (
	passwordWords = set("password passwd pwd passphrase passcode pw passwort")
	// wholePasswordNames mean something else as part of a name: boardingPass, mapPin.
	wholePasswordNames = set("pass pin otp totp cvv cvc userpass newpass oldpass pincode otpcode mfacode totpcode")
	qualifiers         = set("confirmation confirm again repeat retype verify new old current value hash plain v")
	pagingWords        = set(`page paging pagination next prev previous cursor continuation continue sync delta resume
		after before offset scroll marker idempotency cancel cancellation design color change`)
	flagWords   = set("is has show hide forgot require requires needs use")
	oauthWords  = set("access refresh id oauth bearer")
	keyOwners   = set("api access secret private app application subscription auth client license master service functions")
	tokenWords  = set("token secret jwt auth authorization authentication bearer credential credentials session sid")
	joinedNames = map[string]string{
		"apikey": KindAPIKey, "appkey": KindAPIKey, "apitoken": KindAPIKey, "accesstoken": KindOAuth,
		"refreshtoken": KindOAuth, "idtoken": KindOAuth, "authorizationcode": KindOAuth, "authcode": KindOAuth,
		"devicecode": KindOAuth, "samlresponse": KindOAuth, "clientsecret": KindOAuth, "clientassertion": KindOAuth,
		"authtoken": KindToken, "sessionid": KindToken, "sessionkey": KindToken, "sessiontoken": KindToken,
		"jsessionid": KindToken, "phpsessid": KindToken, "xamzsignature": KindToken, "xgoogsignature": KindToken,
		"authenticitytoken": KindCSRF, "requestverificationtoken": KindCSRF, "wpnonce": KindCSRF, "xwpnonce": KindCSRF,
	}
	// identityWords name a field that may equal a password such as "admin" without being it.
	identityWords = set(`user username login email name account role roles type kind method mode field id u
		scope group tenant realm provider strategy action event label page view tab q query search`)
)

// words splits a name at punctuation, digits and changes of case.
func words(name string) []string {
	var all []string
	start := -1
	for i := 0; i <= len(name); i++ {
		isLetter := i < len(name) && (isLower(rune(name[i])) || isUpper(rune(name[i])))
		if start >= 0 && (!isLetter || beginsWord(name, i)) {
			all, start = append(all, strings.ToLower(name[start:i])), -1
		}
		if isLetter && start < 0 {
			start = i
		}
	}
	return all
}

func beginsWord(name string, i int) bool {
	return isUpper(rune(name[i])) && (isLower(rune(name[i-1])) || i+1 < len(name) && isLower(rune(name[i+1])))
}

func hasWord(name string, of map[string]bool) bool {
	return slices.ContainsFunc(words(name), func(w string) bool { return of[w] })
}

// kindOfName is the kind of secret that a field of this name holds, or "".
func kindOfName(name string) string {
	parts := words(name)
	for len(parts) > 1 && qualifiers[parts[len(parts)-1]] {
		parts = parts[:len(parts)-1]
	}
	if len(parts) == 0 {
		return ""
	}
	joined, last, previous := strings.Join(parts, ""), parts[len(parts)-1], ""
	if len(parts) > 1 {
		previous = parts[len(parts)-2]
	}
	switch {
	case len(parts) > 1 && flagWords[parts[0]]:
		return ""
	case passwordWords[last], wholePasswordNames[joined], strings.HasSuffix(last, "password"):
		return KindPassword
	case (strings.Contains(joined, "csrf") || strings.Contains(joined, "xsrf")) &&
		(strings.HasSuffix(last, "srf") || strings.HasSuffix(last, "token")):
		return KindCSRF
	case joinedNames[joined] != "":
		return joinedNames[joined]
	case hasWord(name, pagingWords):
		return ""
	case joinedNames[last] != "":
		return joinedNames[last]
	case last == "token" && oauthWords[previous]:
		return KindOAuth
	case last == "key" && keyOwners[previous], last == "token" && previous == "api":
		return KindAPIKey
	case last == "id" && previous == "session" && parts[0] == "x", tokenWords[last]:
		return KindToken
	}
	return ""
}

var (
	// label is a word, a translation key or a constant where a secret could stand.
	label       = regexp.MustCompile(`^([A-Z][a-z]+([-_]?[A-Z]?[a-z]+)?|[A-Z]{2,5}(-[A-Za-z][a-z]+)+|[A-Z]+(_[A-Z]+)+|[a-z]+([._:][a-z][A-Za-z]*)*[.:][a-z][A-Za-z_]*)[:*.!]?$`)
	notAToken   = regexp.MustCompile(`^(\w+://|/[a-z_-]+(/|$)|0x[0-9a-fA-F]{40}$|\d{4}-\d\d-\d\d|\d{10}(\d{3})?$|[{\[<#$]|[^@]+@[^@]+\.[a-z]+$)`)
	placeholder = set("true false null undefined none yes no on off deleted expired required include omit same-origin anonymous [redacted] [filtered] redacted")
	loginCookie = regexp.MustCompile(`(?i)sess|(^|[^a-z])s?sid|sid$|auth($|[^o]|ori[sz])|token|jwt|login|logged|remember|[cx]srf|identity|credential|secret|ticket|^__(Host|Secure)-|\.AspNet`)
	trackCookie = regexp.MustCompile(`(?i)^(_ga|_gid|_gcl|_gat|__utm|_fb|_hj|_pk_|_cl[cs]k|ajs_|amp_|mp_|ph_|optanon)|consent`)
	dataWords   = set("id uuid guid name username user email role theme lang language locale state nonce url path redirect expires expiry version variant")
)

func isBlank(value string) bool {
	return strings.Trim(value, "*•●xX. ") == "" || placeholder[strings.ToLower(value)]
}

// isTokenLike reports whether a value could have been made by a machine to prove something.
func isTokenLike(value string) bool {
	return len(value) >= 8 && !isBlank(value) && !label.MatchString(value) && !notAToken.MatchString(value) &&
		!strings.ContainsFunc(value, func(c rune) bool { return c <= ' ' || c > '~' })
}

// isOpaque is stricter: words alone do not pass.
func isOpaque(value string) bool {
	if !isTokenLike(value) {
		return false
	}
	if strings.ContainsFunc(value, isDigit) {
		return true
	}
	return countFunc(value, isUpper) > len(value)/4 && len(value) >= 16 ||
		slices.ContainsFunc(words(value), func(w string) bool { return len(w) >= 16 })
}

func namesData(name string) bool {
	parts := words(name)
	return len(parts) > 0 && dataWords[parts[len(parts)-1]]
}

func isLoginCookie(name, value string, httpOnly bool) bool {
	switch {
	case isBlank(value) || trackCookie.MatchString(name):
		return false
	case kindOfName(name) != "":
		return len(value) >= 4 && (httpOnly || isTokenLike(value) || strings.ContainsFunc(value, isDigit))
	case loginCookie.MatchString(name):
		return isOpaque(value) || !namesData(name) && (isTokenLike(value) || httpOnly && len(value) >= 8)
	case httpOnly:
		return len(value) >= 20 && !strings.Contains(value, "://") || len(value) >= 12 && isOpaque(value) && !namesData(name)
	}
	return len(value) >= 20 && isOpaque(value) && !namesData(name)
}
