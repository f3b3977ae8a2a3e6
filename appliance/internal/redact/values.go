package redact

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

var (
	// label is a word, a translation key or a constant where a secret could stand.
	label = regexp.MustCompile(`^([A-Z][a-z]+([-_]?[A-Z]?[a-z]+)?|[A-Z]{2,5}(-[A-Za-z][a-z]+)+|[A-Z]+(_[A-Z]+)+|[a-z]+([._:][a-z][A-Za-z]*)*[.:][a-z][A-Za-z_]*)[:*.!]?$`)
	// notASecret is an address, a path, a time, a version, a colour, a pattern or a slot in a template.
	notASecret = regexp.MustCompile(`^(\w+://|data:|/[a-z_-]+(/[^+]*[^+=]$|/?$)|\d{4}-\d\d-\d\d([T ]|$)|1\d{9}(\d{3})?$|[~^v]?\d+\.\d+\.\d+$|#[0-9a-fA-F]{6}$|\^.*\$$|` +
		`\$\{.*\}$|\{\{.*\}\}$|\$([A-Z]+(_[A-Z]+)+|PASSWORD|TOKEN|SECRET)$|%[A-Z_]+%$|<[\w -]+>$|\[object )`)
	notAToken   = regexp.MustCompile(`^(0x[0-9a-fA-F]{40}$|[{\[<]|[^@]+@[^@]+\.[a-z]+$)`)
	placeholder = set("true false null undefined none yes no on off deleted expired required include omit same-origin anonymous [redacted] [filtered] redacted")
	// edition holds a year or a version, as the name of a term, a licence or a plan does.
	edition = regexp.MustCompile(`(^|\D)(19|20)\d\d($|\D)|\d\.\d`)
	date    = regexp.MustCompile(`^(19|20)\d\d[01]\d[0-3]\d`)
	// grouped is a key that is written in groups for a person to copy.
	grouped = regexp.MustCompile(`^(?:[A-Z0-9]{4,6}(?:[ -][A-Z0-9]{4,6}){2,}|[a-z0-9]{4,6}(?:[ -][a-z0-9]{4,6}){2,})(?:[ -][A-Za-z0-9]{1,3})?$`)
)

func isBlank(value string) bool {
	return strings.Trim(value, "*•●xX. ") == "" || placeholder[strings.ToLower(value)]
}

// isTokenLike reports whether a value has the form of a token. It may still be made of words.
func isTokenLike(value string) bool {
	return len(value) >= 8 && !strings.ContainsFunc(value, func(c rune) bool { return c <= ' ' || c > '~' }) && !isBlank(value) &&
		!notASecret.MatchString(value) && !notAToken.MatchString(value) && (!label.MatchString(value) || isRandom(value))
}

// isOpaque reports whether a value has the form of a token, and was made by a machine.
func isOpaque(value string) bool { return isRandom(value) && isTokenLike(ungrouped(value)) }

// isOnePiece is true of letters and digits with nothing between them.
func isOnePiece(value string) bool {
	return countFunc(value, isAlnum) == len(value) && strings.ContainsFunc(value, isDigit)
}

var (
	unbrokenRun = regexp.MustCompile(`^([a-z0-9]{24,}|[A-Z0-9]{24,})$`)
	schemeName  = regexp.MustCompile(`(?i)auth|saml|openid|credential|password|token|session|licen[sc]e`)
)

// isUnbroken knows random text that happens to read like words. People mark
// where the words of so long a name begin, unless it names a way to sign in.
func isUnbroken(value string) bool {
	return unbrokenRun.MatchString(value) && countOddities(value) >= 2 && !schemeName.MatchString(value) && !edition.MatchString(value) &&
		(strings.ContainsFunc(strings.TrimRight(value, "0123456789"), isDigit) || countOddities(value) >= 4)
}

// ungrouped takes the gaps out of a key that is written in groups.
func ungrouped(value string) string {
	if !strings.ContainsAny(value, " -") || !grouped.MatchString(value) {
		return value
	}
	return strings.NewReplacer(" ", "", "-", "").Replace(value)
}

