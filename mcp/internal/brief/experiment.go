package brief

import (
	"fmt"

	"github.com/reprobox/reprobox/api/client"
)

// Experiment is what came of a harden or a shrink.
type Experiment struct {
	ID     string   `json:"experiment"`
	Status string   `json:"status"`
	Reason string   `json:"reason"`
	Notes  []string `json:"notes,omitempty"`

	Variants *VariantCounts `json:"variants,omitempty"`
	Findings *Page[Finding] `json:"findings,omitempty"`
	Shrunk   *Shrunk        `json:"shrunk,omitempty"`
}

// VariantCounts tell how much was really tested.
type VariantCounts struct {
	Tried     int `json:"tried"`
	Delivered int `json:"delivered"`
	Consumed  int `json:"consumed"`
	Broke     int `json:"broke"`
}

// Finding is the variants that broke the page by one cause.
type Finding struct {
	Number int `json:"number"`
	client.Symptom
	Variants []string `json:"variants"`
	Inferred bool     `json:"inferred"`
	Run      string   `json:"run"`
}

// Shrunk is a smaller card, and what went.
type Shrunk struct {
	Card             string   `json:"card"`
	Run              string   `json:"run"`
	Failure          string   `json:"failure"`
	Minimal          bool     `json:"minimal"`
	KeptSteps        []string `json:"kept_steps"`
	RemovedSteps     []string `json:"removed_steps"`
	RemovedExchanges []string `json:"removed_exchanges"`
}

// ExperimentOf shows the findings from an offset on, and only counts the variants.
func ExperimentOf(x client.Experiment, offset int) Experiment {
	out := Experiment{ID: x.ID, Status: string(x.Status), Reason: Clip(x.Reason, 400), Notes: Each(x.Notes, func(note string) string { return Clip(note, 400) })}
	if s := x.Shrunk; s != nil {
		parts := func(all []client.Part, count int) []string {
			return Few(Each(all, func(p client.Part) string { return fmt.Sprintf("%d. %s", p.Number, p.Text) }), count)
		}
		out.Shrunk = &Shrunk{s.Card.ID, s.Run, Clip(s.Failure, 400), s.Minimal, parts(s.KeptSteps, 30), parts(s.RemovedSteps, 10), parts(s.RemovedExchanges, 5)}
	}
	if x.Kind != "harden" {
		return out
	}
	count := func(is func(client.Variant) bool) int { return len(Keep(x.Variants, is)) }
	out.Variants = &VariantCounts{
		Tried:     len(x.Variants),
		Delivered: count(func(v client.Variant) bool { return v.Delivered }),
		Consumed:  count(func(v client.Variant) bool { return v.Consumed }),
		Broke:     count(func(v client.Variant) bool { return v.Broke }),
	}
	out.Findings = new(PageOf(Each(x.Findings, func(f client.HardenFinding) Finding {
		f.Symptom.Detail = Clip(f.Symptom.Detail, 300)
		return Finding{f.Number, f.Symptom, Few(f.Variants, 3), f.Inferred, f.Run}
	}), offset))
	return out
}

// VariantLine tells how far a variant got.
func VariantLine(v client.Variant) string {
	outcome := "not delivered"
	switch {
	case v.Broke:
		outcome = "broke"
	case v.Consumed:
		outcome = "consumed"
	case v.Delivered:
		outcome = "delivered, not consumed"
	}
	if v.Inferred {
		outcome += ", inferred"
	}
	if v.Note != "" {
		outcome += " (" + Clip(v.Note, 200) + ")"
	}
	return fmt.Sprintf("%s: %s; run %s", Clip(v.Name, 200), outcome, v.Run)
}
