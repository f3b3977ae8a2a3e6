package redact

import (
	"encoding/json"
	"regexp"
	"strings"

	"golang.org/x/net/html"
)

const quotedText = `"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|` + "`[^`$\\\\\\n]*`"

var (
	quotedValue = regexp.MustCompile(`^["']?\]?[ \t]*(?::|=>?)\s*(` + quotedText + `)`)
	quotedList  = regexp.MustCompile(`^["']?\s*[:=]\s*\[((?:\s*(?:` + quotedText + `)\s*,?)+)`)
	quotedItem  = regexp.MustCompile(quotedText)
	// escapedValue is in JSON inside a script's string.
	escapedValue = regexp.MustCompile(`^\\+":\s*\\+"([^"\\]+)\\+"`)
	elementText  = regexp.MustCompile(`^>([^<>]+)</`)
	separator    = regexp.MustCompile(`^[ \t]*[:=][ \t]*`)
	// lineOpening is what may stand before the name on a line of settings.
	lineOpening = regexp.MustCompile(`(^|\n)[ \t]*(export |set |ENV |- |# ?)?[\w.]*$`)
	// lineEnd is where the value on such a line ends: at a comment, or at a further setting.
	lineEnd      = regexp.MustCompile(`[ \t]+#\s|[;& ] ?[A-Za-z][\w ]{0,24}=[^=]|;?[ \t]*(\r|\n|$)`)
	codeBetween  = regexp.MustCompile(`^\s*(?:[)\]},;:+?|&]|\.\w+\(|[!=]=)(?:.*(?:[(\[{,;:+?|&=>]|\b(?:case|return|in|else|throw)))?\s*$`)
	paddedBase64 = regexp.MustCompile(`^\+[\w+/]{16,}=*$`)
	expression   = regexp.MustCompile(`^[A-Za-z_$][\w$]*(\.[A-Za-z_$][\w$]*)+[,;]?$|^[A-Za-z_$][\w$.]*[(\[<].*[)\]>,;({]$|^[|>][+-]?$`)
)

// loosePairs finds named values in scripts, GraphQL, XML, event streams, settings and logs.
func (f *finder) loosePairs(text string, o origin) {
	// A form or a URL is read as one, with its escapes.
	isOneWord := !strings.ContainsAny(text, " \n;")
	previous := ""
	for at := 0; at < len(text); at++ {
		start := at
		for at < len(text) && (isAlnum(rune(text[at])) || text[at] == '_' || text[at] == '-') {
			at++
		}
		if at == start || at == len(text) || at-start > 64 || !strings.ContainsRune(`"':= >\`, rune(text[at])) {
			continue
		}
		name, rest := text[start:at], text[at:]
		if name == "kty" {
			f.webKeyInScript(text, start)
		}
		if text[at] == ' ' && !strings.HasPrefix(strings.TrimLeft(rest, " "), "=") && !strings.HasPrefix(rest, " :") || o.code && (len(name) < 3 || !f.namesSecret(name)) {
			continue
		}
		if m := quotedValue.FindStringSubmatch(rest); m != nil {
			value := unquoted(m[1])
			if o.script && !strings.ContainsRune(`"'`, rune(rest[0])) && isBetweenStrings(value) {
				continue
			}
			if name == "value" { // <add key="ApiKey" value="…"/>
				f.pair(previous, value, o)
			}
			if previous = ""; name == "name" || name == "key" {
				previous = value
			}
			f.field(name, value, o)
			at += len(m[0]) - 1
		} else if m := elementText.FindStringSubmatch(rest); m != nil && start > 0 && strings.ContainsRune("<:", rune(text[start-1])) {
			f.field(name, html.UnescapeString(m[1]), o)
		} else if !f.namesSecret(name) {
			continue
		} else if m := escapedValue.FindStringSubmatch(rest); m != nil {
			f.field(name, m[1], o)
		} else if m := quotedList.FindStringSubmatch(rest); m != nil {
			for _, item := range quotedItem.FindAllString(m[1], -1) {
				f.field(name, unquoted(item), o)
			}
		} else if sign := separator.FindString(rest); sign != "" && !o.script && (!isOneWord || variableName.MatchString(name) || sign != "=") {
			f.bareValue(text[max(0, start-contextBytes):start], name, sign, rest[len(sign):], o)
		}
	}
}

// isBetweenStrings reports whether a quoted text is the code from the end of one
// string to the start of the next, as in label("Password:"),field("name").
func isBetweenStrings(text string) bool {
	return codeBetween.MatchString(text) && !paddedBase64.MatchString(text)
}

// bareValue judges a value without quotes: on a line of its own as in .env, YAML and INI
// files, between semicolons as in a connection string, or among the words of a log.
func (f *finder) bareValue(before, name, sign, rest string, o origin) {
	const longest = 8 << 10
	rest = rest[:min(len(rest), longest)]
	isSetting := strings.Contains(sign, "=")
	var value string
	switch {
	case strings.HasSuffix(before, "?"), strings.HasSuffix(before, "&"), strings.HasSuffix(before, "/"), strings.HasPrefix(rest, "="):
		return
	case isSetting && strings.HasSuffix(strings.TrimRight(before, " "), ";"):
		value = upTo(rest, ";\"'<\r\n")
	case lineOpening.MatchString(before):
		value = rest[:lineEnd.FindStringIndex(rest)[0]]
		// In a log, the sentence goes on after the value.
		if first, more, _ := strings.Cut(value, " "); isRandom(first) && isProse(more) && !authScheme.MatchString(value) && !grouped.MatchString(value) {
			value = first
		}
	default:
		value = strings.TrimRight(upTo(rest, " \t\r\n\"'<>;"), ",.)]}")
		if first, _, isForm := strings.Cut(value, "&"); isForm && strings.Contains(value[len(first):], "=") {
			value = first
		}
	}
	if !expression.MatchString(value) || isOpaque(value) && !strings.ContainsAny(value, "([<") {
		f.field(name, percentDecoded(value), origin{depth: o.depth, account: o.sent || sign == "=" && (before != "" && !strings.HasSuffix(before, "\n") || variableName.MatchString(name))})
	}
}

func upTo(text, ends string) string {
	if at := strings.IndexAny(text, ends); at >= 0 {
		return text[:at]
	}
	return text
}

func unquoted(quoted string) string {
	var text string
	if json.Unmarshal([]byte(quoted), &text) == nil {
		return text
	}
	return strings.ReplaceAll(quoted[1:len(quoted)-1], `\'`, `'`)
}
