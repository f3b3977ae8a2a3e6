package stage_test

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/reprobox/reprobox/appliance/internal/page"
	"github.com/reprobox/reprobox/appliance/internal/stage"
	"github.com/reprobox/reprobox/appliance/model"
)

// rows lays elements out 40 pixels apart, so that a person can point at row n.
func rows(elements ...string) string {
	return `<style>body { margin: 0 } #noise { position: fixed; right: 0; top: 20px } .row { height: 40px; width: 300px; display: flex } .row > * { flex: 1; margin: 0 }</style>` +
		`<div class=row>` + strings.Join(elements, `</div><div class=row>`) + `</div>`
}

// person uses a stage as a viewer's page does.
type person struct {
	*stage.Driver
	t      *testing.T
	stage  *stage.Stage
	events chan model.LiveEvent
}

func drive(t *testing.T, st *stage.Stage) *person {
	p := &person{t: t, stage: st, events: make(chan model.LiveEvent, 100)}
	p.Driver = st.Drive(func(event model.LiveEvent) { p.events <- event })
	t.Cleanup(p.Stop)
	return p
}

func (p *person) mouse(kind model.InputKind, x float64, row, clicks int) {
	p.Send(model.LiveInput{Kind: kind, X: x, Y: float64(row*40 + 20), Button: "left", Clicks: clicks})
}

func (p *person) clickAt(x float64, row, times int) {
	p.mouse(model.InputMove, x, row, 0)
	for n := 1; n <= times; n++ {
		p.mouse(model.InputDown, x, row, n)
		p.mouse(model.InputUp, x, row, n)
	}
}

func (p *person) click(row int) { p.clickAt(150, row, 1) }

func (p *person) drag(fromX float64, fromRow int, toX float64, toRow int) {
	p.mouse(model.InputMove, fromX, fromRow, 0)
	p.mouse(model.InputDown, fromX, fromRow, 1)
	p.mouse(model.InputMove, fromX+10, fromRow, 0)
	p.mouse(model.InputMove, toX, toRow, 0)
	p.mouse(model.InputUp, toX, toRow, 1)
}

func (p *person) press(modifiers int, keys ...string) {
	for _, key := range keys {
		p.Send(model.LiveInput{Kind: model.InputKeyDown, Key: key, Modifiers: modifiers})
		p.Send(model.LiveInput{Kind: model.InputKeyUp, Key: key, Modifiers: modifiers})
	}
}

func (p *person) write(text string) { p.press(0, strings.Split(text, "")...) }

func (p *person) patience() context.Context {
	ctx, cancel := context.WithTimeout(p.t.Context(), time.Minute)
	p.t.Cleanup(cancel)
	return ctx
}

func (p *person) next() model.LiveEvent {
	p.t.Helper()
	select {
	case event := <-p.events:
		return event
	case <-p.patience().Done():
		p.t.Fatal("the stage told nothing")
		return model.LiveEvent{}
	}
}

// answer waits for a question of a kind, and accepts it.
func (p *person) answer(kind, text string, file []byte) model.LiveQuestion {
	p.t.Helper()
	event := p.next()
	if event.Question == nil || event.Question.Kind != kind {
		p.t.Fatalf("want a question of kind %s, got %+v", kind, event)
	}
	p.Send(model.LiveInput{Kind: model.InputAnswer, Accept: true, Text: text, File: file})
	return *event.Question
}

// await looks at the stage's status until it fits.
func (p *person) await(what string, fits func(model.LiveStatus) bool) {
	p.t.Helper()
	ctx, looks := p.patience(), time.NewTicker(10*time.Millisecond)
	defer looks.Stop()
	for last := (model.LiveStatus{}); !fits(last); <-looks.C {
		status, err := p.stage.Status(ctx)
		if err != nil {
			p.t.Fatalf("waiting for %s: %v\n%+v", what, err, last)
		}
		last = status
	}
}

// see waits until the page has logged a text.
func (p *person) see(text string) {
	p.t.Helper()
	for ctx := p.patience(); ; {
		seen := must(p.stage.Observe(ctx, page.OutlineOptions{}))(p.t)
		if slices.ContainsFunc(seen.Nodes, func(node page.Node) bool {
			return node.Role == "status" && strings.Contains(page.Render([]page.Node{node}), text)
		}) {
			return
		}
	}
}
