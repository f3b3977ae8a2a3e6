package api

import (
	"bytes"
	"html"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"path"
	"regexp"
	"sync"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/appliance"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/card"
)

// noiseCard stores a card whose page has size bytes that do not compress.
func (b *testbed) noiseCard(size int64) string {
	blobs := &card.MemoryBlobs{}
	body := must(blobs.Put(io.LimitReader(rand.NewChaCha8([32]byte{}), size)))(b.t)
	var file bytes.Buffer
	must(card.Write(&file, &card.Card{
		Lineage: "noise", Name: "noise", Source: card.SourceCapture, URL: "http://shop.test/", StartTime: time.Now(), Environment: card.DefaultEnvironment(),
		Exchanges: []card.Exchange{{
			Kind: card.KindDocument, Ending: card.EndComplete, Request: card.Request{Method: http.MethodGet, URL: "http://shop.test/"},
			Response: &card.Response{Status: http.StatusOK, Header: http.Header{"Content-Type": {"text/plain"}}, Body: &body},
		}},
	}, blobs))(b.t)
	id, _, err := b.appliance.Cards.Upload(b.ctx, &file)
	return must(id, err)(b.t)
}

func (b *browsing) client(token string) *client.Client {
	return must(client.New("http://bugs.test", client.WithToken(token), client.WithHTTPClient(b.http)))(b.t)
}

func TestACookieAloneIsOfNoUseAndSigningOutEndsIt(t *testing.T) {
	testbed := newTestbed(t, appliance.Config{})
	id := testbed.noiseCard(1)
	b := newBrowsing(testbed)
	b.ask(303, "POST /signin", "token="+testToken)
	b.ask(200, "GET /v1/cards", "")

	// A server on another port of the host gets the cookie, and can send any header with it.
	otherPort := &browsing{t: t, http: b.http, cookie: b.cookie}
	for _, request := range []string{"GET /v1/cards", "GET /v1/cards/" + id + "/file", "POST /v1/tokens", "POST /v1/sign-ins", "POST /demo",
		"GET /v1/journeys?card=" + id, "GET /v1/blobs/" + id} {
		otherPort.ask(401, request, "", "Sec-Fetch-Site", "same-origin")
	}
	for _, page := range []string{"/", "/cards/" + id, "/cards/" + id + "/cover", "/cards/" + id + "/blob/" + id} {
		if otherPort.ask(200, "GET "+page, ""); bytes.Contains(otherPort.text, []byte("noise")) || !bytes.Contains(otherPort.text, []byte("unlock.js")) {
			t.Errorf("%s shows: %s", page, otherPort.text)
		}
	}
	if otherPort.ask(303, "GET /signin/used", ""); otherPort.key != "" {
		t.Error("the cookie was traded for a key")
	}

	// An img sends no key, and the address that its page gave it opens nothing else.
	img := &browsing{t: t, http: b.http, cookie: b.cookie}
	for page, status := range map[string]int{"/": 302, "/journeys": 200} {
		b.ask(200, "GET "+page, "")
		address := regexp.MustCompile(`<img src="(/[^"]+session_key=(\w+))"`).FindStringSubmatch(string(b.text))
		if address == nil || address[2] == b.key {
			t.Fatalf("%s has no picture with a pass: %q", page, address)
		}
		img.ask(status, "GET "+html.UnescapeString(address[1]), "")
		img.ask(401, "GET /v1/cards?session_key="+address[2], "")
	}

	copied := *b
	b.ask(303, "POST /signout", "")
	copied.ask(401, "GET /v1/cards", "")
	copied.ask(303, "GET /cards/"+id+"/cover", "")
}

func TestADownloadStopsWithItsLink(t *testing.T) {
	testbed := newTestbed(t, appliance.Config{})
	id := testbed.noiseCard(8 << 20)
	server := New(testbed.appliance, Config{Token: testToken, PublicURL: publicURL, Log: zerolog.Nop()})
	answered := make(chan struct{})
	httpClient, stop := InProcess(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if path.Base(r.URL.Path) == "card" {
			defer close(answered)
		}
		server.ServeHTTP(w, r)
	}))
	defer stop()
	link := must((&browsing{t: t, http: httpClient}).client(testToken).CreateShare(t.Context(), id, client.ShareRequest{}))(t)
	download, err := httpClient.Get("http://bugs.test/s/" + path.Base(link.URL) + "/card")
	must(0, err)(t)
	defer download.Body.Close()
	must(0, testbed.RevokeShare(t.Context(), link.ID))(t)
	<-answered
	if n, err := io.Copy(io.Discard, download.Body); err == nil || n >= download.ContentLength {
		t.Errorf("got %d of %d bytes, and %v", n, download.ContentLength, err)
	}
}

