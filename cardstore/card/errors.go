package card

import "fmt"

// Code is the stable name of what is wrong with a card or a scenario.
type Code string

// What can be wrong with a card or a scenario.
const (
	// CodeForeign is a file of another kind.
	CodeForeign Code = "not_a_card"
	// CodeCut is a file whose end is missing.
	CodeCut Code = "card_cut"
	// CodeNewer is a card in a format that this version does not know.
	CodeNewer Code = "card_too_new"
	// CodeTampered is content that is missing or does not fit its hash.
	CodeTampered Code = "card_tampered"
	// CodeUnsafe is a zip with entries that no honest tool writes.
	CodeUnsafe Code = "card_unsafe"
	// CodeInvalid is a card or a step that breaks a rule of the format.
	CodeInvalid Code = "card_invalid"
	// CodeScenario is a scenario that cannot be used.
	CodeScenario Code = "scenario_invalid"
)

// Error is bad input. The caller adds the file's name.
type Error struct {
	Code Code
	// Place is a zip entry, a field, or line:column and a field. It is empty
	// when the whole file is at fault.
	Place string
	Cause string
	Fix   string
}

func (e *Error) Error() string {
	text := e.Cause
	if e.Place != "" {
		text = e.Place + ": " + text
	}
	if e.Fix != "" {
		text += "; " + e.Fix
	}
	return text
}

func invalid(place, fix, cause string, args ...any) *Error {
	return &Error{Code: CodeInvalid, Place: place, Cause: fmt.Sprintf(cause, args...), Fix: fix}
}

// under moves the error's place below a field.
func (e *Error) under(parent string) *Error {
	if e.Place == "" {
		e.Place = parent
	} else {
		e.Place = parent + "." + e.Place
	}
	return e
}

func tampered(entry, cause string) *Error {
	return &Error{Code: CodeTampered, Place: entry, Cause: cause,
		Fix: "the card was damaged or edited, so get a fresh copy or capture it again"}
}

func unsafeEntry(entry, cause string) *Error {
	return &Error{Code: CodeUnsafe, Place: "entry " + quote(entry), Cause: cause,
		Fix: "reprobox did not write this file, so do not unpack it and ask for the original card"}
}

// quote shows foreign text on one short line.
func quote(text string) string {
	const most = 60
	count := 0
	for at := range text {
		if count++; count > most {
			return fmt.Sprintf("%q", text[:at]+"…")
		}
	}
	return fmt.Sprintf("%q", text)
}
