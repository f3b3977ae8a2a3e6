package redact

import (
	"slices"
	"strings"
)

// A meaning is what a field's name says about its value.
type meaning struct {
	// kind is empty for an ordinary name.
	kind string
	// vague names, such as "auth" or "license_key", also hold ordinary words.
	vague bool
	// doubt tells when even a random value under the name is no secret.
	doubt doubt
	// plural names hold their secrets in a list or a map.
	plural bool
	// owned is set for a password that is said to be something's, as in "wifi_password". With service
	// set too, as in "db_password", that is a setting and hardly ever a form's label.
	owned, service bool
	// codes are short, and made to be written down.
	codes bool
}

// kindCursor is the kind of a pagination token, which is no secret.
const kindCursor = "cursor"

var (
	passwordWords = set("password passwd pwd passphrase passcode pw passwort cvv cvc")
	// wholePasswordNames mean something else as part of a name: boardingPass, mapPin.
	wholePasswordNames = set("pass pin otp totp userpass newpass oldpass pincode otpcode mfacode totpcode")
	services           = set("db database mail smtp imap ftp sftp ssh ldap redis mysql postgres pg mongo rabbitmq proxy keystore")
	// passOwners, like services, make a password of "pass".
	passOwners = set("email admin root user auth key store")
	// formWords go with "password" in the names of a form's fields and messages.
	formWords = set(`new old current confirm repeat retype verify enter your invalid wrong incorrect weak strong bad missing empty
		short long reset change update set save lost forgot forgotten recover generate copy label placeholder hint error err msg
		message title text field input btn button icon login signin sign with no the type form toggle`)
	qualifiers  = set("confirmation confirm again repeat retype verify new old current value hash plain v base pem hex encoded list map")
	pagingWords = set(`page paging pagination next prev previous cursor continuation continue sync delta resume
		after before offset scroll marker idempotency cancel cancellation design color change`)
	flagWords  = set("is has show hide forgot require requires needs use")
	oauthWords = set("access refresh id oauth bearer")
	// tokenOwners make a credential of "token", whatever else the name holds.
	tokenOwners = set("auth authentication session security secret private personal user bot admin login password email reset")
	keyOwners   = set("api access secret private auth encryption signing totp otp mfa recovery")
	// vagueKeyOwners also stand before the keys of a map.
	vagueKeyOwners = set("app application subscription client license master service functions account")
	// plainKeyOwners stand before a key that proves nothing.
	plainKeyOwners = set(`public pub publishable site ssh gpg pgp host cache idempotency primary foreign unique partition sort row range
		object storage s file image blob asset media translation message route query data item node parent group issue project entity
		record document doc content build version index lookup search dedupe dedup websocket vapid verification`)
	codeOwners  = set("recovery backup scratch rescue emergency")
	vagueWords  = set("jwt auth authorization authentication bearer credential")
	plurals     = set("tokens secrets keys apikeys passwords codes credentials")
	joinedNames = map[string]meaning{
		"apikey": {kind: KindAPIKey}, "appkey": {kind: KindAPIKey, vague: true}, "apitoken": {kind: KindAPIKey},
		"accesstoken": {kind: KindOAuth}, "refreshtoken": {kind: KindOAuth}, "idtoken": {kind: KindOAuth},
		"authorizationcode": {kind: KindOAuth}, "authcode": {kind: KindOAuth}, "devicecode": {kind: KindOAuth},
		"samlresponse": {kind: KindOAuth}, "clientsecret": {kind: KindOAuth}, "clientassertion": {kind: KindOAuth},
		"authtoken": {kind: KindToken}, "sessiontoken": {kind: KindToken}, "jsessionid": {kind: KindToken}, "phpsessid": {kind: KindToken},
		"session": session, "sid": session, "sessionid": session, "sessionkey": session, "xsessionid": session,
		"xamzsignature": {kind: KindToken}, "xgoogsignature": {kind: KindToken},
		"mnemonic": {kind: KindToken, codes: true}, "seedphrase": {kind: KindToken, codes: true}, "recoveryphrase": {kind: KindToken, codes: true},
		"authenticitytoken": csrf, "requestverificationtoken": csrf, "wpnonce": csrf, "xwpnonce": csrf,
	}
	// A session or a CSRF token that the page makes up itself proves nothing to a server.
	session = meaning{kind: KindToken, vague: true, doubt: unlessMinted}
	csrf    = meaning{kind: KindCSRF, doubt: unlessMinted}

	// identityWords name a field that may equal a password such as "admin" without being it.
	identityWords = set(`user username login email name account role roles type kind method mode field id u
		scope group tenant realm provider strategy action event label page view tab q query search`)
	idWords   = set("id ids uuid guid pk sha hash etag commit digest checksum fingerprint")
	dataWords = set(`name username user email role theme lang language locale state nonce url uri path redirect expires expiry version
		variant bucket cohort experiment address prefix hint by at owner client type scope scopes description title label symbol kid challenge`)
	signatureWords = set("sig sign signature hmac")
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

func hasWord(name string, of map[string]bool) bool { return hasAny(words(name), of) }

func hasAny(parts []string, of map[string]bool) bool {
	return slices.ContainsFunc(parts, func(w string) bool { return of[w] })
}

func lastWord(name string) string {
	if parts := words(name); len(parts) > 0 {
		return parts[len(parts)-1]
	}
	return ""
}

func namesData(name string) bool {
	last := lastWord(name)
	return dataWords[last] || idWords[last]
}

// meaningOf reads the name of a header, cookie, field or storage item.
func meaningOf(name string) meaning {
	parts := words(name)
	for len(parts) > 1 && qualifiers[parts[len(parts)-1]] {
		parts = parts[:len(parts)-1]
	}
	if len(parts) == 0 {
		return meaning{}
	}
	last := &parts[len(parts)-1]
	plural := plurals[*last]
	if plural {
		*last = strings.TrimSuffix(*last, "s")
	}
	m := meaningOfWords(parts)
	m.plural = plural && m.kind != "" && m.kind != kindCursor && m.doubt&unlessID == 0
	return m
}

func meaningOfWords(parts []string) meaning {
	joined, last, previous := strings.Join(parts, ""), parts[len(parts)-1], ""
	if len(parts) > 1 {
		previous = parts[len(parts)-2]
	}
	switch {
	case passwordWords[last], wholePasswordNames[joined], strings.HasSuffix(last, "password"), last == "pass" && (passOwners[previous] || services[previous]):
		if len(parts) > 1 && flagWords[parts[0]] {
			return meaning{}
		}
		owned := len(parts) > 1 && !hasAny(parts, formWords)
		return meaning{kind: KindPassword, vague: wholePasswordNames[joined], owned: owned, service: owned && hasAny(parts, services)}
	case (strings.Contains(joined, "csrf") || strings.Contains(joined, "xsrf")) &&
		(strings.HasSuffix(last, "srf") || strings.HasSuffix(last, "token")):
		return csrf
	case joinedNames[joined].kind != "":
		return joinedNames[joined]
	case joinedNames[last].kind != "":
		return joinedNames[last]
	case last == "token" && oauthWords[previous]:
		return meaning{kind: KindOAuth}
	case last == "key" && keyOwners[previous], last == "token" && previous == "api":
		return meaning{kind: KindAPIKey}
	case last == "secret", last == "token" && tokenOwners[previous], last == "seed" && keyOwners[previous]:
		return meaning{kind: KindToken}
	case last == "code" && codeOwners[previous]:
		return meaning{kind: KindToken, codes: true}
	case vagueWords[last]:
		return meaning{kind: KindToken, vague: true}
	case hasAny(parts, pagingWords):
		return meaning{kind: kindCursor}
	case last == "token":
		return meaning{kind: KindToken, vague: true}
	case last == "key" && vagueKeyOwners[previous]:
		return meaning{kind: KindAPIKey, vague: true}
	case last == "key" && previous != "" && !hasAny(parts, plainKeyOwners):
		return meaning{kind: KindAPIKey, vague: true, doubt: unlessID | unlessMinted}
	}
	return meaning{}
}

func set(list string) map[string]bool {
	members := map[string]bool{}
	for word := range strings.FieldsSeq(list) {
		members[word] = true
	}
	return members
}
