package main

import (
	"cmp"
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/card/jsonc"
)

type editFlags struct {
	out                  outFile
	journey              string
	add, remaps, renames []string
	dryRun, noReplay     bool
	remove               []int
	name, message        string
	bug                  card.Bug
	allow                card.Allow
}

func editCommand(c *cli) *cobra.Command {
	var f editFlags
	cmd := &cobra.Command{
		Use:   "edit CARD|DIR",
		Short: "Change a card's steps, checks, name or description",
		Long: `Change a card's steps, checks, name or description. The result is a new card, called a
revision; the old one stays in the store. After a change to the steps, edit replays the
revision and says whether it still shows its bug.

Given a folder, edit applies the change to every card in it, and replaces the files that change.`,
		Example: `  reprobox edit cards --rename 'Checkout=Place order' --dry-run
  reprobox edit bug.card --add '{"action": "expect", "selector": "#total", "text": "$42.00"}' -o bug.card --force
  reprobox export bug.card -o steps.json && $EDITOR steps.json
  reprobox edit bug.card --journey steps.json -o bug.card --force`,
		Args: takes(1, 1),
	}
	cmd.RunE = c.withAPI(func(ctx context.Context, api *client.Client, args []string) error {
		if !c.isFolder(args[0]) {
			id, err := c.resolveCard(ctx, api, args[0])
			if err != nil {
				return err
			}
			return edit(ctx, c, api, id, &f, &f.out)
		}
		if f.out.path+f.journey+f.name != "" {
			return badInput("%s is a folder, whose cards are edited in place, so -o, --journey and --name do not apply; name one card, or leave them out", args[0])
		}
		if _, err := f.request(c, client.Inspection{}); err != nil {
			return err
		}
		return eachCard(ctx, c, api, args[0], func(path, id string) error {
			err := edit(ctx, c, api, id, &f, inPlace(c, path))
			if client.Code(err) == model.CodeNoChange {
				return printUnchanged(c, path, id)
			}
			return err
		})
	})
	flags := cmd.Flags()
	flags.StringVar(&f.journey, "journey", "", "replace all steps with those of this `SCENARIO.json`")
	flags.IntSliceVar(&f.remove, "remove", nil, "remove step `N`, as \"reprobox inspect\" numbers it; may be a list such as 2,5")
	flags.StringArrayVar(&f.add, "add", nil, "add this `STEP`, written in JSON, at the end; may be given several times")
	flags.StringArrayVar(&f.renames, "rename", nil, "follow a renamed button or link: change the name in every step's target, `OLD=NEW`; write \\= for = in OLD")
	flags.BoolVar(&f.dryRun, "dry-run", false, "show what would change, and change nothing")
	flags.BoolVar(&f.noReplay, "no-replay", false, "do not replay the revision")
	flags.StringArrayVar(&f.remaps, "remap", nil, "answer requests such as 'GET /api/v2/*' with exchange N from \"inspect --exchanges\": `PATTERN=N`. A second pattern may name the exchange in place of N")
	flags.StringArrayVar(&f.allow.Errors, "allow-error", nil, "do not fail changed code for a new uncaught error that contains this `TEXT`")
	flags.StringArrayVar(&f.allow.Writes, "allow-write", nil, "do not fail changed code for a new write that matches this `PATTERN`, such as 'POST /api/seen/*'")
	flags.StringVar(&f.name, "name", "", "give the card this name")
	flags.StringVar(&f.bug.Description, "description", "", "what the bug is")
	flags.StringVar(&f.bug.Observed, "observed", "", "what happens")
	flags.StringVar(&f.bug.Expected, "expected", "", "what should happen")
	flags.StringVarP(&f.message, "message", "m", "", "describe this change for \"reprobox history\"")
	f.out.addFlags(cmd, "write the revision to this `file`; it is kept in the store either way")
	c.addJSONFlag(cmd)
	return cmd
}

func edit(ctx context.Context, c *cli, api *client.Client, id string, f *editFlags, out *outFile) error {
	inspection, err := api.InspectCard(ctx, id)
	if err != nil {
		return err
	}
	req, err := f.request(c, inspection)
	if err != nil {
		return err
	}
	if err := out.prepare(c); err != nil {
		return err
	}
	revision, err := api.ReviseCard(ctx, id, req)
	if err != nil {
		return err
	}
	saved := savedCard{CardSummary: revision, DryRun: f.dryRun}
	if len(revision.Diff) > 0 && !f.dryRun && !f.noReplay {
		saved.BugCheck = checkBug(ctx, c, api, inspection, revision.ID)
	}
	return deliverCard(ctx, c, api, saved, out)
}

var renameFlag = regexp.MustCompile(`^((?:\\=|[^=])+)=(.+)$`)

func (f *editFlags) request(c *cli, old client.Inspection) (client.RevisionRequest, error) {
	req := client.RevisionRequest{Name: f.name, Change: f.message, Allow: f.allow, DryRun: f.dryRun, Renames: map[string]string{}}
	for _, text := range f.renames {
		parts := renameFlag.FindStringSubmatch(text)
		if parts == nil {
			return req, badInput("--rename %q: write OLD=NEW, such as 'Checkout=Place order'", text)
		}
		req.Renames[strings.ReplaceAll(parts[1], `\=`, "=")] = parts[2]
	}
	if f.journey != "" && len(f.renames) > 0 {
		return req, badInput("--journey replaces the steps that --rename would change; give one of them")
	}
	bug, steps, dir := f.bug, []card.Step{}, c.workDir
	if f.journey != "" {
		scenario, err := client.ParseScenarioFile(c.path(f.journey), card.URLOptional)
		if err == nil {
			err = client.ExpandIncludes(scenario, c.path(f.journey), nil)
		}
		if err != nil {
			return req, err
		}
		steps, dir = append(steps, scenario.Journey()...), filepath.Dir(c.path(f.journey))
		req.Allow = card.Allow{Errors: append(scenario.Allow.Errors, f.allow.Errors...), Writes: append(scenario.Allow.Writes, f.allow.Writes...)}
		req.Journey, req.Name, bug = new(steps), cmp.Or(f.name, scenario.Name), overBug(bug, scenario.Bug())
	}
	req.Bug = new(overBug(bug, old.Bug))
	// From the end, so that each number still means the step that the user saw.
	for _, at := range slices.Backward(slices.Compact(slices.Sorted(slices.Values(f.remove)))) {
		req.Edits = append(req.Edits, client.StepEdit{Op: client.Remove, At: at})
	}
	for _, text := range f.add {
		var step card.Step
		if _, err := jsonc.Decode([]byte(text), &step); err != nil {
			return req, badInput("--add:%w", err)
		}
		steps = append(steps, step)
		req.Edits = append(req.Edits, client.StepEdit{Op: client.Insert, Step: &step})
	}
	var err error
	if req.Files, err = client.ReadUploads(dir, newUploads(steps, old.Journey)); err != nil {
		return req, err
	}
	req.Remaps, err = parseRemaps(f.remaps)
	return req, err
}

func overBug(top, base card.Bug) card.Bug {
	return card.Bug{
		Description: cmp.Or(top.Description, base.Description),
		Observed:    cmp.Or(top.Observed, base.Observed),
		Expected:    cmp.Or(top.Expected, base.Expected),
	}
}

// newUploads leaves out the steps whose file the card holds already.
func newUploads(steps, old []card.Step) []card.Step {
	return slices.DeleteFunc(slices.Clone(steps), func(step card.Step) bool {
		return step.Value == nil || slices.ContainsFunc(old, func(o card.Step) bool { return o.Action == card.Upload && *o.Value == *step.Value })
	})
}
