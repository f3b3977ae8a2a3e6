package api

import (
	"bytes"
	"encoding/json"
	"slices"
	"testing"
	"time"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/appliance"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/card"
)

func (b *testbed) openCapture(scenario *card.Scenario) client.Stage {
	b.t.Helper()
	tunnel := must(b.Lend(b.ctx, client.Options{Live: true}))(b.t)
	b.t.Cleanup(tunnel.Close)
	return must(b.OpenStage(b.ctx, client.StageRequest{Capture: &client.CaptureRequest{Scenario: scenario, Tunnel: tunnel.ID()}}))(b.t)
}

func (b *testbed) steps(text string) client.ActRequest {
	b.t.Helper()
	req := client.ActRequest{Env: map[string]string{"PASSWORD": sitePassword}, Observe: &client.OutlineOptions{}}
	if err := json.Unmarshal([]byte("["+text+"]"), &req.Steps); err != nil {
		b.t.Fatal(err)
	}
	return req
}

// find returns the id of the node with this name or value, or "".
func (b *testbed) find(stage, text string) string {
	b.t.Helper()
	nodes := must(b.Observe(b.ctx, stage, client.OutlineOptions{}))(b.t).Nodes
	if i := slices.IndexFunc(nodes, func(n client.Node) bool { return n.Name == text || n.Value == text }); i >= 0 {
		return nodes[i].ID
	}
	return ""
}

func TestACaptureIsActedOnReviewedAndSaved(t *testing.T) {
	t.Parallel()
	b, s := newTestbed(t, appliance.Config{}), newSite(t, buggyTotal)
	id := b.openCapture(b.scenario(s.URL, "")).ID

	b.refused(errorOf(b.Act(b.ctx, id, b.steps(signIn+`, {"action": "click"}`))), model.CodeBadStep, "step 2")
	b.refused(errorOf(b.Act(b.ctx, id, b.steps(signIn+`, {"action": "click", "id": "e999"}`))), "stale_id", "step 2")
	b.refused(errorOf(b.Act(b.ctx, id, b.steps(signIn+`, {"action": "goto", "value": "http://unlisted.invalid/"}`))), model.CodeHostNotAllowed)
	b.refused(errorOf(b.Act(b.ctx, id, client.ActRequest{Steps: slices.Repeat(b.steps(signIn).Steps, 13)})), model.CodeBadStep, "1 to 12")
	if s.logins.Load() != 0 {
		t.Fatal("a step of a refused request ran")
	}

	acted := must(b.Act(b.ctx, id, b.steps(typePassword(`"env": "PASSWORD"`)+`, {"action": "click", "id": "`+b.find(id, "Load")+`"},
		{"action": "wait_for", "selector": "#total.ready"}, `+checkTotal+", "+signIn)))(t)
	var statuses []card.StepStatus
	for _, step := range acted.Steps {
		statuses = append(statuses, step.Status)
	}
	if !slices.Equal(statuses, []card.StepStatus{"ok", "ok", "ok", "ok", "ok", "failed", "skipped"}) || acted.Checks[1].Actual != "23" || acted.Observation.Title != "Notes" {
		t.Errorf("got %+v", acted)
	}
	run, draft := must(b.StageEvidence(b.ctx, id))(t), must(b.StopCapture(b.ctx, id))(t)
	if told := must(json.Marshal([]any{acted, run, draft}))(t); bytes.Contains(told, []byte(sitePassword)) || len(draft.Review.Replaced) < 2 {
		t.Errorf("the stage told: %s", told)
	}
	if stages, cards := must(b.ListStages(b.ctx))(t), must(b.ListCards(b.ctx, client.CardQuery{}))(t); len(stages)+cards.Total != 0 {
		t.Errorf("before the save: %v, %v", stages, cards)
	}

	b.close()
	b = newTestbed(t, appliance.Config{Home: b.home})
	saved := must(b.SaveDraft(b.ctx, id, client.SaveRequest{Bug: &card.Bug{Observed: "23"}}))(t)
	b.refused(errorOf(b.GetDraft(b.ctx, id)), model.CodeDraftNotFound)
	if journey := must(b.InspectCard(b.ctx, saved.ID))(t).Journey; len(journey) != 6 || journey[3].Describe() != `button "Load"` || saved.Bug.Observed != "23" {
		t.Errorf("saved %+v with the journey %v", saved, journey)
	}
	b.run(client.Failed, client.RunRequest{Card: saved.ID})
	holdsNoSecret(t, b.home)
}