// isRandom tells what a machine drew from what a person named: "k3J9xQ0a" from
// "oauth2_pkce". It counts the places at which no word would go on as the value does.
func isRandom(value string) bool {
	// Shorter pieces are abbreviations, and longer ones no words.
	const abbreviation, longestWord = 4, 20
	if len(value) == 36 && uuidShape.MatchString(value) {
		return true
	}
	oddities, length := 0, 0
	for piece := range strings.FieldsFuncSeq(ungrouped(value), func(c rune) bool { return !isAlnum(c) }) {
		if length += len(piece); len(piece) <= abbreviation {
			continue
		}
		n := countOddities(piece)
		if len(piece) >= 16 && hexShape.MatchString(piece) && !date.MatchString(piece) || len(piece) >= longestWord && n > len(piece)/6 {
			return true
		}
		oddities += n
	}
	return oddities >= 3 && oddities*5 >= length
}

// consonantPairs are the consonants that follow each other in words.
var consonantPairs = func() (table [26][26]bool) {
	for pair := range set(`bb bj bl br bs bt cc ch ck cl cr cs ct db dd dg dl dm dr ds dw ff fl fr fs ft gg gh gl gm gn gr gs hl hm hn hr ht
		kl kn ks lb lc ld lf lg lk ll lm lp ls lt lv mb ml mm mn mp ms nc nd nf ng nk nl nm nn np ns nt nv ph pl pp pr ps pt
		rb rc rd rf rg rk rl rm rn rp rr rs rt rv rw sc sh sk sl sm sn sp ss st sw tc th tl tm tp tr ts tt tw tz wd wh wl wn wr ws xc xp xt`) {
		table[pair[0]-'a'][pair[1]-'a'] = true
	}
	return table
}()

func countOddities(piece string) (n int) {
	digits, consonants := 0, 0
	for i := range len(piece) {
		c, before := rune(piece[i]), rune(piece[max(i, 1)-1])
		if digits++; !isDigit(c) {
			digits = 0
		}
		if consonants++; isDigit(c) || strings.ContainsRune("aeiouy", c|' ') {
			consonants = 0
		}
		switch {
		case i == 0:
		case digits > 4:
			if !date.MatchString(piece[i+1-digits:]) {
				n++
			}
		case isUpper(c) && i+2 < len(piece) && isLower(rune(piece[i+1])) && isLower(rune(piece[i+2])):
			consonants = min(consonants, 1) // A word begins.
		case isDigit(c) != isDigit(before), isUpper(c) && isLower(before), isLower(c) && i > 1 && isUpper(before) && isUpper(rune(piece[i-2])) && i+1 == len(piece):
			n, consonants = n+1, min(consonants, 1)
		case consonants > 4, consonants > 1 && !consonantPairs[before|' '-'a'][c|' '-'a'], before|' ' == 'q' && c|' ' != 'u':
			n++
		}
	}
	return n
}

// isProse reports whether a value is made of words and numbers alone, in any language.
func isProse(value string) bool {
	hasWords := false
	for word := range strings.FieldsSeq(value) {
		word = strings.TrimFunc(word, func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) })
		isLatin := !strings.ContainsFunc(word, func(c rune) bool { return unicode.IsLetter(c) && !unicode.Is(unicode.Latin, c) })
		hasLetters := strings.ContainsFunc(word, unicode.IsLetter)
		if isLatin && hasLetters && (strings.ContainsFunc(word, isPasswordSign) || isRandom(word)) {
			return false
		}
		hasWords = hasWords || hasLetters
	}
	return hasWords
}

func isPasswordSign(c rune) bool { return isDigit(c) || strings.ContainsRune("!@#$%^&*+=~?", c) }

// messageWords are found in what a form says about a password, and in a schema's types.
var messageWords = set(`password passwords passphrase passwort kennwort passe senha wachtwoord is are was be been must cannot can not
	too the your please enter required invalid incorrect wrong missing empty blank short weak mismatch match characters least optional
	string str text varchar boolean field hidden masked set unset unchanged changed enabled disabled`)

