package appliance

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore"
)

// GC removes old runs, dead links, and the blobs that nothing needs.
func (a *Appliance) GC(ctx context.Context, req model.GCRequest) (model.GCReport, error) {
	options, err := a.gcOptions(req)
	if err != nil {
		return model.GCReport{}, err
	}
	report := model.GCReport{DryRun: req.DryRun}
	if !req.DryRun {
		// That takes room, which a full store gets only from the rest.
		if err := a.endAbandonedRuns(ctx); err != nil && !cardstore.Retryable(err) {
			return report, err
		}
	}
	dead, err := a.deadLinks(ctx)
	if err == nil && !req.DryRun {
		err = deleteKeys(ctx, a.LinkRecords(), dead)
	}
	if err != nil {
		return report, err
	}
	options.Needed = a.needed
	removed, err := a.store.GC(ctx, options)
	report.Links, report.Runs, report.Blobs = len(dead), len(removed.Runs), removed.Blobs
	report.Uploads, report.Bytes, report.Young = removed.Uploads, removed.Bytes, removed.Young
	if err != nil || req.DryRun {
		return report, err
	}
	if report.Runs+report.Links+report.Blobs > 0 {
		a.Audit(ctx, "gc", "runs", strconv.Itoa(report.Runs), "links", strconv.Itoa(report.Links), "blobs", strconv.Itoa(report.Blobs))
	}
	return report, a.forgetRuns(ctx, removed.Runs)
}

func (a *Appliance) gcOptions(req model.GCRequest) (options cardstore.GCOptions, err error) {
	options.DryRun = req.DryRun
	switch {
	case req.Keep == nil && req.OlderThan == "":
		options.Keep, options.Retain = a.config.KeepRuns, a.config.RunRetention
	case req.Keep != nil && *req.Keep < 0:
		return options, invalid(model.CodeBadRequest, "%d runs cannot be kept; give 0 or more", *req.Keep)
	case req.Keep != nil:
		options.Keep = *req.Keep
	}
	if req.OlderThan != "" {
		if options.Retain, err = model.ParseDuration(req.OlderThan); err != nil {
			return options, invalid(model.CodeBadRequest, "older than: %v", err)
		}
	}
	return options, nil
}

// needed is the runs and blobs that records depend on. A feature that keeps a
// run's id or a blob's hash in a record adds itself here.
func (a *Appliance) needed(ctx context.Context) (cardstore.Needed, error) {
	var all cardstore.Needed
	for _, add := range []func(context.Context, *cardstore.Needed) error{
		a.neededByBaselines, a.neededByLinks, a.neededByFindings, a.neededByAnnotations, a.neededByVerifications, a.neededByExperiments,
	} {
		if err := add(ctx, &all); err != nil {
			return all, err
		}
	}
	return all, nil
}

func (a *Appliance) neededByBaselines(ctx context.Context, n *cardstore.Needed) error {
	list, err := a.Baselines(ctx)
	for _, baseline := range list.Baselines {
		n.Runs = append(n.Runs, baseline.Run)
		for _, frame := range baseline.Frames {
			n.Blobs = append(n.Blobs, frame.SHA256)
		}
	}
	return err
}

// neededByLinks is each live link's own run, and the one that draws its card's steps.
func (a *Appliance) neededByLinks(ctx context.Context, n *cardstore.Needed) error {
	links, err := a.LinkRecords().List(ctx, "")
	for _, link := range links {
		if time.Now().After(link.Value.ExpiresAt) {
			continue
		}
		drawn, err := a.illustrations().Get(ctx, link.Value.Card)
		if err != nil && !errors.Is(err, cardstore.ErrNotFound) {
			return err
		}
		n.Runs = append(n.Runs, link.Value.Run, drawn)
	}
	return err
}

func (a *Appliance) neededByFindings(ctx context.Context, n *cardstore.Needed) error {
	keys, err := a.findings().Keys(ctx, "")
	for _, key := range keys {
		run, _, _ := strings.Cut(key, "/")
		n.Runs = append(n.Runs, run)
	}
	return err
}

// neededByAnnotations is every note's pictures, and the run of one that is still open.
func (a *Appliance) neededByAnnotations(ctx context.Context, n *cardstore.Needed) error {
	notes, err := a.annotations().List(ctx, "")
	for _, note := range notes {
		n.Blobs = append(n.Blobs, note.Value.Frame, note.Value.Crop)
		if note.Value.Status == model.AnnotationOpen {
			n.Runs = append(n.Runs, note.Value.Run)
		}
	}
	return err
}

// neededByVerifications is the runs of those that have no verdict yet.
func (a *Appliance) neededByVerifications(ctx context.Context, n *cardstore.Needed) error {
	pending, err := a.store.PendingRunIDs(ctx)
	if err != nil || len(pending) == 0 {
		return err
	}
	records, err := a.verifications().List(ctx, "")
	for _, record := range records {
		if slices.ContainsFunc(record.Value.Runs, func(id string) bool { return slices.Contains(pending, id) }) {
			n.Runs = append(n.Runs, record.Value.Runs...)
		}
	}
	return err
}

// neededByExperiments is the runs that a result rests on, and all runs of one that is under way.
func (a *Appliance) neededByExperiments(ctx context.Context, n *cardstore.Needed) error {
	records, err := a.experiments().List(ctx, "")
	for _, record := range records {
		x := record.Value.current()
		if time.Since(x.CreatedAt) > experimentLife {
			continue
		}
		n.Runs = append(n.Runs, x.Plain)
		for _, finding := range x.Findings {
			n.Runs = append(n.Runs, finding.Run)
		}
		if x.Shrunk != nil {
			n.Runs = append(n.Runs, x.Shrunk.Run)
		}
		if !x.Ended() {
			// Its record is a beat behind its runs.
			all, err := a.store.RunIDsOfCard(ctx, x.Card)
			if err != nil {
				return err
			}
			n.Runs = append(n.Runs, all...)
		}
	}
	return err
}

// deadLinks have expired, or lost their card.
func (a *Appliance) deadLinks(ctx context.Context) (ids []string, err error) {
	links, err := a.LinkRecords().List(ctx, "")
	for _, link := range links {
		_, err := a.store.Card(ctx, link.Value.Card)
		if errors.Is(err, cardstore.ErrNotFound) || time.Now().After(link.Value.ExpiresAt) {
			ids = append(ids, link.Key)
		}
	}
	return ids, err
}

// CheckStore reads the whole store, and reports what is damaged or missing.
func (a *Appliance) CheckStore(ctx context.Context) (model.StoreCheck, error) {
	report, err := a.store.Check(ctx)
	if err == nil && len(report.Problems) == 0 {
		// Only records that are sound can tell what they need.
		report.Problems, err = a.store.MissingBlobs(ctx, a.needed)
	}
	return model.StoreCheck{
		Cards: report.Cards, Runs: report.Runs, Blobs: report.Blobs, Records: report.Records, Bytes: report.Bytes,
		Problems: mapped(report.Problems, func(p cardstore.Problem) model.Damage { return model.Damage(p) }),
	}, err
}