func TestLoadsOfARevokedLinkLeaveAValidOneItsRate(t *testing.T) {
	testbed := newTestbed(t, appliance.Config{})
	id, owner := testbed.noiseCard(1), newBrowsing(testbed).client(testToken)
	valid := must(owner.CreateShare(t.Context(), id, client.ShareRequest{Label: " QA "}))(t)
	revoked := must(owner.CreateShare(t.Context(), id, client.ShareRequest{}))(t)
	must(0, owner.RevokeShare(t.Context(), revoked.ID))(t)

	// This server has seen neither link.
	server := New(testbed.appliance, Config{Token: testToken, RequestRate: 1, Log: zerolog.Nop()})
	load := func(link client.Share) int {
		answer := httptest.NewRecorder()
		server.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "/s/"+path.Base(link.URL)+"/card", nil))
		return answer.Code
	}
	for range 100 {
		load(revoked)
	}
	if dead, alive := load(revoked), load(valid); dead != http.StatusTooManyRequests || alive != http.StatusOK {
		t.Errorf("the revoked link gets %d, and the valid one %d", dead, alive)
	}
	if listed := must(owner.ListShares(t.Context(), id))(t); len(listed) != 1 || listed[0].Label != "QA" || listed[0].CreatedBy != "admin" || listed[0].LastUsedAt.IsZero() || valid.LocalOnly {
		t.Errorf("the links are %+v", listed)
	}
}

func TestAPassEndsWithItsToken(t *testing.T) {
	if testing.Short() {
		t.Skip("it needs a browser")
	}
	testbed := newTestbed(t, appliance.Config{})
	stage := must(testbed.appliance.Stages.Open(t.Context(), model.StageRequest{Card: testbed.noiseCard(1)}))(t)
	b := newBrowsing(testbed)
	theirs := must(b.client(testbed.newToken("contractor", client.RoleRun)).IssuePass(t.Context(), stage.ID))(t)
	ours := must(testbed.IssuePass(t.Context(), stage.ID))(t)
	b.ask(200, "GET "+theirs.Path, "")
	must(0, testbed.RevokeToken(t.Context(), "contractor"))(t)
	testbed.newToken("contractor", client.RoleRun)
	b.ask(404, "GET "+theirs.Path, "")
	b.ask(200, "GET "+ours.Path, "")
}

func TestOfEditsMadeAtOnceOneIsSavedAndTheOthersAreTold(t *testing.T) {
	b := newTestbed(t, appliance.Config{})
	id := b.noiseCard(1)
	var edits sync.WaitGroup
	codes := make([]string, 4)
	for i, name := range []string{"a", "b", "c", "c"} {
		edits.Go(func() {
			codes[i] = client.Code(errorOf(b.ReviseCard(b.ctx, id, client.RevisionRequest{Name: name, IfNewest: true})))
		})
	}
	edits.Wait()
	refused := 0
	for _, code := range codes {
		if code == model.CodeNotNewest {
			refused++
		}
	}
	if history := must(b.appliance.Cards.History(b.ctx, id))(t); refused != 3 || history.Total != 2 {
		t.Errorf("%d revisions after %q", history.Total, codes)
	}
}

func TestARunThatEndsAfterItsCardWasDeletedLeavesNothing(t *testing.T) {
	b := newTestbed(t, appliance.Config{})
	id := b.noiseCard(1)
	planned := must(b.appliance.Runner.Plan(b.ctx, model.RunRequest{Card: id}))(t)
	must(b.appliance.Housekeeping.DeleteCard(b.ctx, id, true))(t)
	must(0, b.appliance.Runner.Enqueue(b.ctx, planned))(t)
	_, _ = b.appliance.Runs.Get(b.ctx, planned.Run.ID, time.Minute) // It may see the result before that goes.
	must(0, b.appliance.Drain(b.ctx))(t)
	b.refused(errorOf(b.GetRun(b.ctx, planned.Run.ID, 0)), model.CodeRunNotFound)
}
