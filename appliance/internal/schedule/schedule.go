// Package schedule decides what a replayed page is given and when, when its time
// moves, and when it is at rest.
//
// Page time moves in ticks. Between two ticks it stands still while the page
// finishes everything that it has begun (the barrier), and answers reach the
// page one at a time. So nothing that the page can see depends on how fast the
// machine is.
//
// A Scheduler is a state machine. It has no browser, goroutine or clock of its own:
// its driver applies each [Event] with the real time, and carries out the [Effect]s.
// To move the page on, the driver sets a [Goal] and performs each [Action] that
// [Scheduler.Next] gives, until there is none.
package schedule

import (
	"slices"
	"time"

	"github.com/reprobox/reprobox/cardstore/card"
)

// Handle names something of the driver's. The scheduler only compares it and gives it back.
type Handle any

// Config sets up a Scheduler.
type Config struct {
	Card *card.Card
	// WithoutJourney is set when the card's steps will not be played, so that
	// their place in the capture means nothing.
	WithoutJourney bool
	// SameCode is set when the code and the answers are those of the capture.
	SameCode bool
	// Timeline holds each answer and step back until its time in the capture.
	Timeline bool
	// Log keeps the Decisions.
	Log bool
}

// Scheduler is the state of one replay. It is not safe for concurrent use.
type Scheduler struct {
	config Config
	now    card.Moment
	// real is the time of the latest call, and alarm the earliest one for which an Alarm is set.
	real, alarm time.Duration

	clock   clock
	journey journey
	cadence cadence
	realms  []*realm
	// settled is what the realms' counts add up to when nothing is on its way between them.
	settled inTransit
	barrier barrier
	network
	log log

	// agenda is what is left to do for the goal, the next task last.
	agenda  []task
	effects []Effect
	err     error
}

// task is one move towards a goal. It may put more tasks on the agenda, and may give the driver something to do first.
type task func() Action

// New returns a scheduler whose clock stands at the card's start.
func New(config Config) *Scheduler {
	return &Scheduler{config: config, journey: newJourney(config.Card), network: newNetwork(), log: log{on: config.Log}}
}

// Now is the page time and the step.
func (s *Scheduler) Now() card.Moment { return s.now }

// Apply takes in something that happened at a real time, which may count from any moment.
func (s *Scheduler) Apply(real time.Duration, event Event) []Effect {
	s.real = real
	event.apply(s)
	s.depart()
	return s.takeEffects()
}

// Pursue sets the goal for Next, in place of what is left of an earlier one.
func (s *Scheduler) Pursue(goal Goal) {
	s.agenda, s.barrier.releasing = nil, false
	s.then(goal.begin(s))
}

// Next gives the effects to carry out and then the action to perform, which is nil
// once the goal is reached. After an error the replay cannot go on.
func (s *Scheduler) Next(real time.Duration) ([]Effect, Action, error) {
	s.real = real
	var action Action
	for action == nil && s.err == nil && len(s.agenda) > 0 {
		last := len(s.agenda) - 1
		next := s.agenda[last]
		s.agenda = s.agenda[:last]
		action = next()
	}
	if s.err != nil {
		return nil, nil, s.err
	}
	return s.takeEffects(), action, nil
}

// then puts tasks, in their order, before all that is on the agenda.
func (s *Scheduler) then(tasks ...task) {
	for _, t := range slices.Backward(tasks) {
		s.agenda = append(s.agenda, t)
	}
}

func (s *Scheduler) emit(effect Effect) { s.effects = append(s.effects, effect) }

func (s *Scheduler) takeEffects() []Effect {
	effects := s.effects
	s.effects = nil
	return effects
}

// wakeAt asks for a Woke at a real time, unless an earlier one is to come.
func (s *Scheduler) wakeAt(real time.Duration) {
	if s.alarm == 0 || real < s.alarm {
		s.alarm = real
		s.emit(Alarm{After: real - s.real})
	}
}

func (s *Scheduler) fail(err error) {
	if s.err == nil {
		s.err = err
	}
}
