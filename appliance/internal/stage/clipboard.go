package stage

import (
	"context"

	"github.com/reprobox/reprobox/cardstore/card"
)

// lendClipboard gives pages the browser's own clipboard. That of a window is the
// person's, and a card of format 1 was captured without one.
func (s *Stage) lendClipboard(ctx context.Context) error {
	if _, desktop := s.world.(*desktopWorld); desktop || s.card.Format == card.FirstFormat {
		return nil
	}
	return s.lease.Context.LendClipboard(ctx)
}
