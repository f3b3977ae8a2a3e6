package api

import (
	"bytes"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/appliance"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore"
	"github.com/reprobox/reprobox/cardstore/evidence"
	"github.com/reprobox/reprobox/share"
)

// ageBlobs takes every blob past its grace period.
func (b *testbed) ageBlobs() {
	old := time.Now().Add(-2 * cardstore.DefaultGrace)
	must(0, filepath.WalkDir(filepath.Join(b.home, "store/blobs"), func(path string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		return os.Chtimes(path, old, old)
	}))(b.t)
}

func (b *testbed) runIDs() (ids []string) {
	for _, run := range must(b.ListRuns(b.ctx, client.RunQuery{}))(b.t).Runs {
		ids = append(ids, run.ID)
	}
	return slices.Sorted(slices.Values(ids))
}

func TestHousekeeping(t *testing.T) {
	t.Parallel()
	b, s := newTestbed(t, appliance.Config{}), newSite(t, buggyTotal)
	id := b.save(client.CaptureRequest{Scenario: b.scenario(s.URL, cartSteps)})
	first := b.run(client.Failed, client.RunRequest{Card: id})

	// Copies of that run, each with a picture of its own, cost no browser.
	store := must(cardstore.Open(b.ctx, cardstore.Config{Dir: b.home}))(t)
	defer store.Close()
	runs := map[string]evidence.Run{}
	for _, name := range []string{"plain", "expired", "promoted", "linked", "found", "noted", "newest"} {
		run := first
		run.ID, run.CreatedAt, run.Frames = name+"-run", time.Now(), slices.Clone(first.Frames)
		picture := append(b.read(b.Blob(b.ctx, first.Frames[0].SHA256)), name...)
		run.Frames[0].SHA256 = must(store.PutBlob(b.ctx, bytes.NewReader(picture)))(t).SHA256
		must(0, store.FinishRun(b.ctx, run))(t)
		runs[name] = run
	}
	links := share.New(b.appliance)
	must(b.Promote(b.ctx, model.PromoteRequest{Run: "promoted-run"}))(t)
	must(links.Create(b.ctx, testURL, id, model.ShareRequest{Run: "linked-run"}))(t)
	must(links.Create(b.ctx, testURL, id, model.ShareRequest{Run: "expired-run", ExpiresIn: "1ns"}))(t)
	must(b.AddFinding(b.ctx, "found-run", model.FindingRequest{Title: "Prices are joined", Evidence: []model.Citation{{Kind: "check", Ref: "total"}}}))(t)
	note := must(b.Annotate(b.ctx, model.AnnotationRequest{Run: "noted-run", Frame: "end", Box: evidence.Box{Width: 20, Height: 20}, Note: "here"}))(t)
	drawn := must(b.WaitRun(b.ctx, must(b.appliance.Illustrations.OfCard(b.ctx, id))(t).ID))(t)
	b.ageBlobs()

	all := b.runIDs()
	if report := must(b.GC(b.ctx, client.GCRequest{OlderThan: "1d", DryRun: true}))(t); report.Runs != 0 {
		t.Errorf("young runs would go: %+v", report)
	}
	dry := must(b.GC(b.ctx, client.GCRequest{Keep: new(2), DryRun: true}))(t)
	if !slices.Equal(b.runIDs(), all) {
		t.Error("a dry run removed runs")
	}
	report := must(b.GC(b.ctx, client.GCRequest{Keep: new(2)}))(t)
	if dry.DryRun = false; report != dry || report.Runs != 3 || report.Links != 1 || report.Blobs < 2 {
		t.Errorf("removed %+v, after a dry run of %+v", report, dry)
	}
	if report := must(b.GC(b.ctx, client.GCRequest{Keep: new(0)}))(t); report.Runs != 1 {
		t.Errorf("keeping none removed %+v", report)
	}
	if got, want := b.runIDs(), slices.Sorted(slices.Values([]string{"promoted-run", "linked-run", "found-run", "noted-run", drawn.ID})); !slices.Equal(got, want) {
		t.Errorf("kept %q, want %q", got, want)
	}
	b.refused(errorOf(b.Blob(b.ctx, runs["plain"].Frames[0].SHA256)), model.CodeNotFound)

	// Their pictures outlast the runs of a baseline and of a note.
	must(0, b.DeleteRun(b.ctx, "promoted-run"))(t)
	must(0, b.DeleteRun(b.ctx, "noted-run"))(t)
	must(b.GC(b.ctx, client.GCRequest{Keep: new(0)}))(t)
	promoted := runs["promoted"].Frames[0].SHA256
	for _, sum := range []string{promoted, note.Frame, note.Crop} {
		b.read(b.Blob(b.ctx, sum))
	}
	if check := must(b.CheckStore(b.ctx))(t); len(check.Problems) != 0 || check.Cards != 1 || check.Runs != 3 {
		t.Errorf("check: %+v", check)
	}
	blob := filepath.Join(b.home, "store/blobs", promoted[:2], promoted)
	for cause, damage := range []func() error{
		func() error { return os.WriteFile(blob, []byte("other"), 0o600) },
		func() error { return os.Remove(blob) },
	} {
		must(0, damage())(t)
		if found := must(b.CheckStore(b.ctx))(t).Problems; len(found) != 1 || !strings.HasSuffix(found[0].Object, promoted) {
			t.Errorf("after damage %d, check found %+v", cause, found)
		}
	}

	metrics := b.metrics()
	for _, want := range []string{`reprobox_runs_total{status="failed"} 2`, "reprobox_run_seconds_count 2", "reprobox_misses_total 0",
		"reprobox_queue_depth", `reprobox_requests_total{route="/v1/gc",status="200"} 5`, "go_goroutines"} {
		if !strings.Contains(metrics, want) {
			t.Errorf("the metrics lack %s", want)
		}
	}

	deleted := must(b.DeleteCard(b.ctx, id[:10], client.DeleteOptions{}))(t)
	if !slices.Equal(deleted.Cards, []string{id}) || deleted.Runs != 3 || deleted.Links != 1 || deleted.Annotations != 1 {
		t.Errorf("deleted %+v", deleted)
	}
	b.refused(errorOf(b.DeleteCard(b.ctx, id, client.DeleteOptions{})), model.CodeCardNotFound)
	must(b.GC(b.ctx, client.GCRequest{}))(t)
	if check := must(b.CheckStore(b.ctx))(t); check.Cards+check.Runs+check.Blobs+check.Records+len(check.Problems) != 0 {
		t.Errorf("left behind: %+v", check)
	}
	audit := string(must(os.ReadFile(filepath.Join(b.home, "audit.log")))(t))
	for _, action := range []string{"baseline.promote", "link.create", "gc", "run.delete", "card.delete"} {
		if !strings.Contains(audit, `"audit":"`+action+`"`) {
			t.Errorf("the audit log lacks %s:\n%s", action, audit)
		}
	}
}

func (b *testbed) metrics() string {
	req := must(http.NewRequestWithContext(b.ctx, http.MethodGet, testURL+"/metrics", nil))(b.t)
	req.Header.Set("Authorization", "Bearer "+testToken)
	res, err := b.http.Do(req)
	if err != nil {
		b.t.Fatal(err)
	}
	defer res.Body.Close()
	return string(must(io.ReadAll(res.Body))(b.t))
}
