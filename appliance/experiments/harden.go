package experiments

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/internal/mcpapp"
	"github.com/reprobox/reprobox/appliance/internal/plan"
	"github.com/reprobox/reprobox/appliance/internal/stage"
	"github.com/reprobox/reprobox/appliance/internal/symptom"
	"github.com/reprobox/reprobox/appliance/internal/variant"
	"github.com/reprobox/reprobox/appliance/lists"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/appliance/runs"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

const (
	defaultVariants = 200
	maxBudget       = 10_000
	notJudged       = "not judged: "
	caughtAndLogged = "the page or its framework caught and logged "
)

var variantKinds = []model.VariantKind{model.DataVariant, model.FailureVariant, model.OrderVariant, model.OwnVariant}

// hardening is a harden under way.
type hardening struct {
	*rig
	request  model.HardenRequest
	contract *variant.Contract
	plain    symptom.Trial
}

// StartHarden checks a request and starts its experiment.
func (l *Lab) StartHarden(ctx context.Context, req model.HardenRequest) (model.Created, error) {
	h := &hardening{request: req}
	err := checkBudget(req.Budget)
	if err != nil {
		return model.Created{}, err
	}
	for _, kind := range req.Only {
		if !slices.Contains(variantKinds, kind) {
			return model.Created{}, fault.Invalidf(model.CodeBadOptions, "%.40q is no kind of variant; use data, failure, order or supplied", kind)
		}
	}
	if req.OpenAPI != "" {
		if h.contract, err = variant.ParseContract(req.OpenAPI); err != nil {
			return model.Created{}, fault.Invalidf(model.CodeBadOpenAPI, "%v", err)
		}
	}
	if h.rig, err = l.openRig(ctx, req.Card, req.Options, req.Tunnel); err != nil {
		return model.Created{}, err
	}
	for i, own := range req.Variants {
		if own.Name == "" || len(own.Overlays) == 0 {
			err = fault.Invalidf(model.CodeBadOptions, `variant %d needs a "name" and at least one of "overlays"`, i+1)
		} else if err = plan.CheckAnswers(h.opened.Card, h.opened, h.with(ctx, own.Overlays).options); err != nil {
			err = fault.Invalidf(model.CodeBadOptions, "variant %q: %v", own.Name, err)
		}
		if err != nil {
			h.close()
			return model.Created{}, err
		}
	}
	return l.start(ctx, model.Harden, h.rig, h.run)
}

func checkBudget(budget int) error {
	if budget < 0 || budget > maxBudget {
		return fault.Invalidf(model.CodeBadOptions, "the budget is %d; give a number from 1 to %d", budget, maxBudget)
	}
	return nil
}

