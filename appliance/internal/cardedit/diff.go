package cardedit

import (
	"fmt"
	"slices"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/reprobox/reprobox/cardstore/card"
)

// Diff lists the steps, remaps and exchanges that a revision removes and adds, a line for each.
func Diff(old, now *card.Card) []string {
	const most = 20
	var lines []string
	for _, list := range []func(*card.Card) []string{stepLines, remapLines, exchangeLines} {
		before, after := list(old), list(now)
		for _, d := range lcs.DiffLines(before, after) {
			for _, line := range before[d.Start:d.End] {
				lines = append(lines, "- "+line)
			}
			for _, line := range after[d.ReplStart:d.ReplEnd] {
				lines = append(lines, "+ "+line)
			}
		}
	}
	if len(lines) > most {
		return append(slices.Clip(lines[:most]), fmt.Sprintf("and %d more", len(lines)-most))
	}
	return lines
}

func stepLines(c *card.Card) (lines []string) {
	for _, step := range c.Journey {
		lines = append(lines, step.String())
	}
	return lines
}

func remapLines(c *card.Card) (lines []string) {
	for _, remap := range c.Remaps {
		request := c.Exchanges[remap.Exchange].Request
		lines = append(lines, fmt.Sprintf("remap %s to %s %.200s", remap.Pattern, request.Method, request.URL))
	}
	return lines
}

func exchangeLines(c *card.Card) (lines []string) {
	for _, x := range c.Exchanges {
		lines = append(lines, fmt.Sprintf("%s %.200s", x.Request.Method, x.Request.URL))
	}
	return lines
}
