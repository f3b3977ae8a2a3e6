package api

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/appliance"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/card"
)

func typePassword(source string) string {
	return `{"action": "fill", "target": {"label": "Password"}, ` + source + `}, ` + signIn + `, ` + signedIn
}

func TestCredentialsAndProfilesAreUsedAndNeverKeptInTheClear(t *testing.T) {
	t.Parallel()
	b, s := newTestbed(t, appliance.Config{}), newSite(t, fixedTotal)
	login := client.CaptureRequest{Scenario: b.scenario(s.URL, typePassword(`"credential": "shop"`)), Backend: client.Backend{Profile: "sam"}}
	must(b.SetCredential(b.ctx, "shop", client.CredentialRequest{Value: sitePassword, ExpiresIn: "1ns"}))(t)
	b.refused(errorOf(b.Capture(b.ctx, login)), model.CodeSecretNeeded, "credential set shop")

	status := must(b.SetCredential(b.ctx, "shop", client.CredentialRequest{Value: sitePassword}))(t)
	if days := status.ExpiresAt.Sub(status.UpdatedAt).Hours() / 24; days != 7 {
		t.Errorf("the credential lasts %v days", days)
	}
	id := b.save(login)
	b.run(client.Passed, client.RunRequest{Card: id})
	b.run(client.Passed, client.RunRequest{Card: id, Options: client.Options{State: true}})
	b.run(client.Passed, client.RunRequest{Card: id, Options: client.Options{Live: true, Trace: true}})

	fromProfile := b.save(client.CaptureRequest{Scenario: b.scenario(s.URL, signedIn), Backend: client.Backend{Profile: "sam"}})
	b.run(client.Passed, client.RunRequest{Card: fromProfile})
	b.refused(errorOf(b.Run(b.ctx, client.RunRequest{Card: fromProfile, Options: client.Options{Live: true}})), model.CodeSecretNeeded, "--profile")
	holdsNoSecret(t, b.home)

	if credentials, profiles := must(b.ListCredentials(b.ctx))(t), must(b.ListProfiles(b.ctx))(t); len(credentials) != 1 || len(profiles) != 1 || s.logins.Load() != 2 {
		t.Errorf("credentials %v, profiles %v, %d logins", credentials, profiles, s.logins.Load())
	}
	if err := b.DeleteProfile(b.ctx, "sam"); err != nil {
		t.Fatal(err)
	}
	b.refused(b.DeleteProfile(b.ctx, "sam"), model.CodeNotFound)
}

func TestAStandInIsNeverTypedIntoARealBackend(t *testing.T) {
	t.Parallel()
	b, s := newTestbed(t, appliance.Config{}), newSite(t, fixedTotal)
	id := b.save(client.CaptureRequest{Scenario: b.scenario(s.URL, typePassword(`"value": "`+sitePassword+`"`))})
	live := client.RunRequest{Card: id, Options: client.Options{Live: true}}
	b.refused(errorOf(b.Run(b.ctx, live)), model.CodeSecretNeeded, "--fill 1=")
	b.refused(errorOf(b.Capture(b.ctx, client.CaptureRequest{Update: id})), model.CodeSecretNeeded, "--fill 1=")
	if s.logins.Load() != 1 {
		t.Fatalf("%d logins", s.logins.Load())
	}
	live.Backend = client.Backend{Fills: []client.Fill{{Step: 1, Env: "PASSWORD"}}, Env: map[string]string{"PASSWORD": sitePassword}}
	b.run(client.Passed, live)

	retyped := b.scenario(s.URL, typePassword(`"value": "`+sitePassword+`"`)).Steps
	b.refused(errorOf(b.ReviseCard(b.ctx, id, client.RevisionRequest{Journey: &retyped})), model.CodeBadStep, "secret")
	holdsNoSecret(t, b.home)
}

func TestALiveRunThatBreaksKeepsNoSecret(t *testing.T) {
	t.Parallel()
	b, s := newTestbed(t, appliance.Config{}), newSite(t, fixedTotal)
	s.Close()
	run := b.run(client.Errored, client.RunRequest{Scenario: b.scenario(s.URL+"/orders?page=2&token="+siteSession, loadCart)})
	if !strings.Contains(run.Reason, "/orders?page=2&token=***") {
		t.Errorf("got %s", run.Reason)
	}
	holdsNoSecret(t, b.home)
}

func TestACardKeepsWhatAFailedCheckFound(t *testing.T) {
	t.Parallel()
	b, s := newTestbed(t, appliance.Config{}), newSite(t, buggyTotal)
	id := b.save(client.CaptureRequest{Scenario: b.scenario(s.URL, cartSteps)})
	captured := must(b.InspectCard(b.ctx, id))(t)
	if failed := captured.Outcomes[2]; failed.Found == nil || *failed.Found != "23" || captured.Outcomes[1].Found != nil {
		t.Fatalf("got %+v", captured.Outcomes)
	}
	captured.Journey[2].Selector = "#user"
	revision := must(b.ReviseCard(b.ctx, id, client.RevisionRequest{Journey: &captured.Journey}))(t)
	for _, outcome := range must(b.InspectCard(b.ctx, revision.ID))(t).Outcomes {
		if outcome.Found != nil {
			t.Errorf("a check that never ran found %q", *outcome.Found)
		}
	}
}

