package tunnel

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"sync"

	"github.com/hashicorp/yamux"
)

// Lender is the caller's end.
type Lender struct {
	id      string
	offer   Offer
	session *yamux.Session
	// appliancePort is the appliance's own when it runs on this machine. It is never lent.
	appliancePort uint16
	virtual       map[string]*virtualServer
	// hangUps holds a function for each open stream, by the stream's number.
	hangUps sync.Map
	serving sync.WaitGroup
}

// Lend opens a tunnel at an appliance's http, https, ws or wss address. ctx
// bounds the opening; the tunnel lasts until either end closes it.
func Lend(ctx context.Context, address string, offer Offer, options DialOptions) (*Lender, error) {
	if err := offer.check(); err != nil {
		return nil, err
	}
	socket, err := options.dial(ctx, address, subprotocol)
	if err != nil {
		return nil, fmt.Errorf("open a tunnel: %w", err)
	}
	l := &Lender{offer: offer, virtual: map[string]*virtualServer{}}
	if parsed, err := url.Parse(address); err == nil {
		if own, _ := parseEndpoint(parsed.Host); loopbacks(own.host) != nil {
			l.appliancePort = own.port
		}
	}
	if l.session, err = yamux.Client(newCarrier(socket), sessionConfig()); err != nil {
		return nil, errors.Join(err, socket.CloseNow())
	}
	control, err := l.greet(ctx)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("open a tunnel: %w", err), l.Close())
	}
	for name, handler := range offer.Handlers {
		l.virtual[VirtualHost(strings.ToLower(name))] = serveVirtual(handler)
	}
	l.serving.Go(func() { l.hearHangUps(control) })
	l.serving.Go(l.acceptStreams)
	return l, nil
}

func (l *Lender) greet(ctx context.Context) (control net.Conn, err error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	stop := context.AfterFunc(ctx, func() { _ = l.session.Close() })
	if control, err = l.session.Open(); err == nil {
		l.id, err = readLine(control)
	}
	if !stop() {
		return nil, ctx.Err()
	}
	if err != nil {
		return nil, fmt.Errorf("the appliance hung up (%w); check that both are the same version of reprobox", err)
	}
	return control, nil
}

// ID is the name by which the appliance knows the tunnel.
func (l *Lender) ID() string { return l.id }

// Done is closed when the tunnel is gone.
func (l *Lender) Done() <-chan struct{} { return l.session.CloseChan() }

// Close ends the tunnel and all its connections.
func (l *Lender) Close() error {
	err := l.session.Close()
	l.serving.Wait()
	return err
}

func (l *Lender) hearHangUps(control net.Conn) {
	for {
		number, err := readLine(control)
		if err != nil {
			return
		}
		if hangUp, ok := l.hangUps.Load(number); ok {
			hangUp.(context.CancelFunc)()
		}
	}
}

func (l *Lender) acceptStreams() {
	alive, gone := context.WithCancel(context.Background())
	defer gone()
	for {
		stream, err := l.session.AcceptStream()
		if err != nil {
			break
		}
		number := fmt.Sprint(stream.StreamID())
		wanted, hangUp := context.WithCancel(alive)
		l.hangUps.Store(number, hangUp)
		l.serving.Go(func() {
			defer l.hangUps.Delete(number)
			defer hangUp()
			l.serve(alive, wanted, stream)
		})
	}
	for _, server := range l.virtual {
		_ = server.http.Close()
	}
}

// serve joins a stream to what it asks for. alive ends with the tunnel, and
// wanted when the appliance has closed the connection.
func (l *Lender) serve(alive, wanted context.Context, stream *yamux.Stream) {
	defer stream.Close()
	address, err := readLine(stream)
	if err != nil {
		return
	}
	local, err := l.connect(wanted, address)
	if errors.Is(err, ErrRefused) {
		_, _ = fmt.Fprintln(stream, outcomeRefused)
		return
	} else if err != nil {
		_, _ = fmt.Fprintln(stream, outcomeClosed)
		return
	}
	defer local.Close()
	defer context.AfterFunc(alive, func() { _ = local.Close() })()
	if _, err := fmt.Fprintln(stream, outcomeOK); err == nil {
		splice(wanted, stream, local)
	}
}

func (l *Lender) connect(ctx context.Context, address string) (net.Conn, error) {
	wanted, ok := parseEndpoint(address)
	if server := l.virtual[wanted.host]; server != nil {
		return server.connect(ctx)
	}
	if !ok || wanted.port == 0 || wanted.port == l.appliancePort || strings.HasSuffix(wanted.host, virtualSuffix) {
		return nil, ErrRefused
	}
	return l.offer.connect(ctx, wanted)
}
