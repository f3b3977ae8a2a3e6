// Package findings keeps claims about a run, each with the evidence that it cites.
package findings

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/internal/ids"
	"github.com/reprobox/reprobox/appliance/internal/records"
	"github.com/reprobox/reprobox/appliance/lists"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/appliance/runs"
	"github.com/reprobox/reprobox/cardstore"
)

// Register holds the findings of a store.
type Register struct {
	store *cardstore.Store
	runs  *runs.Archive
}

func New(store *cardstore.Store, runs *runs.Archive) *Register {
	return &Register{store: store, runs: runs}
}

const (
	maxFindingTitle  = 200
	maxFindingDetail = 4000
	maxCitations     = 20
	maxFindings      = 200
)

// records are kept under "RUN/ID".
func (f *Register) records() cardstore.Collection[model.Finding] {
	return cardstore.Records[model.Finding](f.store, "findings")
}

// Add stores a claim on a run, unless the run lacks any of the evidence that it cites.
func (f *Register) Add(ctx context.Context, runID string, req model.FindingRequest) (model.Finding, error) {
	req.Title, req.Severity = strings.TrimSpace(req.Title), cmp.Or(req.Severity, model.SeverityInfo)
	if err := checkFinding(req); err != nil {
		return model.Finding{}, err
	}
	run, err := f.runs.Ended(ctx, runID)
	if err != nil {
		return model.Finding{}, err
	}
	finding := model.Finding{ID: ids.New(), Run: run.ID, Title: req.Title, Detail: req.Detail, Severity: req.Severity, CreatedAt: time.Now().UTC()}
	for i, citation := range req.Evidence {
		fact, err := citedFact(run, citation)
		if err != nil {
			return model.Finding{}, fault.Invalidf(model.CodeNoEvidence, "the finding was not stored, because of its evidence %d: %v", i+1, err)
		}
		finding.Evidence = append(finding.Evidence, model.Cited{Citation: citation, Fact: fact})
	}
	if held, err := f.records().Keys(ctx, run.ID+"/"); err != nil {
		return model.Finding{}, err
	} else if len(held) >= maxFindings {
		return model.Finding{}, fault.Invalidf(model.CodeBadFinding, "run %s has %d findings, which is the most; remove one first", run.ID, len(held))
	}
	return finding, f.records().Put(ctx, run.ID+"/"+finding.ID, finding)
}

func checkFinding(req model.FindingRequest) error {
	switch {
	case req.Title == "" || utf8.RuneCountInString(req.Title) > maxFindingTitle:
		return fault.Invalidf(model.CodeBadFinding, "a finding needs a title of 1 to %d characters", maxFindingTitle)
	case utf8.RuneCountInString(req.Detail) > maxFindingDetail:
		return fault.Invalidf(model.CodeBadFinding, "the finding's detail is too long; keep it to %d characters", maxFindingDetail)
	case !slices.Contains([]model.Severity{model.SeverityInfo, model.SeverityMinor, model.SeverityMajor}, req.Severity):
		return fault.Invalidf(model.CodeBadFinding, "there is no severity %.40q; give info, minor or major", req.Severity)
	case len(req.Evidence) == 0 || len(req.Evidence) > maxCitations:
		return fault.Invalidf(model.CodeBadFinding, "a finding cites 1 to %d pieces of the run's evidence, and this one cites %d", maxCitations, len(req.Evidence))
	}
	return nil
}

// List lists a run's findings.
func (f *Register) List(ctx context.Context, runID string) (model.FindingList, error) {
	run, err := f.runs.Get(ctx, runID, 0)
	if err != nil {
		return model.FindingList{}, err
	}
	records, err := f.records().List(ctx, run.ID+"/")
	list := lists.Map(records, func(r cardstore.Record[model.Finding]) model.Finding { return r.Value })
	slices.SortStableFunc(list, func(x, y model.Finding) int { return x.CreatedAt.Compare(y.CreatedAt) })
	return model.FindingList{Findings: list}, err
}

// Remove deletes one of a run's findings.
func (f *Register) Remove(ctx context.Context, runID, id string) error {
	run, err := f.runs.Get(ctx, runID, 0)
	if err != nil {
		return err
	}
	if _, err := f.records().Get(ctx, run.ID+"/"+id); err != nil {
		return fault.OrNotFound(err, model.CodeNotFound, "run %s has no finding %.80q; list its findings", run.ID, id)
	}
	return f.records().Delete(ctx, run.ID+"/"+id)
}

func (f *Register) Needed(ctx context.Context, n *cardstore.Needed) error {
	keys, err := f.records().Keys(ctx, "")
	for _, key := range keys {
		run, _, _ := strings.Cut(key, "/")
		n.Runs = append(n.Runs, run)
	}
	return err
}

// ForgetRuns removes the findings on runs that are gone.
func (f *Register) ForgetRuns(ctx context.Context, gone map[string]bool) error {
	return records.DeleteOfRuns(ctx, f.records(), gone)
}
