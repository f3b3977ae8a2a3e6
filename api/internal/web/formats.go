package web

import (
	"cmp"
	"encoding/json"
	"fmt"
	"html/template"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/reprobox/reprobox/appliance/baselines"
	"github.com/reprobox/reprobox/internal/weburl"
)

// formats are the functions of every template. None returns markup.
var formats = template.FuncMap{
	"short":      func(id string) string { return id[:min(len(id), 12)] },
	"count":      count,
	"size":       size,
	"ago":        ago,
	"left":       func(t time.Time) string { return span(time.Until(t)) },
	"iso":        func(t time.Time) string { return t.UTC().Format(time.RFC3339) },
	"words":      func(code any) string { return strings.ReplaceAll(fmt.Sprint(code), "_", " ") },
	"sentence":   sentence,
	"host":       host,
	"title":      titleOf,
	"tone":       func(status any) string { return tones[fmt.Sprint(status)] },
	"promotable": baselines.Fit,
	"json":       object,
	"path":       pathOf,
	"add":        func(a, b int) int { return a + b },
	"pair":       func(label string, value any) labelled { return labelled{label, value} },
}

// labelled passes two values to a part.
type labelled struct {
	Label string
	Value any
}

// tones gives each status its colour.
var tones = map[string]string{
	"passed": "good", "pass": "good", "ok": "good", "same": "good", "fixed": "good", "done": "good", "resolved": "good", "ready": "good",
	"failed": "bad", "fail": "bad", "error": "bad", "different": "bad", "miss": "bad", "major": "bad", "regression": "bad",
	"stopped": "warn", "paused": "warn", "not_comparable": "warn", "warning": "warn", "blocked": "warn", "minor": "warn", "finding": "warn",
	"queued": "info", "running": "info", "open": "info",
}

func titleOf(name string) string { return cmp.Or(strings.TrimSpace(name), "Untitled card") }

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func size(bytes int64) string {
	switch {
	case bytes < 1000:
		return fmt.Sprintf("%d B", bytes)
	case bytes < 1000_000:
		return fmt.Sprintf("%.0f kB", float64(bytes)/1e3)
	}
	return fmt.Sprintf("%.1f MB", float64(bytes)/1e6)
}

func ago(t time.Time) string {
	if time.Since(t) < time.Minute {
		return "just now"
	}
	return span(time.Since(t)) + " ago"
}

func span(d time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case d < time.Minute:
		return "under a minute"
	case d.Round(time.Minute) < time.Hour:
		return count(int(d.Round(time.Minute)/time.Minute), "minute")
	case d.Round(time.Hour) < 2*day:
		return count(int(d.Round(time.Hour)/time.Hour), "hour")
	}
	return count(int(d.Round(day)/day), "day")
}

// sentence makes an error's message fit to stand alone.
func sentence(text string) string {
	first, width := utf8.DecodeRuneInString(text)
	if width == 0 {
		return ""
	}
	return string(unicode.ToUpper(first)) + strings.TrimSuffix(text[width:], ".") + "."
}

// object is the JSON of a request's body, from names and values in turn.
func object(pairs ...any) (string, error) {
	fields := map[string]any{}
	for i := 0; i+1 < len(pairs); i += 2 {
		fields[fmt.Sprint(pairs[i])] = pairs[i+1]
	}
	text, err := json.Marshal(fields)
	return string(text), err
}

func pathOf(address string) string {
	if u, err := weburl.Parse(address); err == nil && u.Host != "" {
		return u.RequestURI()
	}
	return address
}

func host(address string) string {
	if u, err := weburl.Parse(address); err == nil && u.Host != "" {
		return u.Host
	}
	return address
}
