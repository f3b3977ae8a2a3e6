package stage

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/reprobox/reprobox/appliance/internal/answer"
	"github.com/reprobox/reprobox/appliance/internal/seal"
	"github.com/reprobox/reprobox/appliance/serverlink"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

func closeUnused(server *seal.Server, err *error) {
	if *err != nil {
		server.Close()
	}
}

// orServerFailure is why a stage could not open: the server's failure if it had one, and else err.
func (s *Stage) orServerFailure(ctx context.Context, err error) error {
	if failure, isNamed := errors.AsType[*serverlink.Failure](s.server.Traffic(ctx, &evidence.Run{}, true)); isNamed {
		return explain(failure)
	}
	return err
}

// addServer gives a run the app's server and its calls. A server that has ended
// says more than the request that it left unanswered.
func (s inspector) addServer(ctx context.Context, run *evidence.Run) {
	err := s.server.Traffic(ctx, run, s.turns.broken != nil || strings.HasSuffix(run.Pages.Fault, answer.Dropped))
	if _, isNamed := errors.AsType[*serverlink.Failure](err); isNamed {
		s.turns.broken = explain(err)
	} else if err != nil && s.turns.broken == nil {
		s.turns.broken = &Error{CodeApp, err.Error()}
	}
}

// blameServer reports an error or a redirect as that, and not as the element that was then missing.
func blameServer(run *evidence.Run) {
	failed := 1 + slices.IndexFunc(run.Steps, func(s evidence.Step) bool { return s.Status == card.StepFailed || s.Status == card.StepStopped })
	switch {
	case failed == 0 || run.Status == evidence.Errored || run.Pages.FaultStep > failed:
		run.Pages.Fault, run.Pages.FaultStep = "", 0
	case run.Pages.Fault != "":
		run.Reason = run.Pages.Fault + "; then " + run.Reason
	}
}
