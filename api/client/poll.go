package client

import (
	"context"
	"errors"
	"net/http"
	"time"
)

const (
	// outagePatience covers a server's drain and its next start.
	outagePatience = time.Minute
	// shortestPoll keeps a server that answers at once, as it does while it stops, from being flooded.
	shortestPoll = 250 * time.Millisecond
)

// poll asks until the answer is final, and rides out a restart of the appliance.
func poll(ctx context.Context, ask func() (final bool, err error)) error {
	var awaySince time.Time
	for {
		next := time.After(shortestPoll)
		switch final, err := ask(); {
		case err == nil && final:
			return nil
		case err == nil:
			awaySince = time.Time{}
		case isOutage(err) && awaySince.IsZero():
			awaySince = time.Now()
		case !isOutage(err) || time.Since(awaySince) > outagePatience:
			return err
		}
		select {
		case <-next:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// isOutage also knows the answers of a proxy whose server is away.
func isOutage(err error) bool {
	if p, refused := errors.AsType[*Problem](err); refused {
		return p.Status >= http.StatusBadGateway && p.Status <= http.StatusGatewayTimeout
	}
	return errors.Is(err, ErrUnreachable)
}
