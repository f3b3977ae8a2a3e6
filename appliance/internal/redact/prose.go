package redact

import (
	"regexp"
	"strings"
)

// How many words after its announcement a secret is still expected.
const (
	insideElement = 2
	nearby        = 8
	inParagraph   = 30
)

// A reader finds the secret that a text announces: "Your new API key: …".
type reader struct {
	// name and meaning are those of the announcement, which holds for left more words.
	name    string
	meaning meaning
	left    int
	since   int
	// next is set while the very next word would be the password. It outlasts a tag only after a colon or "is".
	next, introduced bool
	previous         string
	// held is a key that nothing announced, and age counts the words since. "Copy this key" may yet follow.
	held     string
	age      int
	isToKeep bool
}

var (
	announcingWords = set("key keys token tokens secret secrets password passphrase code codes card")
	// otherWords announce a value that is as random and no secret.
	otherWords   = set("id ids commit parent sha hash fingerprint checksum digest version build request trace reference order public")
	keepingWords = set("copy save store keep")
	// pointingWords make a thing of "key", which is also an adjective.
	pointingWords = set("your new this the")
	linkingWords  = set("is was : = to")
	setting       = regexp.MustCompile(`^\s*(- )?[\w.-]+\s*[:=]\s+\S`)
	keyShape      = regexp.MustCompile(`^[\w+/=.~|-]+$`)
)

func (r *reader) expect(name string, m meaning, span int) {
	if m.kind != "" && m.kind != kindCursor && m.kind != KindCSRF && m.doubt&unlessMinted == 0 {
		if m.plural {
			span = inParagraph
		}
		// "Keep these codes like a password" does not end the list of codes.
		if !r.meaning.codes || r.left == 0 {
			r.name, r.meaning = name, m
		}
		r.left, r.since = max(span, r.left), 0
	}
}

func (r *reader) leaveSentence() { r.next = r.next && r.introduced }

// prose reads text that is meant for a person.
func (f *finder) prose(text string, o origin) {
	r := o.reader
	if r == nil {
		if !strings.Contains(text, " ") {
			return
		}
		r = &reader{}
	}
	for line := range strings.Lines(text) {
		if r.left > 0 && setting.MatchString(line) {
			r.left, r.next = 0, false // The line says itself what it holds.
		}
		f.readLine(r, line)
	}
}

func (f *finder) readLine(r *reader, line string) {
	for written := range strings.FieldsSeq(line) {
		word := strings.Trim(written, "\"'`“”‘’«»()[]<>,;.:…")
		awaitsPassword := r.next || r.meaning.kind == KindPassword && r.left > 0 && r.since <= insideElement+1
		if awaitsPassword && (linkingWords[written] || linkingWords[word]) {
			r.next, r.introduced = true, true
		} else if !f.takeAnnounced(r, word) {
			r.read(word, written)
			f.takeHeld(r, word)
		}
	}
}

func (f *finder) takeAnnounced(r *reader, word string) bool {
	isNext := r.next
	if r.next = false; r.left == 0 {
		return false
	}
	r.left, r.since = r.left-1, r.since+1
	switch m := r.meaning; {
	case m.kind == KindCard:
		return isCardNumber(word) && f.suspect(m.kind, r.name, word, unlessID) != nil
	case isNext && isSpokenPassword(word):
	case m.codes && len(word) >= 8 && isRecoveryCode(word):
		r.left = max(r.left, nearby)
	case !isShownKey(word):
		return false
	case hexShape.MatchString(word) && strings.Contains(word, "-") && r.since > nearby:
		return false // So far off, a UUID is more likely the id of a row.
	}
	f.suspect(r.meaning.kind, r.name, word, unlessID|unlessLinked|unlessMinted)
	return true
}

func (f *finder) takeHeld(r *reader, word string) {
	switch r.age++; {
	case isShownKey(word):
		r.held, r.age, r.isToKeep = word, 0, false
	case r.held == "" || r.age > nearby:
	case keepingWords[r.previous]:
		r.isToKeep = true
	case r.isToKeep && r.left > 0 && r.since == 0 && r.meaning.kind != KindCard:
		f.suspect(r.meaning.kind, r.name, r.held, unlessID|unlessLinked|unlessMinted)
	}
}

func isShownKey(word string) bool {
	return len(word) >= 16 && isOpaque(word) && keyShape.MatchString(word) && !strings.Contains(strings.TrimRight(word, "="), "=") && !fileName.MatchString(word)
}

// isSpokenPassword is wary, for the word after "password" is mostly more of the sentence.
func isSpokenPassword(word string) bool {
	return len(word) >= 6 && strings.ContainsFunc(word, isLetter) && (len(word) >= 12 || strings.ContainsFunc(word, isPasswordSign)) &&
		!strings.ContainsAny(word, "=([") &&
		!notAToken.MatchString(word) && !expression.MatchString(word) && isPassword("", word, meaning{}, origin{})
}

func (r *reader) read(word, written string) {
	const longest = 12
	if len(word) > longest {
		r.previous = ""
		return
	}
	word = strings.ToLower(word)
	switch phrase := strings.TrimSpace(r.previous + " " + word); {
	case otherWords[word]:
		r.left = 0
	case !announcingWords[word], plainKeyOwners[r.previous] && strings.HasPrefix(word, "key"):
	case word == "card":
		r.expect(word, meaning{kind: KindCard}, nearby)
	case word == "key" && (pointingWords[r.previous] || strings.HasSuffix(written, ":")):
		r.expect(word, meaning{kind: KindAPIKey}, inParagraph)
	default:
		m := meaningOf(phrase)
		if !m.codes && !strings.HasPrefix(word, "key") {
			phrase = word
		}
		r.expect(phrase, m, inParagraph)
		r.next, r.introduced = m.kind == KindPassword && !strings.HasSuffix(written, "."), strings.HasSuffix(written, ":")
	}
	r.previous = word
}

func isLetter(c rune) bool { return isLower(c) || isUpper(c) }
