package redact

import (
	"iter"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
	"github.com/zricethezav/gitleaks/v8/config"
)

// A keyRule is one of gitleaks' formats. Its detector is not used: that compiles every
// pattern at once and runs each over whole files, where a card needs a few on short stretches.
type keyRule struct {
	id       string
	keywords []string
	entropy  float64
	group    int
	pattern  func() *regexp.Regexp
}

// skippedRules find public ids, or what has a better rule here.
var skippedRules = regexp.MustCompile(`^(generic-api-key|jwt|jwt-base64|private-key|curl-auth-user|gitlab-session-cookie|sidekiq-sensitive-url)$|-id$|-pub(lic)?-`)

// keyRules files the rules by the first two bytes of their keywords. They are read on first use.
var keyRules = sync.OnceValue(func() map[[2]byte][]*keyRule {
	var file config.ViperConfig
	if err := toml.Unmarshal([]byte(config.DefaultConfig), &file); err != nil {
		panic(err) // The text is part of the binary, and a test reads it.
	}
	rules := map[[2]byte][]*keyRule{}
	for _, r := range file.Rules {
		if r.Path != "" || skippedRules.MatchString(r.ID) {
			continue
		}
		rule := &keyRule{r.ID, r.Keywords, r.Entropy, r.SecretGroup, sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(r.Regex) })}
		for _, keyword := range r.Keywords {
			if opening := [2]byte([]byte(keyword)); !slices.Contains(rules[opening], rule) {
				rules[opening] = append(rules[opening], rule)
			}
		}
	}
	return rules
})

// A knownKey is a value in one of gitleaks' formats.
type knownKey struct {
	rule, value string
	// prefix is the length of the opening that names the sort of key.
	prefix int
	doubt  doubt
}

// knownKeys tries the rules on text[start:end]. Many also need the name that stands before it.
func knownKeys(name, text string, start, end int) iter.Seq[knownKey] {
	const lead, longest = 80, 2000
	return func(yield func(knownKey) bool) {
		if end-start > longest {
			return
		}
		window := text[max(0, start-lead):end]
		if start == 0 && name != "" {
			window = name + "=" + window
		}
		runStart := len(window) - (end - start)
		for _, rule := range rulesFor(window) {
			for _, m := range rule.pattern().FindAllStringSubmatchIndex(window, -1) {
				from, to := rule.secretIn(m)
				if key, ok := rule.key(window, from, to); ok && to > runStart && !yield(key) {
					return
				}
			}
		}
	}
}

func rulesFor(window string) []*keyRule {
	var found []*keyRule
	all, lower := keyRules(), strings.ToLower(window)
	for at := 0; at+1 < len(lower); at++ {
		for _, rule := range all[[2]byte{lower[at], lower[at+1]}] {
			if slices.ContainsFunc(rule.keywords, func(k string) bool { return strings.HasPrefix(lower[at:], k) }) && !slices.Contains(found, rule) {
				found = append(found, rule)
			}
		}
	}
	return found
}

// secretIn is the rule's group, or else the first that matched, or else the whole match.
func (r *keyRule) secretIn(match []int) (from, to int) {
	for group := max(r.group, 1); 2*group < len(match) && !strings.Contains(r.id, "webhook"); group++ {
		if match[2*group+1] > match[2*group] {
			return match[2*group], match[2*group+1]
		}
	}
	return match[0], match[1]
}

func (r *keyRule) key(window string, from, to int) (knownKey, bool) {
	if strings.Contains(r.id, "webhook") { // The host and the path are no secret.
		from += strings.LastIndexByte(window[from:to], '/') + 1
	}
	key := knownKey{rule: r.id, value: window[from:to], doubt: unlessID | unlessLinked}
	for _, keyword := range r.keywords {
		if strings.HasPrefix(strings.ToLower(key.value), keyword) {
			key.prefix, key.doubt = len(keyword), 0
		}
	}
	// Base64 of a picture or a module holds every short prefix somewhere.
	before := window[:from]
	isInside := len(before)-len(strings.TrimRight(before, stdAlphabet)) > 40 || before != "" && isAlnum(rune(before[len(before)-1])) && !opensEscapeBefore(before) ||
		to < len(window) && isAlnum(rune(window[to])) && key.prefix < 5
	if key.prefix > 0 {
		key.value += upTo(window[to:], "+/=.~|") // A format's owner may have made its keys longer.
	}
	return key, !isInside && entropy(key.value) > r.entropy && isRandom(key.value[key.prefix:])
}

func opensEscapeBefore(text string) bool {
	plain := unescaped([]byte(text[max(0, len(text)-12):]))
	return !isAlnum(rune(plain[len(plain)-1]))
}

// entropy is Shannon's, in bits for each byte.
func entropy(text string) (bits float64) {
	var counts [256]int
	for _, b := range []byte(text) {
		counts[b]++
	}
	for _, count := range counts {
		if share := float64(count) / float64(len(text)); count > 0 {
			bits -= share * math.Log2(share)
		}
	}
	return bits
}
