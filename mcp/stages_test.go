package mcp

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/appliance/demo"
)

func TestACaptureIsActedOnByIDsAndSurvivesAReconnect(t *testing.T) {
	t.Parallel()
	b := newTestbed(t)
	a, other := b.agent(), b.agent()
	page := a.startCapture(newSite(t, "/")).has(`"untrusted":`, "button 'Shadowed' [click")
	stage := page.at("stage")
	other.refused("stage_not_found", "observe", `{"stage": %q}`, stage)
	other.refused("stage_not_found", "close_stage", `{"stage": %q}`, stage)
	a.call("observe", `{"stage": %q, "changes": true}`, stage).is("changes", "[]", "outline", "")

	vanish := `{"action": "click", "id": "` + page.id("button 'Vanish'") + `"}`
	a.refused("bad_step", "act", `{"stage": %q, "steps": [%s, {"action": "fill"}]}`, stage, vanish).has("step 2")
	a.refused("circular_check", "act", `{"stage": %q, "steps": [{"action": "expect", "target": {"text": "none"}, "text": "none"}]}`, stage)
	b.write(".env", "KEY=1")
	b.write("notes.txt", "fig")
	const upload = `{"stage": %q, "steps": [{"action": "upload", "target": {"label": "File"}, "value": %q}]}`
	a.refused("bad_input", "act", upload, stage, ".env")
	a.refused("outside_root", "act", upload, stage, "../notes.txt")
	a.call("act", upload, stage, "notes.txt").is("done", "1")

	a.call("act", `{"stage": %q, "observe": "changes", "steps": [%s, {"action": "fill", "id": %q, "value": %q}, {"action": "click", "id": %q}, %s,
		{"action": "expect", "name": "notes", "id": %q, "text": "Water the fern", "timeout_ms": 300}, %[6]s]}`,
		stage, vanish, page.id("textbox 'Password'"), demo.Password, page.id("button 'Framed'"), clickLoad, page.id("text 'none'")).
		is("done", "4", "failed.step", "5", "checks.0.actual", "Water the fig", "outline", "").has("- "+page.id("button 'Vanish'"), "'Framed done'")
	a.refused("stale_id", "act", `{"stage": %q, "steps": [%s]}`, stage, vanish).has("observe")
	a.call("act", `{"stage": %q, "steps": [{"action": "click", "selector": "#gone", "timeout_ms": 1}, %s]}`, stage, clickLoad).is("done", "0", "failed.status", "stopped")
	a.call("screenshot", `{"stage": %q}`, stage).is("width", "400").showsPNGs(1)
	idle := a.startCapture(newSite(t, "/")).at("stage")
	a.call("list_cards", `{}`).has(stage, idle)

	a.leave()
	if open := must(b.api.ListStages(t.Context()))(t); len(open) != 0 {
		t.Fatalf("the disconnect left %+v", open)
	}
	other.call("list_cards", `{}`).is("drafts.0.stage", stage, "drafts.1", "")
	other.call("save_capture", `{"stage": %q, "review_only": true}`, stage).is("card", "", "review.steps", "6").has("password in")
	card := other.call("save_capture", `{"stage": %q, "name": "fern", "expected": "a fern"}`, stage).is("next", "").at("card")
	other.call("inspect_card", `{"card": %q}`, card[:8]).is("bug.expected", "a fern", "has_positive_check", "true").has(`testid \"notes\"`, "failed in the capture) saw 'Water the fig'")
	other.refused("stage_not_found", "save_capture", `{"stage": %q}`, stage)
}

func TestAReplayStageStandsStillAndPlaysOn(t *testing.T) {
	t.Parallel()
	b := newTestbed(t)
	b.write("ticking.json", `{"url": "`+newSite(t, "/")+`/?ticking", "viewport": {"width": 400, "height": 320},
		"steps": [{"action": "manual", "value": "Look"}, `+clickLoad+`, `+expectNotes+`]}`)
	a := b.agent()
	capture := a.call("start_capture", `{"scenario": "ticking.json"}`).is("state", "paused").at("stage")
	a.call("open_card", `{"stage": %q}`, capture).is("state", "ready", "steps_played", "3")
	card := a.call("save_capture", `{"stage": %q}`, capture).is("name", "ticking").at("card")

	stage := a.call("open_card", `{"card": %q, "step": 0}`, card).has("'none'").at("stage")
	a.call("inspect_run", `{"run": %q}`, stage)
	a.call("observe", `{"stage": %q, "changes": true}`, stage).is("changes", "[]")
	a.call("act", `{"stage": %q, "observe": "changes", "steps": [{"action": "wait", "ms": 50}]}`, stage).has(`"~ e`)
	a.refused("wrong_stage_state", "save_capture", `{"stage": %q}`, stage)
	a.call("close_stage", `{"stage": %q}`, stage)
	a.refused("stage_not_found", "act", `{"stage": %q, "steps": [%s]}`, stage, clickLoad)
}

