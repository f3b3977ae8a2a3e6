package web

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/labstack/echo/v4"

	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/model"
)

const (
	// maxInputBytes fits the largest upload in base64.
	maxInputBytes = model.MaxLiveUpload*4/3 + maxFormBytes
	// pingEvery finds viewers that are gone, and keeps a proxy from closing a quiet socket.
	pingEvery     = 20 * time.Second
	writePatience = 30 * time.Second
)

// liveSocket carries input as JSON one way, and events as JSON and pictures as binary messages the other.
func (s *Site) liveSocket(c echo.Context, at seat) error {
	if _, err := s.appliance.Stages.Get(at.stage); err != nil {
		return err
	}
	if !c.IsWebSocket() {
		return badRequest("a live stage is a WebSocket; a proxy before the appliance must pass the Upgrade header on")
	}
	// Site.protect has refused other origins, knowing the public address.
	socket, err := websocket.Accept(c.Response(), c.Request(), &websocket.AcceptOptions{InsecureSkipVerify: true})
	if err != nil {
		return nil //nolint:nilerr // Accept has answered.
	}
	defer func() { _ = socket.CloseNow() }()
	socket.SetReadLimit(maxInputBytes)
	ctx, cancel := context.WithCancel(c.Request().Context())
	defer cancel()
	conn := &liveConn{socket: socket, inputs: make(chan model.LiveInput), gone: make(chan struct{})}
	go conn.read(ctx)
	go conn.ping(ctx)

	err = s.appliance.Stages.ServeViewer(ctx, at.stage, conn)
	if errors.Is(err, errViewerGone) {
		return nil
	}
	why := fault.Explain(err)
	ended := sentence(why.Message)
	if why.Class == fault.NotFound {
		ended = "The stage was closed, or its time is up."
	}
	if conn.Tell(ctx, model.LiveEvent{Ended: ended}) == nil {
		_ = socket.Close(websocket.StatusNormalClosure, "")
	}
	return nil
}

var errViewerGone = errors.New("the viewer has left")

// liveConn keeps the viewer's contexts from the socket, which would close with
// them before it could say why.
type liveConn struct {
	socket *websocket.Conn
	inputs chan model.LiveInput
	gone   chan struct{}
}

func (l *liveConn) read(ctx context.Context) {
	defer close(l.gone)
	for {
		_, data, err := l.socket.Read(ctx)
		if err != nil {
			return
		}
		var input model.LiveInput
		err = json.Unmarshal(data, &input)
		if len(data)-base64.StdEncoding.EncodedLen(len(input.File)) > maxFormBytes {
			err = fmt.Errorf("without its file it is longer than %d bytes", maxFormBytes)
		}
		if err != nil {
			_ = l.Tell(ctx, model.LiveEvent{Refusal: "the message is not input in JSON, or too much of it: " + err.Error()}) // The next read fails if this did.
			continue
		}
		select {
		case l.inputs <- input:
		case <-ctx.Done():
			return
		}
	}
}

func (l *liveConn) ping(ctx context.Context) {
	beat := time.NewTicker(pingEvery)
	defer beat.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-beat.C:
		}
		if l.write(ctx, l.socket.Ping) != nil {
			_ = l.socket.CloseNow()
			return
		}
	}
}

func (l *liveConn) Receive(ctx context.Context) (model.LiveInput, error) {
	select {
	case input := <-l.inputs:
		return input, nil
	case <-l.gone:
		return model.LiveInput{}, errViewerGone
	case <-ctx.Done():
		return model.LiveInput{}, context.Cause(ctx)
	}
}

func (l *liveConn) Tell(ctx context.Context, event model.LiveEvent) error {
	return l.write(ctx, func(ctx context.Context) error { return wsjson.Write(ctx, l.socket, event) })
}

func (l *liveConn) Show(ctx context.Context, picture []byte) error {
	return l.write(ctx, func(ctx context.Context) error { return l.socket.Write(ctx, websocket.MessageBinary, picture) })
}

func (*liveConn) write(ctx context.Context, send func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), writePatience)
	defer cancel()
	if send(ctx) != nil {
		return errViewerGone
	}
	return nil
}
