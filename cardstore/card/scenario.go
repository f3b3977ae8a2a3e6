package card

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/reprobox/reprobox/cardstore/card/jsonc"
)

// Scenario is a file of literal steps. Capturing it makes a card.
type Scenario struct {
	Name        string   `json:"name,omitempty"`
	URL         string   `json:"url,omitempty"`
	Viewport    Viewport `json:"viewport,omitzero"`
	Device      Device   `json:"device,omitzero"`
	TimeZone    string   `json:"time_zone,omitempty"`
	Locale      string   `json:"locale,omitempty"`
	ColorScheme string   `json:"color_scheme,omitempty"`
	Description string   `json:"description,omitempty"`
	Observed    string   `json:"observed,omitempty"`
	Expected    string   `json:"expected,omitempty"`
	Allow       Allow    `json:"allow,omitzero"`
	// TimeoutMS is that of every step that has none of its own.
	TimeoutMS int `json:"timeout_ms,omitempty"`
	// MCP takes the place of URL in the scenario of an MCP app.
	MCP *MCPServer `json:"mcp,omitempty"`
	// Include names scenario files whose steps come first. Whoever reads the file puts them into Steps.
	Include []string `json:"include,omitempty"`
	Steps   []Step   `json:"steps"`
}

// ScenarioOption relaxes a rule for scenarios.
type ScenarioOption int

const (
	// URLOptional lets a scenario leave out its url, as the journey of an import may.
	URLOptional ScenarioOption = iota + 1
	// IncludesAllowed is for a reader that has the scenario's folder, and so can read what it includes.
	IncludesAllowed
)

// Environment is the scenario's, with defaults for what it leaves out.
func (s *Scenario) Environment() Environment {
	return Environment{Viewport: s.Viewport, Device: s.Device, TimeZone: s.TimeZone, Locale: s.Locale, ColorScheme: s.ColorScheme}.OrDefault()
}

// Journey is the scenario's steps, each with its timeout.
func (s *Scenario) Journey() []Step {
	journey := slices.Clone(s.Steps)
	for i, step := range journey {
		journey[i].TimeoutMS = cmp.Or(step.TimeoutMS, s.TimeoutMS)
	}
	return journey
}

// Bug is the scenario's account of the bug.
func (s *Scenario) Bug() Bug {
	return Bug{Description: s.Description, Observed: s.Observed, Expected: s.Expected}
}

// ParseScenario reads and validates a scenario, which may have comments,
// trailing commas, a BOM and CRLF, and may be UTF-16. A goto to a path such as
// "/cart" is completed from the scenario's url. The error is a [*LimitError],
// or an [*Error] whose Place begins with line:column.
func ParseScenario(data []byte, options ...ScenarioOption) (*Scenario, error) {
	return parseScenario(data, "", options...)
}

// ParseIncluded is [ParseScenario] for a file that s includes. Its paths are completed from the url of s.
func (s *Scenario) ParseIncluded(data []byte) (*Scenario, error) {
	return parseScenario(data, s.URL, URLOptional, IncludesAllowed)
}

func parseScenario(data []byte, outerURL string, options ...ScenarioOption) (*Scenario, error) {
	if err := within(LimitScenarioSize, int64(len(data)), MaxScenarioSize); err != nil {
		return nil, err
	}
	var s Scenario
	doc, err := jsonc.Decode(data, &s)
	if bad := (*jsonc.Error)(nil); errors.As(err, &bad) {
		return nil, &Error{Code: CodeScenario, Place: bad.Place(), Cause: bad.Cause, Fix: scenarioFix(data, bad)}
	} else if err != nil {
		return nil, err
	}
	if zero := (Viewport{}); s.Viewport == zero && doc.Has("viewport.width") {
		return nil, placed(doc, Environment{}.check())
	}
	s.URL = cmp.Or(outerURL, s.URL)
	s.completePaths()
	err = s.Validate(options...)
	if fault := (*Error)(nil); errors.As(err, &fault) {
		return nil, placed(doc, fault)
	} else if err != nil {
		return nil, err
	}
	return &s, nil
}

func placed(doc *jsonc.Document, fault *Error) *Error {
	fault.Code, fault.Place = CodeScenario, doc.Locate(fault.Place).String()+": "+fault.Place
	return fault
}

// scenarioFix recognises the files that people give in place of a scenario.
func scenarioFix(data []byte, bad *jsonc.Error) string {
	switch {
	case strings.HasPrefix(string(data), "PK\x03\x04"):
		return "this is a zip, perhaps a card, and a scenario is a JSON file"
	case bad.Path == "log":
		return "this looks like a HAR, so turn it into a card with reprobox import"
	case bad.Path == "title" && strings.Contains(string(data), `"type"`):
		return "this looks like a Recorder flow, so give it to reprobox import --journey"
	}
	return bad.Fix
}

func (s *Scenario) completePaths() {
	scheme, rest, _ := strings.Cut(withoutLogin(s.URL), "://")
	host := rest[:strings.IndexAny(rest+"/", "/?#")]
	if host == "" {
		return
	}
	for i, step := range s.Steps {
		if path := step.value(); step.Action == Goto && strings.HasPrefix(path, "/") && !strings.HasPrefix(path, "//") {
			s.Steps[i].Value = new(scheme + "://" + host + path)
		}
	}
}

// Validate returns an [*Error] or a [*LimitError] unless s can be captured.
func (s *Scenario) Validate(options ...ScenarioOption) error {
	if err := within(LimitSteps, int64(len(s.Steps)), MaxSteps); err != nil {
		return err
	}
	fault := s.check(slices.Contains(options, URLOptional))
	if fault == nil && len(s.Include) > 0 && !slices.Contains(options, IncludesAllowed) {
		fault = invalid("include", "write those steps into this scenario", "other files cannot be read from here")
	}
	if fault != nil {
		fault.Code = CodeScenario
	}
	return orNil(fault)
}

func (s *Scenario) check(urlOptional bool) *Error {
	if s.MCP != nil {
		if err := s.checkServer(); err != nil {
			return err
		}
	} else if i := slices.IndexFunc(s.Steps, func(step Step) bool { return step.Action.CallsServer() }); i >= 0 && !urlOptional {
		return s.Steps[i].checkFit(false).under(fmt.Sprintf("steps[%d]", i))
	} else if s.URL != "" || !urlOptional {
		if err := checkURL("url", withoutLogin(s.URL)); err != nil {
			return err
		}
	}
	if err := cmp.Or(s.Environment().check(), Step{TimeoutMS: s.TimeoutMS}.checkNumbers()); err != nil {
		return err
	}
	for i, step := range s.Steps {
		if step.Action == Goto && step.Value != nil {
			step.Value = new(withoutLogin(*step.Value))
		}
		err := step.check()
		// Steps alone may be meant for either kind of card.
		if err == nil && (s.MCP != nil || s.URL != "") {
			err = step.checkFit(s.MCP != nil)
		}
		if err != nil {
			err.Cause = fmt.Sprintf("%s (step %d)", err.Cause, i+1)
			return err.under(fmt.Sprintf("steps[%d]", i))
		}
	}
	return nil
}