func TestASettingChangedByAnotherProcessClosesTheStage(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	b, elsewhere := newTestbedAt(t, home), newTestbedAt(t, home)
	a, site := b.agent("verify"), newSite(t, "/")
	reply{t: t, text: a.InitializeResult().Instructions}.has("capture is allowed", "only when the user has asked", "http://localhost:5173")
	card, stage := a.notesCard(site), a.startCapture(site).at("stage")

	must(elsewhere.api.ChangeAgentSettings(t.Context(), client.AgentSettingsChange{Capture: new(false), SaveUnasked: new(true)}))(t)
	a.refused("agent_forbidden", "start_capture", `{"url": %q}`, site)
	a.refused("agent_forbidden", "run_live", `{"card": %q}`, card)
	a.refused("agent_forbidden", "run_with", `{"card": %q, "routes": [{"pattern": "/api/*", "to": %q}]}`, card, site)
	reply{t: t, text: b.agent().InitializeResult().Instructions}.has("capture is forbidden", "without asking")
	// The appliance looks once a second, and each step takes some of that time.
	for range 200 {
		if a.try("act", `{"stage": %q, "steps": [{"action": "wait", "ms": 300}]}`, stage).failed {
			break
		}
	}
	a.refused("stage_not_found", "observe", `{"stage": %q}`, stage)
}

func TestPathsStayInTheRoot(t *testing.T) {
	t.Parallel()
	b, outside := newTestbed(t).withShopCard(), t.TempDir()
	must(0, os.WriteFile(filepath.Join(outside, "other.card"), shopCard.file, 0o644))(t)
	for link, target := range map[string]string{"out": outside, "alias.card": filepath.Join(b.root, "shop.card"), "dangling": filepath.Join(outside, "new")} {
		must(0, os.Symlink(target, filepath.Join(b.root, link)))(t)
	}
	a := b.agent("transfer")
	for _, path := range []string{"out/other.card", "out/missing.card", filepath.Join(outside, "other.card"), "../x.card", "fixed/../../x.card"} {
		a.refused("outside_root", "inspect_card", `{"card": %q}`, path)
	}
	a.refused("outside_root", "run_card", `{"card": "shop.card", "app": "out"}`)
	a.refused("file_not_found", "run_card", `{"card": "missing.card"}`)
	a.refused("bad_card", "run_card", `{"card": "fixed/index.html"}`)
	a.refused("bad_input", "run_card", `{"card": "shop.card", "app": "shop.card"}`)
	a.refused("card_not_found", "run_card", `{"card": "0123456789ab"}`)
	a.refused("run_not_found", "inspect_run", `{"run": "aaaaaaaaaaaaaaaa"}`)
	a.refused("bad_arguments", "inspect_run", `{"run": "../cards"}`)

	digest := a.call("preview_card", `{"source": "alias.card"}`).is("in_library", "false").at("digest")
	a.call("inspect_card", `{"card": "shop.card"}`).is("id", digest)
	a.call("list_cards", `{}`).is("total", "0")
	a.refused("digest_mismatch", "import_card", `{"source": "shop.card", "digest": "00", "confirm": true}`)
	a.refused("confirmation_needed", "import_card", `{"source": "shop.card", "digest": %q}`, digest)
	a.call("import_card", `{"source": "shop.card", "digest": %q, "confirm": true}`, digest).is("id", digest)

	const export = `{"card": "shop.card", "path": %q}`
	a.refused("outside_root", "export_card", export, "out/copy.card")
	a.refused("file_exists", "export_card", export, "dangling")
	a.refused("file_exists", "export_card", export, "fixed/index.html")
	a.call("export_card", export, "cards/copy.card")
	a.call("preview_card", `{"source": "cards/copy.card"}`).is("digest", digest, "in_library", "true")
	if entries := must(os.ReadDir(outside))(t); len(entries) != 1 {
		t.Errorf("outside the root are now %v", entries)
	}
}
