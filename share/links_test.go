package share

import (
	"bytes"
	"errors"
	"io/fs"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/reprobox/reprobox/appliance"
	"github.com/reprobox/reprobox/appliance/access"
	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/card"
)

const visitor = "192.0.2.1"

// testbed is a real appliance with one card of one page.
type testbed struct {
	*Links
	t          *testing.T
	home, card string
}

func newTestbed(t *testing.T) *testbed {
	b := &testbed{t: t, home: t.TempDir()}
	a, err := appliance.Open(t.Context(), appliance.Config{Home: b.home, Chromium: os.Getenv("REPROBOX_CHROMIUM")})
	b.must(err)
	t.Cleanup(a.Close)
	b.Links = New(a)
	b.card, _ = b.addCard("first")
	return b
}

func (b *testbed) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

// addCard returns the card's id, and the hash of its page.
func (b *testbed) addCard(name string) (id, page string) {
	const origin = "http://shop.test"
	blobs := &card.MemoryBlobs{}
	body, err := blobs.Put(strings.NewReader("<!doctype html><p>" + name))
	b.must(err)
	var file bytes.Buffer
	_, err = card.Write(&file, &card.Card{
		Format: card.Format, Lineage: name, Name: name, Source: card.SourceCapture, URL: origin + "/", Origin: origin, StartTime: time.Now(), Seed: "00000000000000000000000000000001",
		Environment: (&card.Scenario{Viewport: card.Viewport{Width: 320, Height: 320}}).Environment(),
		Exchanges: []card.Exchange{{
			Kind: card.KindDocument, Ending: card.EndComplete, Request: card.Request{Method: http.MethodGet, URL: origin + "/"},
			Response: &card.Response{Status: http.StatusOK, Header: http.Header{"Content-Type": {"text/html"}}, Body: &body},
		}},
	}, blobs)
	b.must(err)
	id, _, err = b.appliance.Cards.Upload(b.t.Context(), &file)
	b.must(err)
	return id, body.SHA256
}

// share returns a link and its token.
func (b *testbed) share(life string) (model.Share, string) {
	b.t.Helper()
	link, err := b.Create(b.t.Context(), "https://bugs.test", b.card, model.ShareRequest{ExpiresIn: life})
	b.must(err)
	return link, path.Base(link.URL)
}

func (b *testbed) holder(life string) *Holder {
	b.t.Helper()
	_, token := b.share(life)
	holder, err := b.Open(b.t.Context(), token, visitor)
	b.must(err)
	return holder
}

func (b *testbed) refused(err error, code string) {
	b.t.Helper()
	if err == nil || fault.Explain(err).Code != code {
		b.t.Errorf("got %v, want %s", err, code)
	}
}

func first[A, B any](a A, _ B) A { return a }

func errorOf[T any](_ T, err error) error { return err }

func TestALinkLastsAsLongAsAsked(t *testing.T) {
	b := newTestbed(t)
	for life, want := range map[string]time.Duration{"": 7 * 24 * time.Hour, "90m": 90 * time.Minute, "30d": longestLife} {
		if link, _ := b.share(life); link.ExpiresAt.Sub(link.CreatedAt) != want {
			t.Errorf("%q lasts %v", life, link.ExpiresAt.Sub(link.CreatedAt))
		}
	}
	for _, life := range []string{"0s", "-1h", "30d1s", "soon", "7"} {
		b.refused(errorOf(b.Create(t.Context(), "", b.card, model.ShareRequest{ExpiresIn: life})), model.CodeBadRequest)
	}
	_, expired := b.share("1ns")
	b.refused(errorOf(b.Open(t.Context(), expired, visitor)), model.CodeLinkDead)

	list, err := b.List(t.Context(), b.card)
	if b.must(err); len(list.Shares) != 3 || list.Shares[0].URL != "" {
		t.Errorf("the list is %+v, want the three that work, without their URLs", list)
	}
}

func TestTheTokenIsStoredNowhereAndTheIDOpensNothing(t *testing.T) {
	b := newTestbed(t)
	link, token := b.share("")
	if len(token)*5 < 128 {
		t.Errorf("the token %q has under 128 bits", token)
	}
	hash, _ := model.HashLinkToken(token)
	stored := false
	b.must(filepath.WalkDir(b.home, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := os.ReadFile(name)
		if strings.Contains(name+string(content), token) {
			t.Errorf("%s holds the token", name)
		}
		stored = stored || bytes.Contains(content, []byte(hash))
		return err
	}))
	if !stored {
		t.Error("no file holds the token's hash")
	}
	b.refused(errorOf(b.Open(t.Context(), link.ID, visitor)), model.CodeLinkDead)
	b.refused(errorOf(b.Open(t.Context(), hash, visitor)), model.CodeLinkDead)
}

