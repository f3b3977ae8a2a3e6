package main

import (
	"fmt"
	"slices"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/cardstore/evidence"
	"github.com/reprobox/reprobox/cmd/reprobox/internal/term"
)

// reportRepeat prints the last of a card's runs. A person sees a repeat only
// when it is not like the first.
func reportRepeat(c *cli, repeats []client.Run) error {
	run := repeats[len(repeats)-1]
	return c.print(run, func() {
		if len(repeats) == 1 || firstDifference(repeats[0], run) != "" {
			printRun(c, run)
		}
	})
}

// reportStability says whether all runs of one card were alike.
func reportStability(c *cli, repeats []client.Run) exitCode {
	printer, first := c.out, repeats[0]
	if c.flags.json {
		printer = c.log
	}
	for i, run := range repeats[1:] {
		if difference := firstDifference(first, run); difference != "" {
			printer.Line("%s  %s: run %v of %v differs from the first in %s", term.Bad("unstable"), first.Name, i+2, len(repeats), difference)
			return exitFailed
		}
	}
	switch {
	case len(repeats) == 1 || first.Status == client.Errored:
	case len(first.Frames) == 0:
		printer.Line("%s  %s: %v runs ended alike; add a capture step or --trace to compare pixels", term.Good("stable"), first.Name, len(repeats))
	default:
		printer.Line("%s  %s: %v runs, identical frames", term.Good("stable"), first.Name, len(repeats))
	}
	return exitPassed
}

// firstDifference names what differs between two runs, and where their decisions part. It is "" when they are alike.
func firstDifference(a, b client.Run) string {
	result, decision := otherResult(a, b), evidence.FirstOtherDecision(a.Decisions, b.Decisions)
	if result != "" && decision != "" {
		return result + ", and in " + decision
	}
	return result + decision
}

// otherResult names the first frame that differs between two runs, or else whatever else does.
func otherResult(a, b client.Run) string {
	pictures, others := picturesOf(a), picturesOf(b)
	for i, p := range pictures[:min(len(pictures), len(others))] {
		if other := others[i]; p.name == other.name && p.sha256 != other.sha256 {
			return fmt.Sprintf("%s (%s, then %s)", p.name, short(p.sha256), short(other.sha256))
		}
	}
	if a.Status != b.Status {
		return fmt.Sprintf("its status (%s, then %s)", a.Status, b.Status)
	}
	if !slices.Equal(pictures, others) {
		return "the frames that it took"
	}
	for i, check := range a.Checks[:min(len(a.Checks), len(b.Checks))] {
		if other := b.Checks[i]; check != other {
			return fmt.Sprintf("check %q (%q, then %q)", check.Name, check.Actual, other.Actual)
		}
	}
	return ""
}

type picture struct {
	step         int
	name, sha256 string
}

// picturesOf lists a run's frames and trace pictures in the order they were taken.
func picturesOf(run client.Run) []picture {
	var pictures []picture
	for _, frame := range run.Frames {
		pictures = append(pictures, picture{frame.Step, fmt.Sprintf("frame %q", frame.Name), frame.SHA256})
	}
	for i, step := range run.Steps {
		if step.Picture != "" {
			pictures = append(pictures, picture{i + 1, fmt.Sprintf("the frame after step %d", i+1), step.Picture})
		}
	}
	slices.SortStableFunc(pictures, func(a, b picture) int { return a.step - b.step })
	return pictures
}
