package card

import (
	"fmt"
	"slices"
)

// JourneyExtent tells how much of a journey replays unattended.
type JourneyExtent string

// The extents of a journey.
const (
	JourneyFull JourneyExtent = "full"
	// JourneyPartial has a manual step, or steps that the capture never reached.
	JourneyPartial JourneyExtent = "partial"
	// JourneyUnavailable has no steps, or belongs to a card that cannot replay.
	JourneyUnavailable JourneyExtent = "unavailable"
)

// SupportLevel tells how faithfully a card replays.
type SupportLevel string

// The levels of support.
const (
	Supported SupportLevel = "supported"
	Limited   SupportLevel = "limited"
	Blocked   SupportLevel = "blocked"
)

// Support is what a card says of its own replay.
type Support struct {
	Level   SupportLevel  `json:"level"`
	Journey JourneyExtent `json:"journey"`
	// Reasons is empty exactly when Level is Supported.
	Reasons []Limitation `json:"reasons"`
	// Proof is the card's, if it has one.
	Proof *Proof `json:"proof,omitempty"`
}

// Support judges the card by its proof, its limitations, its exchanges and its journey.
func (c *Card) Support() Support {
	s := Support{Level: Supported, Journey: JourneyFull, Reasons: append([]Limitation{}, c.Limitations...), Proof: c.Proof}
	for _, found := range c.exchangeGaps() {
		told := func(l Limitation) bool { return l.Code == found.Code && l.Blocks == found.Blocks }
		if !slices.ContainsFunc(c.Limitations, told) {
			s.Reasons = append(s.Reasons, found)
		}
	}
	if gaps := c.journeyGaps(); len(gaps) > 0 {
		s.Journey, s.Reasons = JourneyPartial, append(s.Reasons, gaps...)
	}
	if c.Proof != nil && !c.Proof.Exact {
		s.Reasons = append(s.Reasons, Limitation{Code: CodeDiffers, Detail: "the card " + c.Proof.String()})
	}
	if len(s.Reasons) > 0 {
		s.Level = Limited
	}
	if slices.ContainsFunc(s.Reasons, func(l Limitation) bool { return l.Blocks }) {
		s.Level = Blocked
	}
	if len(c.Journey) == 0 || s.Level == Blocked {
		s.Journey = JourneyUnavailable
	}
	return s
}

func (c *Card) exchangeGaps() []Limitation {
	var gaps []Limitation
	var missing []string
	hasPage := false
	for _, e := range c.Exchanges {
		switch r := e.Response; {
		case r == nil:
		case r.BodyMissing:
			missing = append(missing, e.Request.URL)
		case e.Kind == KindDocument && (r.Status < 300 || r.Status >= 400):
			hasPage = true
		}
	}
	if len(missing) > 0 {
		detail := "the card lacks the body of " + plain(missing[0])
		if len(missing) > 1 {
			detail += fmt.Sprintf(" and of %d more", len(missing)-1)
		}
		gaps = append(gaps, Limitation{Code: "missing_body", Detail: detail})
	}
	if !hasPage && !slices.ContainsFunc(c.Limitations, func(l Limitation) bool { return l.Blocks }) {
		gaps = append(gaps, Limitation{Code: "no_start_page", Detail: "the card holds no page to open", Blocks: true})
	}
	return gaps
}

func (c *Card) journeyGaps() []Limitation {
	var gaps []Limitation
	for i, step := range c.Journey {
		if step.Action == Manual {
			gaps = append(gaps, Limitation{Code: "manual_step", Detail: fmt.Sprintf("step %d is manual, so an unattended run stops there", i+1)})
		}
	}
	for i, outcome := range c.Outcomes {
		if outcome.Status == StepStopped {
			detail := fmt.Sprintf("the capture stopped at step %d of %d, so the card has no answers for what follows", i+1, len(c.Journey))
			return append(gaps, Limitation{Code: "capture_stopped", Detail: detail})
		}
	}
	return gaps
}