func TestAHolderReachesOneCard(t *testing.T) {
	b := newTestbed(t)
	other, othersPage := b.addCard("other")
	started, err := b.appliance.Runner.Start(t.Context(), model.RunRequest{Card: other})
	b.must(err)
	run, err := b.appliance.Runs.Get(t.Context(), started.ID, time.Minute)
	b.must(err)
	stage, err := b.appliance.Stages.Open(t.Context(), model.StageRequest{Card: other})
	b.must(err)

	holder := b.holder("")
	b.refused(errorOf(holder.Blob(t.Context(), othersPage)), model.CodeNotFound)
	b.refused(errorOf(holder.Blob(t.Context(), run.Frames[0].SHA256)), model.CodeNotFound)
	b.refused(errorOf(holder.Stage(stage.ID)), model.CodeStageNotFound)
	b.refused(holder.CloseStage(t.Context(), stage.ID), model.CodeStageNotFound)
	b.refused(errorOf(b.Create(t.Context(), "", b.card, model.ShareRequest{Run: run.ID})), model.CodeBadRequest)
}

func TestWrongTokensAreSlowedDownAndGoodLinksGoOn(t *testing.T) {
	b := newTestbed(t)
	_, good := b.share("")
	revoked, gone := b.share("")
	b.must(b.Revoke(t.Context(), revoked.ID))
	b.refused(b.Revoke(t.Context(), revoked.ID), model.CodeLinkNotFound)

	b.genuine.Delete(first(model.HashLinkToken(good))) // as for a link that another server made

	var err error
	for i := 0; !errors.Is(err, access.ErrTooManyTries); i++ {
		if _, err = b.Open(t.Context(), strconv.Itoa(i), "2001:db8::"+strconv.Itoa(i)); i < access.FreeGuesses {
			b.refused(err, model.CodeLinkDead)
		} else if i > 10*access.FreeGuesses {
			t.Fatal("guessing is not limited")
		}
	}
	b.must(errorOf(b.Open(t.Context(), good, "2001:db8::1")))
	b.refused(errorOf(b.Open(t.Context(), gone, "2001:db8::1")), model.CodeLinkDead)
	b.refused(errorOf(b.Open(t.Context(), "wrong", visitor)), model.CodeLinkDead)
}

func TestALinksStagesAreFewAndEndWithIt(t *testing.T) {
	b := newTestbed(t)
	holder := b.holder("10m")
	var last model.Stage
	for range stagesPerLink {
		var err error
		last, err = holder.OpenStage(t.Context(), nil)
		b.must(err)
	}
	if !last.ExpiresAt.Equal(holder.ExpiresAt) {
		t.Errorf("the stage lasts until %v, and its link until %v", last.ExpiresAt, holder.ExpiresAt)
	}
	b.refused(errorOf(holder.OpenStage(t.Context(), nil)), model.CodeTooManyStages)
	b.must(holder.CloseStage(t.Context(), last.ID))
	b.must(errorOf(holder.OpenStage(t.Context(), nil)))

	b.must(b.Revoke(t.Context(), holder.ID))
	b.refused(errorOf(holder.OpenStage(t.Context(), nil)), model.CodeLinkDead)
	if open := b.appliance.Stages.List().Stages; len(open) > 0 {
		t.Errorf("revocation left %+v", open)
	}
}

func TestStagesCloseAtExpiryAndAtARevocationElsewhere(t *testing.T) {
	b := newTestbed(t)
	revoked := b.holder("")
	b.must(errorOf(revoked.OpenStage(t.Context(), nil)))
	b.must(New(b.appliance).Revoke(t.Context(), revoked.ID))

	brief, _ := b.share("2s")
	if _, err := (&Holder{Share: brief, links: b.Links}).OpenStage(t.Context(), nil); !errors.Is(err, ErrDead) {
		b.must(err)
	}
	for hung := time.After(time.Minute); len(b.appliance.Stages.List().Stages) > 0; {
		select {
		case <-hung:
			t.Fatalf("still open: %+v", b.appliance.Stages.List())
		case <-time.After(20 * time.Millisecond):
		}
	}
}
