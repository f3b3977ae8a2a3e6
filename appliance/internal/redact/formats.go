package redact

import (
	"cmp"
	"iter"
	"regexp"
	"strings"
)

// formats finds the secrets in text that are known by their looks.
func (f *finder) formats(name, text string) {
	f.armoured(name, text)
	for start, end := range randomRuns(text) {
		f.run(name, text, start, end)
	}
	f.patterns(name, text)
}

var inKey = func() (table [256]bool) {
	for _, b := range []byte(stdAlphabet + "-_.=~|") {
		table[b] = true
	}
	return table
}()

// randomRuns yields the stretches of text that could hold a key, which keeps large bodies fast.
func randomRuns(text string) iter.Seq2[int, int] {
	const shortest, longest = 16, 16 << 10
	return func(yield func(start, end int) bool) {
		for at := 0; at < len(text); at++ {
			start := at
			for at < len(text) && inKey[text[at]] {
				at++
			}
			if at-start < shortest || at-start > longest {
				continue
			}
			// The n of \n and the digits of %20 belong to what stands before.
			if start > 0 && opensEscape(text[start-1]) {
				all := readings([]byte(text[start-1:start+shortest]), 0, escapeLayers)
				start += all[len(all)-1].end - 1
			}
			if run := strings.TrimRight(text[start:at], "."); (hasRandomPart(run) || keyPrefix.MatchString(run)) && !yield(start, start+len(run)) {
				return
			}
		}
	}
}

func hasRandomPart(run string) bool {
	for part := range strings.FieldsFuncSeq(run, func(c rune) bool { return c == '.' || c == '=' }) {
		if len(part) >= 10 && isRandom(part) {
			return true
		}
	}
	return false
}

var (
	jwtShape    = regexp.MustCompile(`\beyJ[\w-]{8,}={0,2}\.[\w-]{2,}={0,2}\.[\w-]{8,}`)
	prefixedKey = regexp.MustCompile(`(?:^|=)(` + keyPrefixes + `[\w.-]{16,})$`)
)

func (f *finder) run(name, text string, start, end int) {
	run := text[start:end]
	if strings.Contains(run, "eyJ") {
		for _, token := range jwtShape.FindAllString(run, -1) {
			if _, ok := jwtSignature(token); ok {
				f.add(KindJWT, cmp.Or(name, "JWT"), token)
			}
		}
	}
	if strings.HasSuffix(text[:start], "Bearer ") && isOpaque(run) {
		f.add(KindAuth, cmp.Or(name, "Bearer"), run)
	}
	if uuidShape.MatchString(run) && name == "id" {
		return
	}
	for key := range knownKeys(name, text, start, end) {
		if e := f.suspect(KindAPIKey, cmp.Or(name, key.rule), key.value, key.doubt); e != nil && e.Value == key.value {
			e.prefix = max(e.prefix, key.prefix)
		}
	}
	if m := prefixedKey.FindStringSubmatch(run); m != nil && isKeyBody(strings.TrimPrefix(m[1], keyPrefix.FindString(m[1]))) {
		f.add(KindAPIKey, cmp.Or(name, "secret key"), m[1])
	}
}

// isKeyBody asks little of what follows a key's prefix, for some random text can be read aloud.
func isKeyBody(text string) bool { return isRandom(text) || isOnePiece(text) }

var (
	armour = regexp.MustCompile(`(?s)^-----BEGIN ([A-Z0-9 ]+)-----(.*?)(?:-----END|…|$)`)
	// lineBreak is also written as an escape, or as the gap between two strings that a script joins.
	lineBreak  = regexp.MustCompile(`\\+[rn]|<br ?/?>|[\r\n]+|["']\s*[+,]\s*["']`)
	base64Line = regexp.MustCompile(`^[A-Za-z0-9+/]+={0,2}$`)
)

// armoured finds private keys in PEM, OpenSSH and PGP form, encrypted or not, and notes public ones.
func (f *finder) armoured(name, text string) {
	const opening, longest = "-----BEGIN ", 64 << 10
	for at := strings.Index(text, opening); at >= 0; at = strings.Index(text, opening) {
		m := armour.FindStringSubmatch(text[at:min(len(text), at+longest)])
		if text = text[at+len(opening):]; m == nil {
			continue
		}
		switch body := armouredLines(m[2]); {
		case len(body) < 40:
		case strings.Contains(m[1], "PRIVATE KEY"), strings.Contains(m[1], "SECRET KEY"):
			f.add(KindAPIKey, cmp.Or(name, "private key"), body)
		case m[1] == "PUBLIC KEY":
			f.publicPEM(body)
		}
	}
}

// armouredLines returns the base64 lines of a key, without its headers and checksum.
func armouredLines(content string) string {
	var lines []string
	for _, line := range lineBreak.Split(strings.ReplaceAll(content, `\/`, "/"), -1) {
		// In an environment variable, spaces stand for the line breaks.
		for _, part := range strings.Fields(strings.Trim(line, `"' `)) {
			isFirst := lines == nil && len(part) >= 40
			if base64Line.MatchString(part) && (isFirst || lines != nil) {
				lines = append(lines, part)
			} else if lines != nil {
				return strings.Join(lines, "\n")
			}
		}
	}
	return strings.Join(lines, "\n")
}

var (
	groupedBase32 = regexp.MustCompile(`^(?:[A-Z2-7]{4}(?:[ -][A-Z2-7]{4}){3,}|[a-z2-7]{4}(?:[ -][a-z2-7]{4}){3,})\b`)
	groupedDigits = regexp.MustCompile(`^\d{4}(?:[ -]\d{4,6}){2,}(?:[ -]\d{3}\b)?`)
	groupBefore   = regexp.MustCompile(`\d[ -]$|[\w-]$`)
)

// groupedKeys finds card numbers and authenticator keys that are written in groups of four.
func (f *finder) groupedKeys(name, text string) {
	for at := 0; at+17 <= len(text); at++ {
		gap := text[at+4]
		if gap != ' ' && gap != '-' || (text[at+9] != gap || text[at+14] != gap) && text[at+11] != gap || groupBefore.MatchString(text[max(0, at-2):at]) {
			continue
		}
		if number := groupedDigits.FindString(text[at:]); isCardNumber(number) {
			f.suspect(KindCard, cmp.Or(name, "card number"), number, unlessID)
		} else if key := groupedBase32.FindString(text[at:]); key != "" && isRandom(key) && (!isProse(key) || len(key) >= 39 && key == strings.ToUpper(key)) && !hexShape.MatchString(ungrouped(key)) {
			f.suspect(KindToken, cmp.Or(name, "authenticator key"), key, unlessID)
			at += len(key)
		}
	}
}