// isPassword judges what a server or a file has under a password's name, which is often only a label or a message.
func isPassword(name, value string, m meaning, o origin) bool {
	const shortest, longest = 4, 256
	spaces := strings.Count(value, " ")
	switch {
	case len(value) < shortest, len(value) > longest, isBlank(value), notASecret.MatchString(value), strings.Contains(value, "\n"),
		countFunc(value, isAlnum) < 2, o.script && !isRandom(value) && isProse(value):
		return false
	case o.code:
		// Code has the names of classes and the paths of icons under every name.
		return spaces == 0 && !hasWord(value, passwordWords)
	case m.vague && !o.account:
		return isOpaque(value) || countFunc(value, isDigit) == len(value)
	case !isProse(value):
		return spaces < 2 || spaces < 6 && !hasWord(value, messageWords) && !o.script
	}
	parts := words(value)
	isTranslated := strings.ContainsFunc(value, func(c rune) bool { return c > unicode.MaxASCII })
	repeatsName := slices.ContainsFunc(words(name), func(w string) bool { return !passwordWords[w] && slices.Contains(parts, w) })
	if isTranslated || repeatsName {
		return false
	}
	if spaces == 0 && len(parts) > 1 && (m.service || m.owned && o.account) {
		return true
	}
	return (m.owned || o.account) && !hasAny(parts, messageWords) && !hasAny(parts, passwordWords) && !strings.ContainsAny(value, "_.:")
}

var (
	writtenCode = regexp.MustCompile(`^([A-Za-z0-9]{6,}|[A-Za-z0-9]{3,}([ -][A-Za-z0-9]{3,})+)$`)
	mnemonic    = regexp.MustCompile(`^[a-z ]+$`)
)

// isRecoveryCode is true of "7f3a1-c09be", "1234 5678" and a wallet's twelve words.
func isRecoveryCode(value string) bool {
	return mnemonic.MatchString(value) && strings.Count(value, " ") >= 11 && !hasWord(value, messageWords) ||
		writtenCode.MatchString(value) && !notASecret.MatchString(value) &&
			(!isProse(value) || isRandom(strings.ReplaceAll(value, "-", "")))
}

// isToken judges the value under the name of any secret but a password.
func isToken(name, value string, m meaning, o origin) bool {
	switch {
	case o.code || m.doubt&unlessID != 0:
		isAlphabet := strings.Contains(strings.ToLower(value), "abcdefgh")
		return len(value) >= 16 && isOpaque(value) && !isAlphabet && !fileName.MatchString(value)
	case m.vague && !o.sent && len(value) < 12 && countFunc(value, isDigit) == len(value):
		return false
	case isOpaque(value), isUnbroken(value), m.codes && isRecoveryCode(value):
		return true
	case m.codes && m.plural: // Some are pairs of words.
		return strings.Contains(value, "-") && writtenCode.MatchString(value) && !hasWord(value, codeOwners) && !placeholder[value] && isLower(rune(value[0]))
	case m.codes, slices.Equal(words(name), words(value)) && !strings.ContainsFunc(value, isDigit):
		return false
	case m.vague, m.plural:
		// Words are a secret only where the page shows them as proof.
		isProof := o.header || lastWord(name) == "token" && (strings.ContainsFunc(value, isDigit) || hasWord(value, announcingWords))
		return o.sent && isProof && isTokenLike(value) && !edition.MatchString(value)
	case isTokenLike(value):
		return o.sent || len(value) >= 16 || strings.ContainsFunc(value, isDigit)
	}
	return len(value) >= 6 && len(value) <= 128 && strings.Count(value, " ") <= 1 && !isProse(value) &&
		isTokenLike(strings.Repeat(strings.Replace(value, " ", "", 1), 2)) && !notASecret.MatchString(value)
}

var fileName = regexp.MustCompile(`\.[a-z][a-z0-9]{1,4}$`)

func countFunc(text string, fits func(rune) bool) (n int) {
	for _, c := range text {
		if fits(c) {
			n++
		}
	}
	return n
}
