package client

import "github.com/reprobox/reprobox/cardstore/evidence"

// A run and its parts.
type (
	Run           = evidence.Run
	Status        = evidence.Status
	Options       = evidence.Options
	Route         = evidence.Route
	Overlay       = evidence.Overlay
	StepResult    = evidence.Step
	Check         = evidence.Check
	Frame         = evidence.Frame
	Miss          = evidence.Miss
	Request       = evidence.Request
	Measurement   = evidence.Measurement
	Measured      = evidence.Measured
	CheckStatus   = evidence.CheckStatus
	Renderer      = evidence.Renderer
	Answerer      = evidence.Answerer
	DeliveredCode = evidence.Code
	Delivery      = evidence.Delivery
	HeaderChange  = evidence.HeaderChange
	MatchRules    = evidence.MatchRules
	Rewrite       = evidence.Rewrite
	Mend          = evidence.Mend
	KeptCode      = evidence.KeptCode
	Dialog        = evidence.Dialog
	Download      = evidence.Download
	Call          = evidence.Call
	Blocked       = evidence.Blocked
)

// The places that answer a request.
const (
	FromCard    = evidence.FromCard
	FromApp     = evidence.FromApp
	FromRoute   = evidence.FromRoute
	FromLive    = evidence.FromLive
	FromRule    = evidence.FromRule
	FromBlocked = evidence.FromBlocked
	FromMiss    = evidence.FromMiss
)

// The states of a run.
const (
	Queued  = evidence.Queued
	Running = evidence.Running
	Passed  = evidence.Passed
	Failed  = evidence.Failed
	Stopped = evidence.Stopped
	Errored = evidence.Errored
)

// The results of a check.
const (
	Pass = evidence.Pass
	Fail = evidence.Fail
)

// Block is the Route.To that aborts requests.
const Block = evidence.Block
