package main

import (
	"context"
	"errors"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/cmd/reprobox/internal/term"
)

// eachCard works on the card files under a folder in turn. One that is refused keeps no other
// from its turn, and the highest exit code wins.
func eachCard(ctx context.Context, c *cli, api *client.Client, folder string, work func(path, id string) error) error {
	paths, err := expandFolders(c, []string{folder})
	if err != nil {
		return err
	}
	worst := exitPassed
	for _, path := range paths {
		id, err := c.resolveCard(ctx, api, path)
		if err == nil {
			err = work(path, id)
		}
		if code, isExit := errors.AsType[exitCode](err); isExit {
			worst = max(worst, code)
		} else if client.IsBadInput(err) {
			c.log.Line("%s  %s: %v", term.Bad("refused"), path, err)
			worst = max(worst, exitBadInput)
		} else if err != nil {
			return err
		}
	}
	if worst == exitPassed {
		return nil
	}
	return worst
}

// inPlace is the output that replaces a card's file, whole or not at all.
func inPlace(c *cli, path string) *outFile { return &outFile{path: c.path(path), force: true} }

// printUnchanged tells of a card of a folder that stays as it is.
func printUnchanged(c *cli, path, id string) error {
	return c.print(savedCard{CardSummary: client.CardSummary{ID: id}, Path: c.path(path), Unchanged: true}, func() {
		c.out.Line("%s  %s", term.Dim("unchanged"), path)
	})
}
