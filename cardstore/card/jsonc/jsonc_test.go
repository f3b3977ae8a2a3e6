package jsonc_test

import (
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/reprobox/reprobox/cardstore/card/jsonc"
)

type place struct {
	Selector string `json:"selector"`
}

type step struct {
	place
	Timeout int `json:"timeout_ms"`
}

type file struct {
	Name    string            `json:"name"`
	Strict  *bool             `json:"strict"`
	Steps   []step            `json:"steps"`
	Headers map[string]string `json:"headers"`
	Start   time.Time         `json:"start"`
	Hidden  string            `json:"-"`
}

const clean = "{\n\"name\": \"Café // 1\",\n\"steps\": [{\"selector\": \"a\", \"timeout_ms\": 1280}]\n}"

func TestAFileAsPeopleSaveItDecodesLikeACleanOne(t *testing.T) {
	wide := func(order unicode.Endianness) string {
		text, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(clean)
		return text
	}
	want := file{Name: "Café // 1", Steps: []step{{place{"a"}, 1280}}}
	for name, text := range map[string]string{
		"clean":           clean,
		"BOM":             "\ufeff" + clean,
		"UTF-16LE":        wide(unicode.LittleEndian),
		"UTF-16BE":        wide(unicode.BigEndian),
		"CRLF":            strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR and comments": "// first\r" + clean + " /* { */ // last",
		"trailing commas": strings.Replace(clean, "}]", ",},],", 1),
		"a float":         strings.Replace(clean, "1280", "1280.0", 1),
		"schema and null": strings.Replace(clean, "{", `{"$schema": "x", "strict": null,`, 1),
	} {
		var got file
		if _, err := jsonc.Decode([]byte(text), &got); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestAFaultSaysWhereWhyAndWhatToDo(t *testing.T) {
	for text, want := range map[string]string{
		" \n":                               "1:1: the file is empty; write a JSON object in it",
		"{\x00}\x00":                        "1:2: the file has a zero byte, as UTF-16 without a byte order mark does; save the file as UTF-8",
		"{\"name\": \"Caf\xe9\"}":           "1:14: the byte 0xe9 is not UTF-8; save the file as UTF-8",
		"{\n\"name\": \"a\"\n":              "2:12: the file ends too soon",
		"{“name”: 1}":                       "1:2: “ does not quote text in JSON",
		"{\n# note\n}":                      "2:1: # does not begin a comment in JSON; use //",
		"{\u00a0}":                          "1:2: the character U+00A0 stands outside quotes",
		`{"name": hunter2}`:                 "1:10: this is not a JSON name or value",
		`{"name": "a" "steps": []}`:         "look for a missing comma",
		strings.Repeat("[", 201):            "1:201: past the limit nesting of 200 levels",
		`null`:                              "1:1: must be an object, not null",
		`{"name": "é", "name": "b"}`:        `1:15: name: the field "name" is given twice; keep one`,
		`{"headers": {"a": "1", "a": "2"}}`: `headers.a: the field "a" is given twice`,
		`{"steps": [{}, {"timeoutMs": 1}]}`: `1:17: steps[1].timeoutMs: unknown field "timeoutMs"; did you mean "timeout_ms"?`,
		`{"Hidden": "a"}`:                   "use one of headers, name, start, steps, strict",
		`{"steps": [{"timeout_ms": "5s"}]}`: "steps[0].timeout_ms: must be a whole number, not text",
		`{"steps": [{"timeout_ms": 1.5}]}`:  "must be a whole number, not 1.5",
		`{"steps": {}}`:                     "steps: must be a list, not an object; put it in [ ]",
		`{"strict": "yes"}`:                 "strict: must be true or false, not text",
		`{"start": "today"}`:                "1:11: start: ",
	} {
		_, err := jsonc.Decode([]byte(text), new(file))
		if fault, ok := errors.AsType[*jsonc.Error](err); !ok || !strings.Contains(fault.Error(), want) || strings.Contains(fault.Error(), "hunter2") {
			t.Errorf("%q gave %v, want %q", text, err, want)
		}
	}
}

func TestAValueIsLocatedOrElseWhatWouldHoldIt(t *testing.T) {
	doc, err := jsonc.Decode([]byte(clean), new(file))
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{"name": "2:9", "steps[0].selector": "3:24", "steps[0].other": "3:11", "steps[4].selector": "3:10", "start": "1:1"} {
		if got := doc.Locate(path).String(); got != want {
			t.Errorf("%s is at %s, want %s", path, got, want)
		}
	}
	if !doc.Has("steps[0].timeout_ms") || doc.Has("strict") {
		t.Error("Has does not tell the fields that are set")
	}
}

func TestSuggestNamesTheLikelyChoiceOrAll(t *testing.T) {
	for typed, want := range map[string]string{
		"clcik": `did you mean "click"?`, "Wait-For": `did you mean "wait_for"?`, "expectation": `did you mean "expect"?`,
		"tap": "use one of click, expect, wait_for", "": "use one of click, expect, wait_for",
	} {
		if got := jsonc.Suggest(typed, []string{"click", "expect", "wait_for"}); got != want {
			t.Errorf("%q gave %q, want %q", typed, got, want)
		}
	}
}

func FuzzWhatDecodesIsWhatPlainJSONGives(f *testing.F) {
	for _, seed := range []string{clean, `{"headers":{"":"a"},"strict":true}`, "/*", `{"steps":[null]}`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var got, plain file
		_, err := jsonc.Decode(data, &got)
		if _, isFault := errors.AsType[*jsonc.Error](err); err != nil && !isFault {
			t.Fatalf("%v has no place", err)
		}
		if err == nil && json.Unmarshal(data, &plain) == nil && !reflect.DeepEqual(got, plain) {
			t.Fatalf("got %+v, and encoding/json %+v", got, plain)
		}
	})
}
