package appliance

import (
	"context"

	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// LookAt returns what a stage shows, and the element under the middle of a box.
// It leaves a replay's clock where it is.
func (a *Appliance) LookAt(ctx context.Context, id string, box evidence.Box) (model.Look, error) {
	return onStage(ctx, a, id, func(ctx context.Context, s *liveStage) (model.Look, error) {
		look, err := s.LookAt(ctx, box)
		if err != nil {
			return look, err
		}
		picture := look.PNG
		look.PNG = nil
		look, err = scrubbed(s, look)
		look.PNG = picture
		return look, err
	})
}
