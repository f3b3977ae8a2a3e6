package card

import "slices"

// Action is what a step does.
type Action string

// Actions that act on the page.
const (
	Goto     Action = "goto"
	Back     Action = "back"
	Forward  Action = "forward"
	Reload   Action = "reload"
	Click    Action = "click"
	DblClick Action = "dblclick"
	Hover    Action = "hover"
	Fill     Action = "fill"
	Type     Action = "type"
	Paste    Action = "paste"
	Press    Action = "press"
	Select   Action = "select"
	Check    Action = "check"
	Uncheck  Action = "uncheck"
	Scroll   Action = "scroll"
	Wheel    Action = "wheel"
	Upload   Action = "upload"
	Drag     Action = "drag"
	Manual   Action = "manual"
)

// Actions that ask an MCP app's server, and draw the widget that comes with its answer.
const (
	CallTool     Action = "call_tool"
	ReadResource Action = "read_resource"
)

// Actions that only watch.
const (
	Wait    Action = "wait"
	WaitFor Action = "wait_for"
	Expect  Action = "expect"
	Capture Action = "capture"
)

// actionKind is how an action reaches the page, if it does.
type actionKind int

const (
	otherwise actionKind = iota
	navigating
	pointing
	enteringText
	callingServer
	watching
)

// actionEntry is all that is known of an action, short of how to perform it.
type actionEntry struct {
	action Action
	kind   actionKind
	// takes lists its fields besides name, tab, dialog, timeout_ms and pause_ms, which any step may have.
	takes string
	// needs, when not nil, checks what the list of fields cannot say.
	needs func(Step) *Error
	// playwright is the method of a locator, or of a page for one that navigates, that does the same.
	playwright string
	// foreign holds other tools' words for it, in lower case.
	foreign string
}

const (
	elementFields = "selector target frame "
	clickFields   = elementFields + "x y button modifiers"
	textFields    = elementFields + "value credential env"
)

var actionTable = []actionEntry{
	{Goto, navigating, "value", needsURL, "goto", "navigate visit open"},
	{Back, navigating, "", nil, "goBack", "goback go_back"},
	{Forward, navigating, "", nil, "goForward", "goforward go_forward"},
	{Reload, navigating, "", nil, "reload", "refresh"},
	{Click, pointing, clickFields, nil, "click", "tap rightclick contextclick"},
	{DblClick, pointing, clickFields, nil, "dblclick", "doubleclick"},
	{Hover, pointing, elementFields + "x y", nil, "hover", "mouseover"},
	{Fill, enteringText, textFields, needsText, "fill", "input"},
	{Type, enteringText, textFields, needsText, "pressSequentially", "presssequentially sendkeys"},
	{Paste, enteringText, textFields, needsText, "", ""},
	{Press, otherwise, elementFields + "value", needsValue(`a key such as "Enter" or "Control+Enter"`), "press", ""},
	{Select, otherwise, elementFields + "value", needsOption, "selectOption", ""},
	{Check, pointing, elementFields, nil, "check", ""},
	{Uncheck, pointing, elementFields, nil, "uncheck", ""},
	{Scroll, otherwise, elementFields + "x y", needsScrollEnd, "", ""},
	{Wheel, pointing, elementFields + "x y dx dy modifiers", needsTurn, "", ""},
	{Upload, otherwise, elementFields + "value", needsValue("the file to upload"), "", ""},
	{Drag, pointing, elementFields + "x y to", needsDestination, "", ""},
	{Manual, otherwise, "value", nil, "", ""},
	{Wait, watching, "ms", needsDuration, "", "sleep"},
	{WaitFor, watching, elementFields + "state", nil, "", "waitforselector"},
	{Expect, watching, elementFields + "text contains value count bound state attribute style url request no_page_errors transient", Step.checkCondition, "", "assert"},
	{Capture, watching, "full_page", nil, "", "screenshot snapshot"},
	{CallTool, callingServer, "tool arguments secret_argument credential env value", Step.checkCall, "", ""},
	{ReadResource, callingServer, "uri", Step.checkCall, "", ""},
}

// Actions lists every action.
func Actions() []Action {
	actions := make([]Action, len(actionTable))
	for i, entry := range actionTable {
		actions[i] = entry.action
	}
	return actions
}

func (a Action) entry() actionEntry {
	if i := slices.IndexFunc(actionTable, func(entry actionEntry) bool { return entry.action == a }); i >= 0 {
		return actionTable[i]
	}
	return actionEntry{}
}

// Watches reports whether the action leaves the page alone.
func (a Action) Watches() bool { return a.entry().kind == watching }

// Navigates reports whether the action does what a browser's address bar and its buttons do.
func (a Action) Navigates() bool { return a.entry().kind == navigating }

// Points reports whether the action uses the pointer.
func (a Action) Points() bool { return a.entry().kind == pointing }

// EntersText reports whether the action puts its value, which may be a secret, into a field.
func (a Action) EntersText() bool { return a.entry().kind == enteringText }

// CallsServer reports whether the action asks an MCP app's server.
func (a Action) CallsServer() bool { return a.entry().kind == callingServer }

// PlaywrightMethod is the method of a Playwright locator that does the same, or of
// a page for an action that navigates. It is empty where no one method does.
func (a Action) PlaywrightMethod() string { return a.entry().playwright }
