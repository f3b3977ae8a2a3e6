package main

import (
	"context"
	"slices"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/cmd/reprobox/internal/term"
)

// printPromotions tells how baselines differ from those that they would replace.
func printPromotions(ctx context.Context, c *cli, api *client.Client, folder string, baselines []client.Baseline) (err error) {
	var current []client.Baseline
	if folder == "" {
		current, err = api.ListBaselines(ctx)
	} else if c.isFolder(folder) {
		current, err = listBaselines(ctx, c, folder)
	}
	for _, baseline := range baselines {
		if err != nil {
			break
		}
		var old []client.Frame
		if i := slices.IndexFunc(current, func(b client.Baseline) bool { return b.Lineage == baseline.Lineage }); i >= 0 {
			old = current[i].Frames
		}
		diff := frameChanges(old, baseline.Frames)
		err = c.print(struct {
			client.Baseline
			DryRun bool     `json:"dry_run"`
			Diff   []string `json:"diff,omitempty"`
		}{baseline, true, diff}, func() {
			if len(diff) == 0 {
				c.out.Line("%s  %s", term.Dim("unchanged"), baseline.Name)
				return
			}
			c.out.Line("%s  %s", term.Warn("would change"), baseline.Name)
			for _, line := range diff {
				c.out.Line("  %s", line)
			}
		})
	}
	return err
}

func frameChanges(old, now []client.Frame) (lines []string) {
	old = slices.Clone(old)
	for _, frame := range now {
		i := slices.IndexFunc(old, func(f client.Frame) bool { return f.Name == frame.Name })
		if i < 0 {
			lines = append(lines, "+ frame "+frame.Name)
			continue
		}
		if old[i].SHA256 != frame.SHA256 {
			lines = append(lines, "~ frame "+frame.Name)
		}
		old = slices.Delete(old, i, i+1)
	}
	for _, frame := range old {
		lines = append(lines, "- frame "+frame.Name)
	}
	return lines
}
