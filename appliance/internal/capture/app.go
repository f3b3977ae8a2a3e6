package capture

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"

	"github.com/reprobox/reprobox/appliance/internal/answer"
	"github.com/reprobox/reprobox/appliance/internal/intercept"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// serveCode answers from the app under test, in a live run.
func (s *Session) serveCode(call intercept.Call, request answer.Request) error {
	plan, err := s.App.Answer(call.Request.Context(), request)
	if err != nil {
		return err
	}
	if plan.Miss != nil {
		return errors.New(plan.Miss.Reason)
	}
	held := intercept.Hold(call)
	digest := sha256.New()
	head := &intercept.Head{Status: plan.Status, Header: plan.Header}
	for _, part := range plan.Parts {
		held.Send(head, part, digest, func(error) {})
		head = nil
	}
	held.Serve()
	s.mu.Lock()
	defer s.mu.Unlock()
	if request.Kind.IsCode() {
		s.appCode = append(s.appCode, evidence.Code{URL: call.URL, Kind: request.Kind, From: evidence.FromApp, SHA256: hex.EncodeToString(digest.Sum(nil))})
	}
	return nil
}
