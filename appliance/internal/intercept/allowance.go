package intercept

import (
	"cmp"
	"errors"
	"io"
	"net"
	"sync"
	"sync/atomic"

	"github.com/reprobox/reprobox/cardstore/card"
)

// Allowance bounds the bytes that one page may make the appliance hold. A nil one has no bound.
type Allowance struct {
	left     atomic.Int64
	exceeded func()
}

// NewAllowance returns an allowance that calls exceeded once, when it is overdrawn.
func NewAllowance(bytes int64, exceeded func()) *Allowance {
	a := &Allowance{exceeded: sync.OnceFunc(exceeded)}
	a.left.Store(bytes)
	return a
}

// callCost stands for what is kept of any request besides its address and its body.
const callCost = 2 << 10

// ReplayAllowance is room for all that the page sent in the capture, and for some more.
func ReplayAllowance(c *card.Card) int64 {
	const more, most = 128 << 20, 1 << 30
	bytes := int64(more)
	size := func(b *card.Blob) int64 {
		if b == nil {
			return 0
		}
		return b.Size
	}
	for _, x := range c.Exchanges {
		bytes += callCost + int64(len(x.Request.URL)) + size(x.Request.Body)
		for _, m := range x.Messages {
			if m.FromClient {
				bytes += messageCost + int64(len(m.Text)) + size(m.Binary)
			}
		}
	}
	return min(bytes, most)
}

const messageCost = 128

var errOverdrawn = errors.New("the page's traffic is past its limit")

func (a *Allowance) spend(bytes int64) error {
	if a == nil || a.left.Add(-bytes) >= 0 {
		return nil
	}
	a.exceeded()
	return errOverdrawn
}

// readAll spends before it allocates when the size is known, which -1 says it is not.
func (a *Allowance) readAll(r io.Reader, size int64) ([]byte, error) {
	if size < 0 || a == nil {
		return io.ReadAll(metered{r, a})
	}
	if err := a.spend(size); err != nil {
		return nil, err
	}
	data := make([]byte, size)
	_, err := io.ReadFull(r, data)
	return data, err
}

type metered struct {
	io.Reader
	allowance *Allowance
}

func (m metered) Read(p []byte) (int, error) {
	n, err := m.Reader.Read(p)
	if overdrawn := m.allowance.spend(int64(n)); overdrawn != nil {
		return 0, overdrawn
	}
	return n, err
}

// meteredConn spends its proxy's allowance of traffic, in both directions.
type meteredConn struct {
	net.Conn
	traffic *atomic.Pointer[Allowance]
}

func (c meteredConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	return n, cmp.Or(err, c.traffic.Load().spend(int64(n)))
}

func (c meteredConn) Write(p []byte) (int, error) {
	if err := c.traffic.Load().spend(int64(len(p))); err != nil {
		return 0, err
	}
	return c.Conn.Write(p)
}

// Bound sets the allowances for what the page's requests leave in memory, and for all that passes the proxy's port.
func (p *Proxy) Bound(memory, traffic *Allowance) {
	p.memory.Store(memory)
	p.traffic.Store(traffic)
}