func (h *hardening) run(ctx context.Context, e *experiment) error {
	plains, err := h.tryAll(ctx, h.with(ctx, nil), h.with(ctx, nil))
	if err = cmp.Or(err, hungUnchanged(plains)); err != nil {
		return err
	}
	h.plain = plains[0]
	if err := h.store.FinishRun(ctx, h.plain.Run); err != nil {
		return err
	}
	e.update(func(x *model.Experiment) { x.Plain = h.plain.Run.ID })
	if what := symptom.Unstable(plains[0], plains[1]); what != "" {
		return unstable(what)
	}
	variants, err := h.variants(e)
	if err != nil {
		return err
	}
	e.update(func(x *model.Experiment) { x.Total, x.Reason = len(variants), "trying variants" })

	verdicts := make([]*verdict, len(variants))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(h.workers)
	for i, v := range variants {
		group.Go(func() error {
			judged, err := h.judge(ctx, v)
			if err == nil {
				e.update(func(x *model.Experiment) {
					verdicts[i] = &judged
					x.Variants, x.Findings = tally(verdicts)
					x.Done++
				})
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	e.update(func(x *model.Experiment) {
		broke := slices.DeleteFunc(slices.Clone(x.Variants), func(v model.Variant) bool { return !v.Broke })
		x.Notes = append(x.Notes, variantNotes(x.Variants)...)
		x.Reason = hardenOutcome(len(broke), x.Total, len(x.Findings))
	})
	return nil
}

// variantNotes lists what is no break and still worth a look. A logged error is told once.
func variantNotes(variants []model.Variant) (notes []string) {
	told := map[string]bool{}
	for _, v := range variants {
		switch {
		case strings.HasPrefix(v.Note, notJudged):
			notes = append(notes, v.Name+" was "+v.Note)
		case strings.HasPrefix(v.Note, caughtAndLogged) && !told[v.Note]:
			told[v.Note], notes = true, append(notes, "with "+v.Name+", "+v.Note)
		}
	}
	return notes
}

func hardenOutcome(broke, tried, causes int) string {
	switch {
	case tried == 0:
		return "there was no variant to try"
	case broke == 0:
		return fmt.Sprintf("no variant broke the page, of %d tried", tried)
	case causes == 1:
		return fmt.Sprintf("%d of %d variants broke the page, by one cause", broke, tried)
	}
	return fmt.Sprintf("%d of %d variants broke the page, by %d causes", broke, tried, causes)
}

// variants lists what the budget allows, the caller's own first.
func (h *hardening) variants(e *experiment) ([]variant.Variant, error) {
	derived, err := variant.Derive(variant.Input{Card: h.opened.Card, Bodies: h.opened, Plain: h.plain.Run, Contract: h.contract})
	if err != nil {
		return nil, err
	}
	derived.Variants = slices.DeleteFunc(derived.Variants, func(v variant.Variant) bool {
		return slices.ContainsFunc(v.Overlays, func(o evidence.Overlay) bool {
			return o.Exchange != nil && !mcpapp.ReachesWidget(h.opened.Card, *o.Exchange, v.Kind == model.FailureVariant)
		})
	})
	for _, note := range derived.Notes {
		e.note("%s", note)
	}
	if stop := runs.StoppedAt(h.plain.Run); stop >= 0 && stop+1 < len(h.plain.Run.Steps) {
		e.note("the card stops at step %d even with no answer changed, so the steps after it were not hardened", stop+1)
	}
	own := lists.Map(h.request.Variants, func(v model.SuppliedVariant) variant.Variant {
		return variant.Variant{Name: v.Name, Kind: model.OwnVariant, Overlays: v.Overlays, URL: variant.FirstURL(h.opened.Card, v.Overlays), Endpoint: v.Name}
	})
	variants := slices.DeleteFunc(append(own, derived.Variants...), func(v variant.Variant) bool {
		return len(h.request.Only) > 0 && !slices.Contains(h.request.Only, v.Kind)
	})
	if budget := cmp.Or(h.request.Budget, defaultVariants); len(variants) > budget {
		e.note("the budget of %d left %d variants untried; raise it to try them", budget, len(variants)-budget)
		variants = variants[:budget]
	}
	variant.NameApart(variants)
	return variants, nil
}

// verdict is a variant's result, and the cause of its gravest symptom.
type verdict struct {
	model.Variant
	cause string
}

func (h *hardening) judge(ctx context.Context, v variant.Variant) (verdict, error) {
	t, err := h.try(ctx, h.with(ctx, v.Overlays))
	judged := verdict{Variant: model.Variant{Name: v.Name, Kind: v.Kind, URL: v.URL, Inferred: v.Inferred, Run: t.Run.ID}}
	if err != nil {
		// One variant that runs out of time or takes its browser along must not end the others.
		if code := fault.Explain(err).Code; ctx.Err() != nil || !slices.Contains([]string{model.CodeRunDeadline, stage.CodeBrowserDied, stage.CodeStalled, stage.CodeBadOptions}, code) {
			return judged, err
		}
		judged.Note = notJudged + fault.Explain(err).Message
		return judged, h.store.FinishRun(ctx, runs.Broken(t.Run, err))
	}
	own := t.Run.Overlays[min(len(h.options.Overlays), len(t.Run.Overlays)):]
	judged.Delivered = t.Hung || slices.ContainsFunc(own, func(d evidence.Delivery) bool { return d.Delivered })
	if v.Race != nil {
		judged.Delivered = v.Race.Happened(t.Run)
	}
	judged.Consumed = symptom.Differs(h.plain, t) != ""
	breaks, doubt, err := h.confirmedBreaks(ctx, v, t)
	if err != nil {
		return judged, err
	}
	if misses := symptom.NewMisses(h.plain.Run, t.Run); len(misses) > 0 {
		judged.Note = fmt.Sprintf("the page then asked for what the card lacks: %s %s", misses[0].Method, misses[0].URL)
	}
	if logged := symptom.Logged(h.plain, t); logged != "" && len(breaks) == 0 {
		judged.Note = caughtAndLogged + logged
	}
	judged.Note = cmp.Or(doubt, judged.Note)
	if judged.Broke = len(breaks) > 0; judged.Broke {
		judged.Symptoms = lists.Map(breaks, func(b symptom.Break) model.Symptom { return b.Symptom })
		judged.cause = string(breaks[0].Kind) + " " + cmp.Or(breaks[0].Cause, v.Endpoint)
		if v.Race != nil && breaks[0].Cause == "" {
			judged.cause = "order " + v.Endpoint
		}
	}
	return judged, h.store.FinishRun(ctx, t.Run)
}

// confirmedBreaks counts a break only when a second replay of the variant shows it too.
func (h *hardening) confirmedBreaks(ctx context.Context, v variant.Variant, t symptom.Trial) (breaks []symptom.Break, doubt string, err error) {
	control := h.plain
	breaksOf := func(t symptom.Trial) []symptom.Break {
		if v.Race == nil || !v.Race.Happened(t.Run) {
			return symptom.Breaks(h.plain, t)
		}
		return append(symptom.Breaks(h.plain, t), symptom.Raced(h.plain, control, t)...)
	}
	if len(breaksOf(t)) == 0 {
		return nil, "", nil
	}
	setups := []setup{h.with(ctx, v.Overlays)}
	if v.Race != nil {
		setups = append(setups, h.with(ctx, v.Race.Control))
	}
	trials, err := h.tryAll(ctx, setups...)
	if err != nil {
		return nil, "", err
	}
	if v.Race != nil {
		control = trials[1]
	}
	seen, again := breaksOf(t), breaksOf(trials[0])
	for _, b := range seen {
		if slices.ContainsFunc(again, func(other symptom.Break) bool { return other.Kind == b.Kind && other.Cause == b.Cause }) {
			breaks = append(breaks, b)
		}
	}
	if len(seen) > 0 && len(breaks) == 0 {
		doubt = notJudged + "only one of two replays showed this: " + seen[0].Detail
	}
	return breaks, doubt, nil
}

// tally lists the variants that have been judged, and groups those that broke the page by cause.
func tally(verdicts []*verdict) ([]model.Variant, []model.HardenFinding) {
	variants, findings, byCause := []model.Variant{}, []model.HardenFinding{}, map[string]int{}
	for _, v := range verdicts {
		if v == nil {
			continue
		}
		if variants = append(variants, v.Variant); !v.Broke {
			continue
		}
		if _, known := byCause[v.cause]; !known {
			byCause[v.cause] = len(findings)
			findings = append(findings, model.HardenFinding{Number: len(findings) + 1, Symptom: v.Symptoms[0], Inferred: true, Run: v.Run})
		}
		f := &findings[byCause[v.cause]]
		f.Variants, f.Inferred = append(f.Variants, v.Name), f.Inferred && v.Inferred
	}
	return variants, findings
}
