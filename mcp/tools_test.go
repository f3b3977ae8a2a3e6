package mcp

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/reprobox/reprobox/api/client"
)

func TestOneRunTellsTheCauseAndTheRestCanBeLookedUp(t *testing.T) {
	t.Parallel()
	b := newTestbed(t).withShopCard()
	a := b.agent(everySet)
	broken := a.call("run_card", `{"card": "shop.card"}`).
		is("status", "failed", "checks.0.actual", "Calculating…", "console.0.source", "totals.js:23", "verdict", "").
		has("coupon.percent.rate", "/api/coupons/WELCOME10", `\"amount\"`)
	if len(broken.text) > 2200 {
		t.Errorf("the result has %d bytes", len(broken.text))
	}
	card, before := broken.at("card"), broken.at("id")
	after := a.call("run_card", `{"card": %q, "app": "fixed"}`, card).is("verdict", "fixed", "status", "passed", "before.status", "failed").at("id")

	for part, text := range map[string]string{
		"": "totals.js:23", "steps": `"total":10`, "checks": "$56.00", "console": "TypeError", "requests": "/api/coupons", "misses": `"items":[]`,
		"frames": "basket", "outline": "Calculating…", "code": "totals.js", "dialogs": `"total":0`, "downloads": `"total":0`, "warnings": "total",
	} {
		a.call("inspect_run", `{"run": %q%s}`, before, map[bool]string{true: `, "part": "` + part + `"`}[part != ""]).has(text)
	}
	a.call("compare_runs", `{"before": %q, "after": %q}`, before, after).is("result", "different").has("check 'total'", "outline + ")
	a.call("diff_frames", `{"before": %q, "after": %q}`, before, after).is("shown", "basket").showsPNGs(1)
	frame := a.call("screenshot", `{"run": %q, "frame": "basket"}`, before).showsPNGs(1).pictures[0]
	a.refused("not_found", "screenshot", `{"run": %q, "frame": "nope"}`, before).has("basket")
	a.call("read_console", `{"card": %q, "level": "error", "query": "totals"}`, card).is("total", "1")
	a.call("card_history", `{"card": %q}`, card).has(before, after)
	a.call("list_exchanges", `{"card": %q, "query": "coupons"}`, card).is("total", "1")
	exchange := broken.at("answers_before_error.0.exchange")
	a.call("read_exchange", `{"card": %q, "exchange": %s}`, card, exchange).has("WELCOME10")
	a.call("read_exchange", `{"card": %q, "exchange": %s, "part": "request"}`, card, exchange).has("(hidden)")
	a.call("run_with", `{"card": %q, "overlays": [{"exchange": %s, "merge": {"amount": null, "percent": {"rate": 0.5}}}]}`, card, exchange).is("checks.0.actual", "$33.00")

	a.call("check_changes", `{"files": ["totals.js"], "app": "fixed"}`).is("counts.passed", "1")
	a.call("check_changes", `{"files": ["README.md"], "app": "fixed", "cards": ["."]}`).is("counts.skipped", "1")

	read := func(uri string) *sdk.ResourceContents {
		return must(a.ReadResource(t.Context(), &sdk.ReadResourceParams{URI: uri}))(t).Contents[0]
	}
	listed := must(a.ListResources(t.Context(), nil))(t).Resources
	reply{t: t, text: read(listed[0].URI).Text}.is("id", card).has("untrusted")
	reply{t: t, text: read(runsURI + before).Text}.is("status", "failed")
	if png := read(runsURI + before + "/frames/basket"); png.MIMEType != "image/png" || !bytes.Equal(png.Blob, frame) {
		t.Errorf("the frame's resource is %d bytes of %s", len(png.Blob), png.MIMEType)
	}
	if _, err := a.ReadResource(t.Context(), &sdk.ReadResourceParams{URI: runsURI + "aaaaaaaaaaaaaaaa"}); err == nil {
		t.Error("a run that does not exist was read")
	}
}

