package browser

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"

	"github.com/chromedp/cdproto/runtime"

	"github.com/reprobox/reprobox/cardstore/card"
)

// ScriptURL is the sourceURL of our page scripts, which stacks leave out.
const ScriptURL = "reprobox://page"

const maxConsoleText = 8 << 10

var levels = map[string]string{"debug": "debug", "info": "info", "warning": "warning", "error": "error", "assert": "error"}

func (t *Target) consoleCalled(e runtime.EventConsoleAPICalled) {
	if entry, isEntry := consoleEntry(e); entry.Text == ClockProbe && t.tab != nil {
		t.tab.clockRead(float64(e.Timestamp))
	} else if isEntry {
		t.context.emit(Logged{Entry: entry})
	}
}

func consoleEntry(e runtime.EventConsoleAPICalled) (entry card.ConsoleEntry, isEntry bool) {
	if e.Type == "endGroup" || e.Type == "clear" {
		return entry, false
	}
	entry = card.ConsoleEntry{Level: "log", Text: consoleText(e.Args), Stack: callStack(e.StackTrace)}
	if level, known := levels[string(e.Type)]; known {
		entry.Level = level
	}
	// A logged error is about the place that threw it, not the one that caught it.
	for _, arg := range e.Args {
		if stack := errorStack(arg); len(stack) > 0 {
			entry.Stack = stack
			break
		}
	}
	return entry, true
}

func uncaught(e *runtime.ExceptionDetails) card.ConsoleEntry {
	entry := card.ConsoleEntry{Level: "error", Uncaught: true, Text: e.Text, Stack: errorStack(e.Exception)}
	if e.Exception != nil {
		// For some errors Text already ends in the message.
		if message := describe(e.Exception); !strings.HasSuffix(entry.Text, message) {
			entry.Text += " " + message
		}
	}
	entry.Text = clip(entry.Text)
	if len(entry.Stack) == 0 {
		entry.Stack = callStack(e.StackTrace)
	}
	if len(entry.Stack) == 0 && e.URL != "" && e.URL != ScriptURL {
		entry.Stack = []card.StackFrame{{URL: e.URL, Line: int(e.LineNumber) + 1, Column: int(e.ColumnNumber) + 1}}
	}
	return entry
}

var placeholder = regexp.MustCompile(`%[sdifoOc%]`)

// consoleText joins arguments as the console does, filling in a format string.
func consoleText(args []*runtime.RemoteObject) string {
	var words []string
	if len(args) > 1 && args[0].Type == "string" {
		format := describe(args[0])
		args = args[1:]
		words = append(words, placeholder.ReplaceAllStringFunc(format, func(verb string) string {
			if verb == "%%" {
				return "%"
			}
			if len(args) == 0 {
				return verb
			}
			arg := args[0]
			args = args[1:]
			if verb == "%c" {
				return ""
			}
			return describe(arg)
		}))
	}
	for _, arg := range args {
		words = append(words, describe(arg))
	}
	return clip(strings.Join(words, " "))
}

func clip(text string) string {
	if len(text) > maxConsoleText {
		text = text[:maxConsoleText] + "…"
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}

func describe(o *runtime.RemoteObject) string {
	switch {
	case o.Type == "string":
		var text string
		_ = json.Unmarshal(o.Value, &text)
		return text
	case o.Type == "undefined":
		return "undefined"
	case o.Subtype == "error":
		message, _, _ := strings.Cut(o.Description, "\n    at ")
		return message
	case o.Preview != nil && (o.Subtype == "" || o.Subtype == "array"):
		return preview(o.Preview)
	case o.Description != "":
		return o.Description
	}
	return string(o.Value)
}

func preview(p *runtime.ObjectPreview) string {
	var items []string
	for _, property := range p.Properties {
		item := property.Value
		if property.Type == "string" {
			item = strconv.Quote(item)
		}
		if p.Subtype != "array" {
			item = property.Name + ": " + item
		}
		items = append(items, item)
	}
	if p.Overflow {
		items = append(items, "…")
	}
	if p.Subtype == "array" {
		return "[" + strings.Join(items, ", ") + "]"
	}
	return "{" + strings.Join(items, ", ") + "}"
}

// maxStack is how many frames a stack keeps, and ownFrames leaves room for those of our scripts among them.
const maxStack, ownFrames = 20, 6

func callStack(trace *runtime.StackTrace) []card.StackFrame {
	if trace == nil {
		return nil
	}
	var stack []card.StackFrame
	for _, f := range trace.CallFrames {
		if f.URL != "" && f.URL != ScriptURL && len(stack) < maxStack {
			stack = append(stack, card.StackFrame{Function: f.FunctionName, URL: f.URL, Line: int(f.LineNumber) + 1, Column: int(f.ColumnNumber) + 1})
		}
	}
	return stack
}

var stackLine = regexp.MustCompile(`(?m)^    at (?:async )?(?:(.*) \()?((?:https?|blob):[^\s()]+):(\d+):(\d+)\)?$`)

func errorStack(o *runtime.RemoteObject) []card.StackFrame {
	if o == nil || o.Subtype != "error" {
		return nil
	}
	var stack []card.StackFrame
	for _, m := range stackLine.FindAllStringSubmatch(o.Description, maxStack) {
		line, _ := strconv.Atoi(m[3])
		column, _ := strconv.Atoi(m[4])
		stack = append(stack, card.StackFrame{Function: m[1], URL: m[2], Line: line, Column: column})
	}
	return stack
}
