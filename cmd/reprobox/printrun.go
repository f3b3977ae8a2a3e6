package main

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
	"github.com/reprobox/reprobox/cmd/reprobox/internal/term"
)

const (
	// maxListed bounds each list in the output for people; --json has it all.
	maxListed = 5
	maxText   = 200
)

func styledStatus(status client.Status) term.Styled {
	switch status {
	case client.Passed:
		return term.Good(string(status))
	case client.Queued, client.Running, client.Stopped:
		return term.Warn(string(status))
	default:
		return term.Bad(string(status))
	}
}

func printRun(c *cli, run client.Run) {
	passed := 0
	for _, check := range run.Checks {
		if check.Status == client.Pass {
			passed++
		}
	}
	facts := fmt.Sprintf("%s, %d of %s passed, %d ms, run %s",
		term.Count(len(run.Steps), "step"), passed, term.Count(len(run.Checks), "check"), run.WallMS, run.ID)
	c.out.Line("%s  %s  %s", styledStatus(run.Status), run.Name, term.Dim(facts))
	printFindings(c.out, run)
	printBaseline(c.out, run)
	printBlame(c.out, run)
	if len(run.Calls) > 0 {
		c.out.Line("  calls    %s", term.Dim(term.Count(len(run.Calls), "call")+" to the MCP server; see --json"))
	}
	for _, frame := range run.Frames {
		c.out.Line("  frame    %s  %s  %s", frame.Name, term.Dim(short(frame.SHA256)), c.shortPath(frame.Path))
	}
}

// printFindings lists what went wrong in a run, most telling first.
func printFindings(p *term.Printer, run client.Run) {
	explained := printStopsAndChecks(p, run)
	switch {
	case run.Status == client.Errored:
		p.Block("  ", run.Reason+" ("+run.ErrorCode+")")
	case !explained && run.Reason != "" && (run.Baseline == nil || run.Reason != run.Baseline.Reason):
		p.Line("  %s", run.Reason)
	}
	printServer(p, run)
	printErrors(p, run.Console)
	listSome(p, run.Misses, func(miss client.Miss) {
		p.Line("  %s     %s %s: %s", term.Warn("miss"), miss.Method, term.Cut(miss.URL, maxText), term.Cut(miss.Reason, maxText))
		if miss.NearestExchange != nil {
			p.Line("           %s", term.Dim(fmt.Sprintf("nearest is exchange %d, %s", *miss.NearestExchange, term.Cut(miss.Nearest, maxText))))
		}
	})
	if slices.ContainsFunc(run.Misses, func(miss client.Miss) bool { return miss.Data && !miss.Report }) {
		p.Line("           %s", term.Dim("a miss is a request that the card has no answer for; `reprobox capture --update` records one"))
	}
	listSome(p, run.Blocked, func(blocked client.Blocked) {
		p.Line("  %s  %s  %s", term.Warn("blocked"), term.Cut(blocked.URL, maxText), term.Dim(fmt.Sprintf("by the widget's %s, in step %d", blocked.Directive, blocked.Step)))
	})
	for _, rule := range run.Rules {
		p.Line("  rule     %s", term.Dim(rule))
	}
	for _, overlay := range run.Overlays {
		delivery := term.Warn("never delivered")
		if overlay.Delivered {
			delivery = term.Dim("delivered " + term.Count(overlay.Count, "time"))
		}
		p.Line("  overlay  %s  %s", cmp.Or(overlay.Name, overlay.Pattern), delivery)
	}
	for _, measurement := range run.Measurements {
		if measurement.Count > 0 {
			p.Line("  measured %s: %v  %s", measurement.Name, measurement.Count, term.Dim(cmp.Or(measurement.Threshold, measurement.Definition)))
			listSome(p, measurement.Elements, func(element evidence.Measured) {
				p.Line("           %s", term.Cut(strings.TrimSpace(element.Selector+" "+element.Detail), maxText))
			})
		}
	}
	listSome(p, run.Warnings, func(warning string) { p.Line("  %s  %s", term.Warn("warning"), warning) })
}

func printStopsAndChecks(p *term.Printer, run client.Run) (printed bool) {
	for _, check := range run.Checks {
		if check.Status == client.Fail {
			p.Line("  %s    %s: expected %s, got %s", term.Bad("check"), check.Name, quote(check.Expected), quote(check.Actual))
			printLeads(p, run.Leads, check.Step)
			printed = true
		}
	}
	for i, step := range run.Steps {
		if step.Status == card.StepStopped && run.Status != client.Errored {
			p.Line("  %s  step %v: %s", term.Bad("stopped"), i+1, step.Error)
			printed = true
		}
	}
	return printed
}

func printErrors(p *term.Printer, console []card.ConsoleEntry) {
	var errors []card.ConsoleEntry
	for _, entry := range console {
		if entry.Level == "error" {
			errors = append(errors, entry)
		}
	}
	excerpted := false
	listSome(p, errors, func(entry card.ConsoleEntry) {
		p.Line("  %s    %s  %s", term.Bad("error"), term.Cut(entry.Text, maxText), term.Dim(term.Cut(entry.Source, maxText)))
		if entry.Excerpt != "" && !excerpted {
			p.Block("           ", entry.Excerpt)
			excerpted = true
		}
		printLocals(p, entry.Locals)
	})
}

func listSome[T any](p *term.Printer, items []T, show func(T)) {
	for _, item := range items[:min(len(items), maxListed)] {
		show(item)
	}
	if more := len(items) - maxListed; more > 0 {
		p.Line("           %s", term.Dim(fmt.Sprintf("and %d more; see --json", more)))
	}
}

func quote(text string) string { return strconv.Quote(term.Cut(text, maxText)) }
