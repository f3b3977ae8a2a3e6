package api

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"image"
	_ "image/jpeg"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/rs/zerolog"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/appliance"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/card"
)

// liveBench is an appliance on a real port, and a page whose corner turns black or white at each press.
type liveBench struct {
	*client.Client
	tb       testing.TB
	scenario *card.Scenario
}

func noError(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func newLiveBench(tb testing.TB, viewport card.Viewport) *liveBench {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<!doctype html><div id=lamp style="position: fixed; inset: 0; width: 64px; height: 64px; background: white"></div>
			<script>let on; onmousedown = () => { lamp.style.background = (on = !on) ? 'black' : 'white'; };</script><p style="margin: 80px">`,
			strings.Repeat("The quick brown fox jumps over the lazy dog. ", 100))
	}))
	tb.Cleanup(site.Close)
	a, err := appliance.Open(tb.Context(), appliance.Config{Home: tb.TempDir()})
	noError(tb, err)
	tb.Cleanup(a.Close)
	server := httptest.NewServer(New(a, Config{Token: testToken, Log: zerolog.Nop()}))
	tb.Cleanup(server.Close)
	c, err := client.New(server.URL, client.WithToken(testToken))
	noError(tb, err)
	return &liveBench{c, tb, &card.Scenario{URL: site.URL, Viewport: viewport}}
}

func (b *liveBench) card() string {
	draft, err := b.Capture(b.tb.Context(), client.CaptureRequest{Scenario: b.scenario})
	noError(b.tb, err)
	saved, err := b.SaveDraft(b.tb.Context(), draft.ID, client.SaveRequest{})
	noError(b.tb, err)
	return saved.ID
}

// page opens a stage, and returns its id and the address of its live page.
func (b *liveBench) page(req client.StageRequest) (id, address string) {
	stage, err := b.OpenStage(b.tb.Context(), req)
	noError(b.tb, err)
	pass, err := b.IssuePass(b.tb.Context(), stage.ID)
	noError(b.tb, err)
	return stage.ID, b.URL() + pass.Path
}

type liveViewer struct {
	tb     testing.TB
	ctx    context.Context
	socket *websocket.Conn
}

func (b *liveBench) drive(page string) liveViewer {
	ctx, cancel := context.WithTimeout(b.tb.Context(), 2*time.Minute)
	b.tb.Cleanup(cancel)
	socket, _, err := websocket.Dial(ctx, page+"/socket", nil) //nolint:bodyclose // Dial closes it.
	noError(b.tb, err)
	b.tb.Cleanup(func() { _ = socket.CloseNow() })
	socket.SetReadLimit(-1)
	v := liveViewer{b.tb, ctx, socket}
	v.send(model.LiveInput{Kind: model.InputControl})
	return v
}

func (v liveViewer) send(input model.LiveInput) { noError(v.tb, wsjson.Write(v.ctx, v.socket, input)) }

// next returns a picture, which it acknowledges, or an event.
func (v liveViewer) next() (picture []byte, event model.LiveEvent) {
	kind, data, err := v.socket.Read(v.ctx)
	noError(v.tb, err)
	if kind == websocket.MessageBinary {
		v.send(model.LiveInput{Kind: model.InputSeen})
		return data, event
	}
	noError(v.tb, json.Unmarshal(data, &event))
	return nil, event
}

func (v liveViewer) await(fits func(model.LiveEvent) bool) {
	for _, event := v.next(); !fits(event); {
		_, event = v.next()
	}
}

// toggle clicks, and returns how long the picture of the lamp in its new state took to arrive.
func (v liveViewer) toggle(on bool) time.Duration {
	begun := time.Now()
	v.send(model.LiveInput{Kind: model.InputDown, X: 20, Y: 20, Button: "left"})
	v.send(model.LiveInput{Kind: model.InputUp, X: 20, Y: 20, Button: "left"})
	for {
		picture, _ := v.next()
		took := time.Since(begun)
		if picture == nil {
			continue
		}
		decoded, _, err := image.Decode(bytes.NewReader(picture))
		noError(v.tb, err)
		if red, _, _, _ := decoded.At(20, 20).RGBA(); red < 0x8000 == on {
			return took
		}
	}
}

func (b *liveBench) request(status int, method, address string, header http.Header) *http.Response {
	b.tb.Helper()
	req, err := http.NewRequestWithContext(b.tb.Context(), method, address, http.NoBody)
	noError(b.tb, err)
	req.Header = header
	res, err := http.DefaultClient.Do(req)
	noError(b.tb, err)
	defer res.Body.Close()
	if res.StatusCode != status {
		body, _ := io.ReadAll(io.LimitReader(res.Body, 300))
		b.tb.Fatalf("%s %s: status %d, want %d\n%s", method, address, res.StatusCode, status, body)
	}
	return res
}

//nolint:bodyclose // request closes each body.
func TestLiveStagesKeepToTheirOwnPeople(t *testing.T) {
	b := newLiveBench(t, card.Viewport{Width: 320, Height: 320})
	id, none := b.card(), http.Header{}
	owners, page := b.page(client.StageRequest{Card: id})
	link, err := b.CreateShare(t.Context(), id, client.ShareRequest{})
	noError(t, err)

	b.request(http.StatusUnauthorized, "GET", b.URL()+"/stages/"+owners+"/socket", none)
	b.request(http.StatusNotFound, "GET", b.URL()+"/live/"+owners, none)
	b.request(http.StatusBadRequest, "GET", page+"/socket", none)
	b.request(http.StatusForbidden, "GET", page+"/socket", http.Header{"Origin": {"http://elsewhere.example"}, "Upgrade": {"websocket"}})
	b.request(http.StatusForbidden, "POST", page+"/close", http.Header{"Origin": {"http://elsewhere.example"}})
	b.request(http.StatusNotFound, "GET", link.URL+"/live/"+owners+"/socket", none)
	b.request(http.StatusNotFound, "POST", link.URL+"/live/"+owners+"/close", none)
	b.request(http.StatusBadRequest, "POST", link.URL+"/live?step=last", none)
	b.request(http.StatusUnprocessableEntity, "POST", link.URL+"/live?step=9", none)

	guests := b.request(http.StatusOK, "POST", link.URL+"/live?replace="+owners, none).Request.URL.String()
	b.request(http.StatusNotFound, "POST", guests+"/notes", none)
	guest := b.drive(guests)
	guest.toggle(true)
	noError(t, guest.socket.Write(guest.ctx, websocket.MessageText, []byte("{")))
	guest.await(func(event model.LiveEvent) bool { return strings.Contains(event.Refusal, "JSON") })
	guest.send(model.LiveInput{Kind: model.InputText, Text: strings.Repeat("x", 1<<20)})
	guest.await(func(event model.LiveEvent) bool { return strings.Contains(event.Refusal, "longer than") })
	guest.send(model.LiveInput{Kind: model.InputAdd, Step: &card.Step{Action: card.Capture}})
	guest.await(func(event model.LiveEvent) bool { return strings.Contains(event.Refusal, "a replay records no steps") })
	noError(t, b.RevokeShare(t.Context(), link.ID))
	guest.await(func(event model.LiveEvent) bool { return event.Ended != "" })

	b.drive(page).toggle(true)
}

// BenchmarkClickToPicture times a click from a viewer's socket to the arrival of the picture that shows its effect.
func BenchmarkClickToPicture(b *testing.B) {
	for _, viewport := range []card.Viewport{{Width: 1280, Height: 720}, {Width: 1920, Height: 1080}} {
		for _, kind := range []string{"replay", "recording"} {
			b.Run(fmt.Sprintf("%s/%dx%d", kind, viewport.Width, viewport.Height), func(b *testing.B) {
				live := newLiveBench(b, viewport)
				req := client.StageRequest{Card: live.card()}
				if kind == "recording" {
					tunnel, err := live.Lend(b.Context(), client.Options{Live: true})
					noError(b, err)
					defer tunnel.Close()
					req = client.StageRequest{Capture: &client.CaptureRequest{Scenario: live.scenario, Tunnel: tunnel.ID()}}
				}
				_, page := live.page(req)
				viewer := live.drive(page)
				viewer.toggle(true)
				var times []time.Duration
				for b.Loop() {
					times = append(times, viewer.toggle(len(times)%2 == 1))
				}
				slices.Sort(times)
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(times[len(times)/2].Seconds()*1000, "median-ms")
				b.ReportMetric(times[len(times)*95/100].Seconds()*1000, "p95-ms")
			})
		}
	}
}
