package api

import (
	"testing"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/appliance"
	"github.com/reprobox/reprobox/appliance/model"
)

func TestTurningASettingOffClosesOnlyTheAgentsStagesOfItsKind(t *testing.T) {
	t.Parallel()
	b, s := newTestbed(t, appliance.Config{}), newSite(t, buggyTotal)
	if got := must(b.GetAgentSettings(b.ctx))(t); got != (client.AgentSettings{Capture: true, ReplayControl: true}) {
		t.Fatalf("the defaults are %+v", got)
	}
	tunnel := must(b.Lend(b.ctx, client.Options{Live: true}))(t)
	defer tunnel.Close()
	capture := client.StageRequest{Agent: true, Capture: &client.CaptureRequest{Scenario: b.scenario(s.URL, ""), Tunnel: tunnel.ID()}}
	capturing := must(b.OpenStage(b.ctx, capture))(t)

	got := must(b.ChangeAgentSettings(b.ctx, client.AgentSettingsChange{Capture: new(false), SaveUnasked: new(true)}))(t)
	if got != (client.AgentSettings{ReplayControl: true, SaveUnasked: true}) {
		t.Fatalf("the settings are %+v", got)
	}
	b.refused(errorOf(b.GetStage(b.ctx, capturing.ID)), model.CodeStageNotFound)
	b.refused(errorOf(b.OpenStage(b.ctx, capture)), model.CodeAgentForbidden, "--capture")

	id := must(b.SaveDraft(b.ctx, capturing.ID, client.SaveRequest{}))(t).ID
	must(b.OpenStage(b.ctx, client.StageRequest{Card: id, Agent: true}))(t)
	persons := must(b.OpenStage(b.ctx, client.StageRequest{Card: id}))(t)
	must(b.ChangeAgentSettings(b.ctx, client.AgentSettingsChange{ReplayControl: new(false)}))(t)
	if open := must(b.ListStages(b.ctx))(t); len(open) != 1 || open[0].ID != persons.ID {
		t.Errorf("the open stages are %+v, want the person's alone", open)
	}
	b.refused(errorOf(b.OpenStage(b.ctx, client.StageRequest{Card: id, Agent: true})), model.CodeAgentForbidden, "--replay-control")
}
