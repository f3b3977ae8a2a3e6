package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/cmd/reprobox/internal/term"
)

func draftCommand(c *cli) *cobra.Command {
	list := &cobra.Command{
		Use:   "list",
		Short: "List the captures that are not saved yet",
		Args:  takes(0, 0),
	}
	list.RunE = c.withAPI(func(ctx context.Context, api *client.Client, _ []string) error {
		drafts, err := api.ListDrafts(ctx)
		if err != nil {
			return err
		}
		return c.print(drafts, func() {
			rows := [][]string{{"DRAFT", "NAME", "URL", "EXPIRES"}}
			for _, d := range drafts {
				rows = append(rows, []string{d.ID, term.Cut(d.Name, 40), term.Cut(d.URL, 60), localTime(d.ExpiresAt)})
			}
			c.printTable(rows, "No drafts.")
		})
	})
	c.addJSONFlag(list)

	var out outFile
	save := &cobra.Command{
		Use:     "save DRAFT",
		Short:   "Save a draft as a card",
		Long:    `Show what a draft holds, and save it as a card. "reprobox draft list" gives the ids.`,
		Example: "  reprobox draft save 4kq2x7fm5dzw3hra -o bug.card",
		Args:    takes(1, 1),
	}
	save.RunE = c.withAPI(func(ctx context.Context, api *client.Client, args []string) error {
		draft, err := api.GetDraft(ctx, args[0])
		if err != nil {
			return err
		}
		if err := out.prepare(c); err != nil {
			return err
		}
		_, err = reviewAndSave(ctx, c, api, draft, &out, false)
		return err
	})
	out.addFlags(save, "write the card to this `file`; it is kept in the store either way")
	c.addJSONFlag(save)

	discard := &cobra.Command{
		Use:   "discard DRAFT",
		Short: "Delete a draft without saving it",
		Args:  takes(1, 1),
	}
	discard.RunE = c.withAPI(func(ctx context.Context, api *client.Client, args []string) error {
		return api.DiscardDraft(ctx, args[0])
	})
	return parent("draft", "List, save or discard captures that are not saved yet", list, save, discard)
}

// savedCard is the JSON result of a command that makes a card.
type savedCard struct {
	client.CardSummary
	Path      string         `json:"path,omitempty"`
	Review    *client.Review `json:"review,omitempty"`
	Proof     *client.Proof  `json:"proof,omitempty"`
	Warnings  []string       `json:"warnings,omitempty"`
	Run       *client.Run    `json:"run,omitempty"`
	BugCheck  *bugCheck      `json:"bug_check,omitempty"`
	DryRun    bool           `json:"dry_run,omitempty"`
	Unchanged bool           `json:"unchanged,omitempty"`
}

// reviewAndSave shows a draft's review, then saves it unless it is to stay a draft.
func reviewAndSave(ctx context.Context, c *cli, api *client.Client, draft client.Draft, out *outFile, stay bool) (client.CardSummary, error) {
	if draft.Run != nil {
		c.log.Line("Captured %s: %s, %s", draft.Name, term.Count(draft.Steps, "step"), term.Count(draft.Exchanges, "exchange"))
		printFindings(c.log, *draft.Run)
	}
	for _, warning := range draft.Warnings {
		c.log.Line("  %s  %s", term.Warn("warning"), warning)
	}
	printReview(c.log, draft.Review)
	if draft.Proof != nil {
		c.log.Line("Replay")
		c.log.Line("  %s", tonedProof(*draft.Proof))
	}
	if stay {
		return client.CardSummary{}, c.print(draft, func() {
			c.out.Line("%s  %s: `reprobox draft save %s -o FILE.card`, or `reprobox draft discard %s`", term.Warn("draft"), draft.Name, draft.ID, draft.ID)
		})
	}
	progress := c.progress("Saving")
	summary, err := api.SaveDraft(ctx, draft.ID, client.SaveRequest{})
	progress.Stop()
	if err != nil {
		return summary, err
	}
	summary.Diff = draft.Diff
	return summary, deliverCard(ctx, c, api, savedCard{CardSummary: summary, Review: &draft.Review, Proof: draft.Proof, Warnings: draft.Warnings, Run: draft.Run}, out)
}

// deliverCard writes a new card to the output file, and prints it as the result.
func deliverCard(ctx context.Context, c *cli, api *client.Client, saved savedCard, out *outFile) error {
	if !saved.DryRun {
		if err := out.writeCard(ctx, api, saved.ID); err != nil {
			return err
		}
	}
	saved.Path = out.path
	return c.print(saved, func() {
		name := saved.Name
		if saved.Path != "" {
			name = c.shortPath(saved.Path)
		}
		if saved.DryRun {
			c.out.Line("%s  %s", term.Warn("would change"), name)
		} else {
			c.out.Line("%s  %s  %s", term.Good("saved"), name, term.Dim(term.Size(saved.Size)+", id "+short(saved.ID)))
		}
		if saved.Change != "" {
			c.out.Line("  %s", saved.Change)
		}
		for _, line := range saved.Diff {
			c.out.Line("  %s", term.Cut(line, maxText))
		}
		if saved.BugCheck != nil {
			c.out.Line("  %s", term.Cut(saved.BugCheck.Reason, maxText))
		}
	})
}

func tonedProof(proof client.Proof) any {
	if proof.Exact {
		return term.Good(proof.String())
	}
	return term.Warn(proof.String())
}

func localTime(t time.Time) string { return t.Local().Format("2006-01-02 15:04") }

func printReview(p *term.Printer, review client.Review) {
	k := review.Kept
	kept := []string{fmt.Sprintf("steps: %d, requests: %d (%d bytes of bodies), socket messages: %d, console entries: %d",
		k.Steps, k.Exchanges, k.BodyBytes, k.SocketMessages, k.ConsoleEntries)}
	titles := []string{"hosts", "cookies", "storage", "databases", "form fields", "files"}
	for i, names := range [][]string{k.Hosts, k.Cookies, k.StorageItems, k.Databases, k.Fields, k.Files} {
		if len(names) > 0 {
			kept = append(kept, titles[i]+": "+strings.Join(names, ", "))
		}
	}
	var replaced []string
	for _, r := range review.Replaced {
		replaced = append(replaced, fmt.Sprintf("%s in %s (%d×)", r.Kind, r.Name, r.Count))
	}
	section := func(title string, lines []string) {
		if p.Line("%s", title); len(lines) == 0 {
			p.Line("  nothing")
		}
		for _, line := range lines {
			p.Line("  %s", line)
		}
	}
	section("Kept", kept)
	section("Replaced", replaced)
	section("Left out", review.LeftOut)
	section("Notes", review.Notes)
}