func TestUpdateAddsOnlyWhatTheCardLacks(t *testing.T) {
	t.Parallel()
	b, s := newTestbed(t, appliance.Config{}), newSite(t, buggyTotal)
	id := b.save(client.CaptureRequest{Scenario: b.scenario(s.URL, cartSteps)})
	s.prices.Store(`["70", "80"]`)
	app := build(t, sitePage(totalWithTheFee))
	updated := b.save(client.CaptureRequest{Update: id, App: app})
	again := b.save(client.CaptureRequest{Update: updated, App: app, Scenario: b.scenario(s.URL, cartSteps)})
	b.refused(errorOf(b.Capture(b.ctx, client.CaptureRequest{Update: id, Scenario: b.scenario(newSite(t, fixedTotal).URL, cartSteps)})), model.CodeBadScenario, s.URL)
	s.Close()

	var changes []string
	for _, revision := range must(b.ListRevisions(b.ctx, id))(t) {
		changes = append(changes, revision.Change)
	}
	if got := strings.Join(changes, "|"); got != "nothing was lacking|exchanges added: 1|" {
		t.Errorf("history: %s", got)
	}
	if v := must(b.Verify(b.ctx, client.VerifyRequest{Card: again, Options: client.Options{App: app}}))(t); v.Verdict != client.Fixed {
		t.Errorf("got %s: %s", v.Verdict, v.Reason)
	}
}

func TestRevisionsKeepTheLineage(t *testing.T) {
	t.Parallel()
	b, s := newTestbed(t, appliance.Config{}), newSite(t, buggyTotal)
	id := b.save(client.CaptureRequest{Scenario: b.scenario(s.URL, loadCart+`, {"action": "wait_for", "selector": "#total.ready"}`)})
	s.Close()
	fix := client.Options{App: build(t, sitePage(fixedTotal))}
	if v := must(b.Verify(b.ctx, client.VerifyRequest{Card: id, Options: fix}))(t); v.Verdict != client.NoCriterion {
		t.Errorf("got %s: %s", v.Verdict, v.Reason)
	}
	added := b.scenario(s.URL, checkTotal+`, {"action": "hover", "selector": "#in"}`).Steps
	revision := must(b.ReviseCard(b.ctx, id, client.RevisionRequest{Edits: []client.StepEdit{
		{Op: client.Insert, Step: &added[0]}, {Op: client.Insert, At: 1, Step: &added[1]},
	}}))(t)
	if old := must(b.InspectCard(b.ctx, id))(t); revision.Parent != id || revision.Lineage != old.Lineage || revision.Change != "steps added: 2" || len(old.Journey) != 2 {
		t.Errorf("the revision %+v of %+v", revision, old)
	}
	if v := must(b.Verify(b.ctx, client.VerifyRequest{Card: revision.ID, Options: fix}))(t); v.Verdict != client.Fixed {
		t.Errorf("got %s: %s", v.Verdict, v.Reason)
	}
	b.refused(errorOf(b.StartRun(b.ctx, client.RunRequest{Card: revision.ID, Options: client.Options{State: true}})), model.CodeBadOptions, "final state")
	b.refused(errorOf(b.ReviseCard(b.ctx, id, client.RevisionRequest{})), model.CodeNoChange)
	b.refused(errorOf(b.ReviseCard(b.ctx, id, client.RevisionRequest{Edits: []client.StepEdit{{Op: client.Remove, At: 3}}})), model.CodeBadStep, "no step 3")
	b.refused(errorOf(b.ReviseCard(b.ctx, id, client.RevisionRequest{Journey: &[]card.Step{{Action: card.Click}}})), model.CodeBadStep, "step 1")
}

func TestAnExportedHARImportsAndReplays(t *testing.T) {
	t.Parallel()
	b, s := newTestbed(t, appliance.Config{}), newSite(t, buggyTotal)
	scenario := b.scenario(s.URL, cartSteps)
	id := b.save(client.CaptureRequest{Scenario: scenario})
	s.Close()
	write := func(name string, data []byte) string {
		path := filepath.Join(t.TempDir(), name)
		if err := os.WriteFile(path, data, 0o644); err != nil {
			t.Fatal(err)
		}
		return path
	}
	files := client.ImportFiles{HAR: write("a.har", b.read(b.ExportHAR(b.ctx, id))), Journey: write("a.json", must(json.Marshal(scenario))(t))}
	draft := must(b.Import(b.ctx, files, client.ImportOptions{}))(t)
	saved := must(b.SaveDraft(b.ctx, draft.ID, client.SaveRequest{Name: "ticket"}))(t)
	if run := b.run(client.Failed, client.RunRequest{Card: saved.ID}); run.Checks[0].Actual != "23" || run.Name != "ticket" {
		t.Errorf("got %+v", run)
	}
	b.refused(errorOf(b.Import(b.ctx, client.ImportFiles{HAR: files.Journey}, client.ImportOptions{})), model.CodeBadImport, "a.json", "not a HAR")
	if _, err := b.Import(b.ctx, client.ImportFiles{HAR: "none.har"}, client.ImportOptions{}); !client.IsBadInput(err) {
		t.Errorf("a missing file gave %v", err)
	}
}