func TestAManualStepIsABarrier(t *testing.T) {
	t.Parallel()
	b, s := newTestbed(t, appliance.Config{MaxStages: 1}), newSite(t, fixedTotal)
	passBarrier := func(stage client.Stage) {
		t.Helper()
		if stage.State != client.StagePaused || stage.Done != 0 || b.find(stage.ID, "5") != "" {
			t.Fatalf("at the barrier: %+v", stage)
		}
		b.refused(errorOf(b.Play(b.ctx, stage.ID, client.PlayRequest{})), model.CodeStageState, "Say hello")
		if stage = must(b.Resume(b.ctx, stage.ID, client.PlayRequest{}))(t); stage.State != client.StageReady || stage.Done != 5 || b.find(stage.ID, "5") == "" {
			t.Fatalf("after the barrier: %+v", stage)
		}
	}
	capture := b.openCapture(b.scenario(s.URL, `{"action": "manual", "value": "Say hello"}, `+cartSteps))
	passBarrier(capture)
	id := must(b.SaveDraft(b.ctx, must(b.StopCapture(b.ctx, capture.ID))(t).ID, client.SaveRequest{}))(t).ID
	s.Close()
	b.run(client.Stopped, client.RunRequest{Card: id})

	b.refused(errorOf(b.OpenStage(b.ctx, client.StageRequest{Card: id, Step: new(6)})), model.CodeBadStep, "0 to 5")
	replay := must(b.OpenStage(b.ctx, client.StageRequest{Card: id, Step: new(0)}))(t)
	b.refused(errorOf(b.OpenStage(b.ctx, client.StageRequest{Card: id})), model.CodeTooManyStages)
	passBarrier(must(b.Play(b.ctx, replay.ID, client.PlayRequest{}))(t))
	if !bytes.HasPrefix(must(b.StageFrame(b.ctx, replay.ID, client.FrameOptions{}))(t), []byte("\x89PNG")) || len(must(b.Measure(b.ctx, replay.ID))(t)) == 0 {
		t.Error("no frame or no measurements")
	}
	b.refused(errorOf(b.StopCapture(b.ctx, replay.ID)), model.CodeStageState)
	if err := b.CloseStage(b.ctx, replay.ID); err != nil {
		t.Fatal(err)
	}
	b.refused(errorOf(b.GetStage(b.ctx, replay.ID)), model.CodeStageNotFound)
}

func TestAnIdleCaptureBecomesADraft(t *testing.T) {
	t.Parallel()
	b, s := newTestbed(t, appliance.Config{StageIdle: time.Millisecond}), newSite(t, fixedTotal)
	id := b.openCapture(b.scenario(s.URL, cartSteps)).ID
	// Nothing announces an expiry.
	for poll, patience := time.Tick(10*time.Millisecond), time.After(time.Minute); len(must(b.ListDrafts(b.ctx))(t)) == 0; {
		select {
		case <-poll:
		case <-patience:
			t.Fatal("the stage never expired")
		}
	}
	b.refused(errorOf(b.Observe(b.ctx, id, client.OutlineOptions{})), model.CodeStageNotFound, "draft")
	if err := b.CloseStage(b.ctx, id); err != nil {
		t.Fatal(err)
	}
	b.refused(errorOf(b.GetDraft(b.ctx, id)), model.CodeDraftNotFound)
}
