package mcp

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/appliance/demo"
)

func TestATaskHoldsAgainstTheAgentAndThePage(t *testing.T) {
	t.Parallel()
	away := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a page outside the task was opened") }))
	defer away.Close()
	b, site := newTestbed(t).withShopCard(), newSite(t, away.URL)
	must(b.api.SetCredential(t.Context(), "login", client.CredentialRequest{Value: demo.Password}))(t)
	a := b.agent(everySet)
	outsider := a.call("run_card", `{"card": "shop.card"}`)
	earlier := a.startCapture(site).at("stage")
	const fill = `{"stage": %q, "observe": "all", "steps": [{"action": "fill", "target": {"label": "Password"}, %q: %q}]}`
	a.refused("confirmation_needed", "act", fill, earlier, "credential", "login").has(`credential \"login\" at ` + site)
	a.refused("confirmation_needed", "act", fill, earlier, "env", "HOME")
	a.refused("secret_needed", "act", fill, earlier, "env", "REPROBOX_TOKEN")
	a.refused("confirmation_needed", "start_capture", `{"url": %q, "profile": "work"}`, site)
	a.refused("confirmation_needed", "share_card", `{"card": "shop.card"}`)

	a.refused("confirmation_needed", "begin_task", `{"origins": [%q]}`, site)
	a.call("begin_task", `{"origins": [%q], "confirm": true}`, site)
	a.refused("task_state", "begin_task", `{"origins": [%q], "confirm": true}`, away.URL)
	a.refused("stage_not_found", "observe", `{"stage": %q}`, earlier)
	a.refused("outside_task", "run_card", `{"card": "shop.card"}`)
	a.refused("outside_task", "inspect_card", `{"card": %q}`, outsider.at("card"))
	a.refused("outside_task", "inspect_run", `{"run": %q}`, outsider.at("id"))
	a.refused("outside_task", "run_card", `{"card": "%s/s/token"}`, away.URL)
	a.refused("outside_task", "preview_card", `{"source": "shop.card"}`)
	a.refused("outside_task", "start_capture", `{"url": %q}`, away.URL)
	if _, err := a.ReadResource(t.Context(), &sdk.ReadResourceParams{URI: cardsURI + outsider.at("card")}); err == nil {
		t.Error("a card outside the task was read as a resource")
	}
	a.call("list_cards", `{}`).is("total", "0")

	stage := a.startCapture(site).at("stage")
	a.call("act", fill, stage, "credential", "login").is("done", "1")
	a.refused("outside_task", "act", `{"stage": %q, "steps": [{"action": "goto", "value": %q}]}`, stage, away.URL)
	a.call("act", `{"stage": %q, "observe": "all", "steps": [{"action": "click", "target": {"role": "link", "name": "Away"}}]}`, stage)
	card := a.call("save_capture", `{"stage": %q}`, stage).at("card")
	a.refused("outside_task", "run_card", `{"card": %q, "app": %q}`, card, away.URL)
	a.call("share_card", `{"card": %q}`, card).has(b.url + "/s/")

	a.call("end_task", `{}`)
	a.refused("task_state", "end_task", `{}`)
	a.refused("confirmation_needed", "share_card", `{"card": %q}`, card)
	a.call("list_cards", `{}`).is("total", "2")
}

func TestWhereTheUserCanBeAskedTheAgentsWordDoesNotCount(t *testing.T) {
	t.Parallel()
	b := newTestbed(t).withShopCard()
	card := must(b.api.UploadCard(t.Context(), strings.NewReader(string(shopCard.file))))(t)
	answers := make(chan string, 1)
	user := &sdk.ClientOptions{ElicitationHandler: func(_ context.Context, req *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
		reply{t: t, text: req.Params.Message}.has(`share the card "coupon-total"`, "1d")
		return &sdk.ElicitResult{Action: <-answers}, nil
	}}
	// Over HTTP the client speaks the older protocol, in which the server asks by a request of its own.
	for _, a := range []*agent{connect(t, b.stdio("transfer"), user), b.remoteAgent("transfer", user)} {
		answers <- "decline"
		a.refused("declined", "share_card", `{"card": %q, "expires_in": "1d", "confirm": true}`, card)
		a.call("list_shares", `{"card": %q}`, card).is("total", "0")
		answers <- "accept"
		share := a.call("share_card", `{"card": %q, "expires_in": "1d"}`, card)
		a.call("inspect_card", `{"card": %q}`, share.at("url")).is("id", card)
		a.call("list_shares", `{"card": %q}`, card).is("items.0.id", share.at("id")).lacks("/s/")
		a.call("revoke_share", `{"card": %q, "share": %q}`, card, share.at("id"))
		a.refused("bad_input", "run_card", `{"card": %q}`, share.at("url")).lacks(share.at("url"))
	}
}
