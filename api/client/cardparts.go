package client

import (
	"slices"

	"github.com/reprobox/reprobox/cardstore/card"
)

// The parts of a card that requests and answers hold.
type (
	Scenario     = card.Scenario
	Viewport     = card.Viewport
	Step         = card.Step
	Action       = card.Action
	StepStatus   = card.StepStatus
	Bug          = card.Bug
	Remap        = card.Remap
	Exchange     = card.Exchange
	Blob         = card.Blob
	Kind         = card.Kind
	ConsoleEntry = card.ConsoleEntry
	StackFrame   = card.StackFrame
)

// URLOptional lets a scenario leave out its url, as the journey of an import may.
const URLOptional = card.URLOptional

// PageActions lists what a step can do on a page.
func PageActions() []Action { return slices.DeleteFunc(card.Actions(), Action.CallsServer) }

// ElementStates lists what a step's State may be.
func ElementStates() []string { return card.States() }

// Buttons lists what a step's Button may be.
func Buttons() []string { return card.Buttons() }
