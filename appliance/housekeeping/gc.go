package housekeeping

import (
	"context"
	"strconv"

	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/internal/records"
	"github.com/reprobox/reprobox/appliance/lists"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore"
)

// GC removes old runs, dead links, and the blobs that nothing needs.
func (k *Keeper) GC(ctx context.Context, req model.GCRequest) (model.GCReport, error) {
	options, err := k.gcOptions(req)
	if err != nil {
		return model.GCReport{}, err
	}
	report := model.GCReport{DryRun: req.DryRun}
	if !req.DryRun {
		// That takes room, which a full store gets only from the rest.
		if err := k.features.Runner.EndAbandoned(ctx); err != nil && !cardstore.Retryable(err) {
			return report, err
		}
	}
	dead, err := k.features.Links.Dead(ctx)
	if err == nil && !req.DryRun {
		err = records.DeleteKeys(ctx, k.features.Links.Collection, dead)
	}
	if err != nil {
		return report, err
	}
	options.Needed = k.features.needed
	removed, err := k.store.GC(ctx, options)
	report.Links, report.Runs, report.Blobs = len(dead), len(removed.Runs), removed.Blobs
	report.Uploads, report.Bytes, report.Young = removed.Uploads, removed.Bytes, removed.Young
	if err != nil || req.DryRun {
		return report, err
	}
	if report.Runs+report.Links+report.Blobs > 0 {
		k.audit.Record(ctx, "gc", "runs", strconv.Itoa(report.Runs), "links", strconv.Itoa(report.Links), "blobs", strconv.Itoa(report.Blobs))
	}
	return report, k.features.forgetRuns(ctx, removed.Runs)
}

func (k *Keeper) gcOptions(req model.GCRequest) (options cardstore.GCOptions, err error) {
	options.DryRun = req.DryRun
	switch {
	case req.Keep == nil && req.OlderThan == "":
		options.Keep, options.Retain = k.config.KeepRuns, k.config.RunRetention
	case req.Keep != nil && *req.Keep < 0:
		return options, fault.Invalidf(model.CodeBadRequest, "%d runs cannot be kept; give 0 or more", *req.Keep)
	case req.Keep != nil:
		options.Keep = *req.Keep
	}
	if req.OlderThan != "" {
		if options.Retain, err = model.ParseDuration(req.OlderThan); err != nil {
			return options, fault.Invalidf(model.CodeBadRequest, "older than: %v", err)
		}
	}
	return options, nil
}

// CheckStore reads the whole store, and reports what is damaged or missing.
func (k *Keeper) CheckStore(ctx context.Context) (model.StoreCheck, error) {
	report, err := k.store.Check(ctx)
	if err == nil && len(report.Problems) == 0 {
		// Only records that are sound can tell what they need.
		report.Problems, err = k.store.MissingBlobs(ctx, k.features.needed)
	}
	return model.StoreCheck{
		Cards: report.Cards, Runs: report.Runs, Blobs: report.Blobs, Records: report.Records, Bytes: report.Bytes,
		Problems: lists.Map(report.Problems, func(p cardstore.Problem) model.Damage { return model.Damage(p) }),
	}, err
}