func TestQualityToolsMeasureCiteAndAnswerNotes(t *testing.T) {
	t.Parallel()
	b := newTestbed(t)
	a := b.agent("qa")
	card := a.notesCard(newSite(t, "/"))
	run := a.call("measure", `{"card": %q}`, card).has("zero").at("run")
	a.refused("not_found", "measure", `{"run": %q, "name": "nope"}`, run)
	a.refused("no_such_evidence", "add_finding", `{"run": %q, "title": "x", "evidence": [{"kind": "check", "ref": "nope"}]}`, run)
	finding := a.call("add_finding", `{"run": %q, "title": "It loads", "evidence": [{"kind": "check", "ref": "notes"}]}`, run).at("id")
	a.call("list_findings", `{"run": %q}`, run).is("items.0.title", "It loads")
	a.call("remove_finding", `{"run": %q, "finding": %q}`, run, finding)
	a.call("list_findings", `{"run": %q}`, run).is("total", "0")

	a.call("list_baselines", `{"card": %q}`, card).is("total", "0")
	must(b.api.Promote(t.Context(), client.PromoteRequest{Run: run}))(t)
	a.call("list_baselines", `{}`).is("items.0.run", run)
	checked := a.call("run_card", `{"card": %q}`, card).is("baseline", "same").at("id")
	a.call("diff_frames", `{"after": %q}`, checked).has("same")

	a.call("start_annotating", `{"run": %q}`, run).is("url", b.url+"/runs/"+run+"?annotate")
	note := must(b.api.Annotate(t.Context(), client.AnnotationRequest{Run: run, Frame: "loaded", Box: client.Box{Width: 50, Height: 20}, Note: "Too <small>"}))(t)
	a.call("list_annotations", `{"card": %q, "status": "open"}`, card).is("items.0.id", note.ID)
	a.call("read_annotation", `{"annotation": %q, "full_frame": true}`, note.ID).is("note", "Too <small>").showsPNGs(2)
	a.call("resolve_annotation", `{"annotation": %q, "reply": "Enlarged"}`, note.ID).is("status", "resolved")
}

func TestACardIsEditedHardenedShrunkAndExported(t *testing.T) {
	t.Parallel()
	b := newTestbed(t)
	a := b.agent(everySet)
	card := a.notesCard(newSite(t, "/"))
	a.call("draw_journey", `{"cards": [%q]}`, card).has("Load").showsPNGs(1)
	a.call("validate_journey", `{"card": %q, "static": true}`, card).is("valid", "true")
	a.call("edit_journey", `{"card": %q, "edits": [{"op": "remove", "at": 2}]}`, card).is("journey.total", "2").has("no_positive_check")
	a.call("remap_card", `{"card": %q, "remaps": [{"pattern": "/api/all", "exchange": 1}]}`, card).has("remap")
	a.call("run_live", `{"card": %q}`, card).is("status", "passed")
	update := a.call("update_card", `{"card": %q}`, card).is("kind", "capture", "steps_played", "3").at("stage")
	a.call("close_stage", `{"stage": %q}`, update).is("capture_discarded", "true")
	a.call("auth_status", `{}`).is("credentials", "[]", "agent_settings.capture", "true")

	x := a.call("harden_card", `{"card": %q, "only": ["supplied"], "variants": [{"name": "none", "overlays": [{"pattern": "/api/notes", "merge": {"notes": []}}]}]}`, card).
		is("variants.broke", "1", "findings.items.0.kind", "uncaught_error").at("experiment")
	a.call("inspect_experiment", `{"experiment": %q, "variants": true}`, x).has("none: broke")
	a.call("inspect_experiment", `{"card": %q}`, card).has(x)
	failing := a.call("save_variant", `{"experiment": %q, "finding": 1}`, x).is("fails", "true").at("card")
	a.refused("card_passes", "shrink_card", `{"card": %q}`, card)
	a.call("shrink_card", `{"card": %q, "budget": 2}`, failing).has("kept_steps")

	a.call("export_report", `{"card": %q}`, card).has("Water the fig")
	files := a.call("export_test", `{"card": %q, "path": "test"}`, card)
	must(os.Stat(filepath.Join(b.root, files.at("files.0"))))(t)
	a.refused("file_exists", "export_test", `{"card": %q, "path": "test"}`, card)
	a.call("export_card", `{"card": %q, "path": "notes.har", "format": "har"}`, card)
	a.call("export_card", `{"card": %q, "path": "notes.json", "format": "scenario"}`, card)
	a.refused("confirmation_needed", "import_har", `{"har": "notes.har"}`)
	draft := a.call("import_har", `{"har": "notes.har", "journey": "notes.json", "confirm": true}`).is("review.steps", "3").at("stage")
	a.call("close_stage", `{"stage": %q}`, draft)
	a.call("list_cards", `{"query": "notes"}`).is("drafts", "")
}
