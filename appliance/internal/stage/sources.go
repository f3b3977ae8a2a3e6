package stage

import (
	"context"

	"github.com/reprobox/reprobox/cardstore/evidence"
)

// Sources lists the files behind the code that the stage was given.
func (s *Stage) Sources(ctx context.Context, code []evidence.Code) (files []evidence.Source) {
	return s.mapper.Inventory(ctx, code)
}
