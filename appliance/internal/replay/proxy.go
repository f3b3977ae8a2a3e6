package replay

import (
	"io"
	"slices"

	"github.com/reprobox/reprobox/appliance/internal/intercept"
	"github.com/reprobox/reprobox/appliance/internal/schedule"
	"github.com/reprobox/reprobox/cardstore/card"
)

// proxy is what the player keeps of the requests that it holds. It needs the lock.
type proxy struct {
	byURL map[string][]*call
	// plain is the latest request that came through no tunnel. Each tunnel takes room on its connection.
	plain *call
}

// call is a request that waits for its answer.
type call struct {
	*intercept.Held
	// tap is what must see the body.
	tap    io.Writer
	digest *digest
}

func (c *call) connection() schedule.Connection {
	return schedule.Connection{Handle: c.Connection(), Capacity: c.Connection().Capacity(), Carries: c.Carries()}
}

// Serve takes the proxy's requests.
func (p *Player) Serve(request intercept.Call) {
	if intercept.ServeBlank(request) {
		return
	}
	c := &call{Held: intercept.Hold(request)}
	p.arrive(c)
	defer p.leave(c)
	c.Serve()
}

func (p *Player) arrive(c *call) {
	p.mu.Lock()
	defer p.mu.Unlock()
	// An equal request that the page gave up may not have come to its leave yet.
	for _, other := range p.proxy.byURL[c.URL] {
		if other.Gone() {
			p.applyLocked(schedule.Left{Request: other})
		}
	}
	p.proxy.byURL[c.URL] = append(p.proxy.byURL[c.URL], c)
	if c.Carries() == "http://" {
		p.proxy.plain = c
	} else if p.proxy.plain != nil {
		p.applyLocked(schedule.Resized{Connection: p.proxy.plain.connection()})
	}
	if !c.Gone() {
		p.applyLocked(schedule.Arrived{
			Handle: c, Method: c.Request.Method, URL: c.URL, Host: c.Request.Host, Header: c.Request.Header, Body: c.Body,
			Preflight: c.IsPreflight(), Order: c.Order, Connection: c.connection(),
		})
	}
}

func (p *Player) leave(c *call) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.proxy.byURL[c.URL] = slices.DeleteFunc(p.proxy.byURL[c.URL], func(other *call) bool { return other == c })
	p.applyLocked(schedule.Left{Request: c})
}

func (p *Player) send(e schedule.Send) {
	c := e.To.(*call)
	if e.Plan.Socket != nil {
		c.AcceptSocket(e.Plan.Header, func(data []byte, binary bool) { p.apply(schedule.Heard{Request: c, Data: data, Binary: binary}) })
		return
	}
	var head *intercept.Head
	if e.Part == 0 {
		p.tap(c, e.Kind)
		if e.Plan.Status != 0 {
			head = &intercept.Head{Status: e.Plan.Status, Header: e.Plan.Header, Encoded: e.Plan.Encoded}
		}
	}
	c.Send(head, e.Plan.Parts[e.Part], c.tap, p.fail)
}

func (p *Player) tap(c *call, kind card.Kind) {
	var taps []io.Writer
	if kind.IsCode() || kind == card.KindImage || kind == card.KindFont {
		c.digest = newDigest()
		taps = append(taps, c.digest)
	}
	if kind.IsCode() {
		taps = append(taps, &layerSniffer{found: &p.keptLayers})
	}
	if kind == card.KindImage || kind == card.KindDocument {
		taps = append(taps, &imageSniffer{moves: &p.animatedImages})
	}
	c.tap = io.MultiWriter(taps...)
}
