package access

import (
	"context"
	"time"
)

// recheck is how soon the end of some access ends the work that it allowed.
const recheck = time.Second

// Until returns a context that ends once ended gives a cause. The store is the
// only source, so that access which is ended on another node ends here too.
func Until(ctx context.Context, ended func(context.Context) error) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(recheck):
			}
			if cause := ended(ctx); cause != nil {
				cancel(cause)
			}
		}
	}()
	return ctx, func() { cancel(nil) }
}
