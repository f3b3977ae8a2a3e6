package play

import (
	"strings"
	"testing"

	"github.com/reprobox/reprobox/appliance/internal/mcpapp"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

func deliver(run *evidence.Run, from evidence.Answerer, kind card.Kind, url, content string) {
	run.Requests = append(run.Requests, evidence.Request{URL: url, Kind: kind, From: from, Status: 200, SHA256: content})
	if kind.IsCode() {
		run.Code = append(run.Code, evidence.Code{URL: url, Kind: kind, From: from, SHA256: content})
	}
}

func TestCapturedCodeInARunOnAnAppIsNamed(t *testing.T) {
	var run evidence.Run
	deliver(&run, evidence.FromApp, card.KindDocument, "https://app.test/", "page")
	deliver(&run, evidence.FromCard, card.KindScript, mcpapp.HostURL+"host.js", "host")
	deliver(&run, evidence.FromCard, card.KindScript, "https://cdn.test/main.js", "old")
	if got := capturedCodeWarnings(run); len(got) != 1 || !strings.Contains(got[0], "cdn.test/main.js") {
		t.Errorf("got %q", got)
	}
	deliver(&run, evidence.FromApp, card.KindScript, "https://app.test/own.js", "new")
	if got := capturedCodeWarnings(run); got != nil {
		t.Errorf("a library beside the app's script gave %q", got)
	}
	deliver(&run, evidence.FromCard, card.KindFetch, "https://app.test/part.js?v=1", "")
	if got := capturedCodeWarnings(run); len(got) != 1 || !strings.Contains(got[0], "part.js") {
		t.Errorf("got %q", got)
	}
}
