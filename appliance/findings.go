package appliance

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

const (
	maxFindingTitle  = 200
	maxFindingDetail = 4000
	maxCitations     = 20
	maxFindings      = 200
)

// findings are kept under "RUN/ID".
func (a *Appliance) findings() cardstore.Collection[model.Finding] {
	return cardstore.Records[model.Finding](a.store, "findings")
}

func (a *Appliance) endedRun(ctx context.Context, id string) (evidence.Run, error) {
	run, err := a.Run(ctx, id, 0)
	if err == nil && !run.Status.Ended() {
		err = failure(Conflict, model.CodeRunNotEnded, "run %s is still %s; wait for it to end", run.ID, run.Status)
	}
	return run, err
}

// RunMeasurements returns what was measured at the end of a run.
func (a *Appliance) RunMeasurements(ctx context.Context, id string) (model.MeasurementList, error) {
	run, err := a.endedRun(ctx, id)
	if err == nil && len(run.Measurements) == 0 {
		err = failure(Conflict, model.CodeNotMeasured, "run %s was not measured; run the card again with --measure (options.measure)", run.ID)
	}
	return model.MeasurementList{Measurements: run.Measurements}, err
}

// AddFinding stores a claim on a run, unless the run lacks any of the evidence that it cites.
func (a *Appliance) AddFinding(ctx context.Context, runID string, req model.FindingRequest) (model.Finding, error) {
	req.Title, req.Severity = strings.TrimSpace(req.Title), cmp.Or(req.Severity, model.SeverityInfo)
	if err := checkFinding(req); err != nil {
		return model.Finding{}, err
	}
	run, err := a.endedRun(ctx, runID)
	if err != nil {
		return model.Finding{}, err
	}
	finding := model.Finding{ID: newID(), Run: run.ID, Title: req.Title, Detail: req.Detail, Severity: req.Severity, CreatedAt: time.Now().UTC()}
	for i, citation := range req.Evidence {
		fact, err := citedFact(run, citation)
		if err != nil {
			return model.Finding{}, invalid(model.CodeNoEvidence, "the finding was not stored, because of its evidence %d: %v", i+1, err)
		}
		finding.Evidence = append(finding.Evidence, model.Cited{Citation: citation, Fact: fact})
	}
	if held, err := a.findings().Keys(ctx, run.ID+"/"); err != nil {
		return model.Finding{}, err
	} else if len(held) >= maxFindings {
		return model.Finding{}, invalid(model.CodeBadFinding, "run %s has %d findings, which is the most; remove one first", run.ID, len(held))
	}
	return finding, a.findings().Put(ctx, run.ID+"/"+finding.ID, finding)
}

func checkFinding(req model.FindingRequest) error {
	switch {
	case req.Title == "" || utf8.RuneCountInString(req.Title) > maxFindingTitle:
		return invalid(model.CodeBadFinding, "a finding needs a title of 1 to %d characters", maxFindingTitle)
	case utf8.RuneCountInString(req.Detail) > maxFindingDetail:
		return invalid(model.CodeBadFinding, "the finding's detail is too long; keep it to %d characters", maxFindingDetail)
	case !slices.Contains([]model.Severity{model.SeverityInfo, model.SeverityMinor, model.SeverityMajor}, req.Severity):
		return invalid(model.CodeBadFinding, "there is no severity %.40q; give info, minor or major", req.Severity)
	case len(req.Evidence) == 0 || len(req.Evidence) > maxCitations:
		return invalid(model.CodeBadFinding, "a finding cites 1 to %d pieces of the run's evidence, and this one cites %d", maxCitations, len(req.Evidence))
	}
	return nil
}

// Findings lists a run's findings.
func (a *Appliance) Findings(ctx context.Context, runID string) (model.FindingList, error) {
	run, err := a.Run(ctx, runID, 0)
	if err != nil {
		return model.FindingList{}, err
	}
	records, err := a.findings().List(ctx, run.ID+"/")
	list := mapped(records, func(r cardstore.Record[model.Finding]) model.Finding { return r.Value })
	slices.SortStableFunc(list, func(x, y model.Finding) int { return x.CreatedAt.Compare(y.CreatedAt) })
	return model.FindingList{Findings: list}, err
}

// RemoveFinding deletes one of a run's findings.
func (a *Appliance) RemoveFinding(ctx context.Context, runID, id string) error {
	run, err := a.Run(ctx, runID, 0)
	if err != nil {
		return err
	}
	if _, err := a.findings().Get(ctx, run.ID+"/"+id); err != nil {
		return orNotFound(err, model.CodeNotFound, "run %s has no finding %.80q; list its findings", run.ID, id)
	}
	return a.findings().Delete(ctx, run.ID+"/"+id)
}
