package tunnel

import (
	"context"
	"io"
	"net"
	"sync"
	"time"
)

// splice copies both ways until each has ended, and passes on each end. An
// error in one direction only ends that direction.
func splice(wanted context.Context, stream, local net.Conn) {
	defer context.AfterFunc(wanted, func() {
		// Nobody reads any more, but what was written is still owed to the server.
		_ = local.SetReadDeadline(past)
		_ = local.SetWriteDeadline(time.Now().Add(patience))
	})()
	var down sync.WaitGroup
	defer down.Wait()
	down.Go(func() {
		_, _ = io.Copy(stream, local)
		_ = stream.Close()
	})
	if _, err := io.Copy(local, stream); err != nil {
		_, _ = io.Copy(io.Discard, stream) // or the appliance's writes would block
	}
	if half, ok := local.(interface{ CloseWrite() error }); ok {
		_ = half.CloseWrite()
	}
}
