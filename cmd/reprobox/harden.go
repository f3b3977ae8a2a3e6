package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/cardstore/card/jsonc"
	"github.com/reprobox/reprobox/cmd/reprobox/internal/term"
)

// listedVariants is how many of a finding's variants are named without --all.
const listedVariants = 4

type hardenFlags struct {
	options                 optionFlags
	openAPI, variants, save string
	only                    []string
	budget                  int
	all                     bool
}

// hardened is an experiment, and the files of its findings' cards by the findings' order.
type hardened struct {
	client.Experiment
	Saved []savedFinding `json:"saved,omitempty"`
}

type savedFinding struct {
	client.SavedFinding
	Path string `json:"path"`
}

func hardenCommand(c *cli) *cobra.Command {
	var f hardenFlags
	cmd := &cobra.Command{
		Use:   "harden CARD",
		Short: "Find more bugs by replaying a card with changed answers",
		Long: `Find more bugs by replaying a card many times, each time with one answer changed: an empty
list, null, long text, a 500, a delay, another order, and more. Each change is a variant.
Variants that break the page in the same way are reported as one finding.

With --all, each variant is listed as one of:
  broke          the page threw an error or showed a fault
  consumed       the page changed, and did not break
  no effect      the page got the changed answer, and stayed the same
  not delivered  the page never got the changed answer

Exits 0 when nothing broke, 1 when something did, and 3 when the input is wrong or two
unchanged replays of the card already differ.`,
		Example: `  reprobox harden checkout.card
  reprobox harden checkout.card --app http://localhost:5173 --openapi openapi.yaml --save bugs/`,
		Args: takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error { return harden(cmd.Context(), c, args[0], &f) },
	}
	f.options.addFlags(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.openAPI, "openapi", "", "only try data that this OpenAPI 3 `file` allows")
	flags.StringVar(&f.variants, "variants", "", "also try your own variants from this JSON `file`: a list of {name, overlays}")
	flags.StringSliceVar(&f.only, "only", nil, "try only these `kinds` of variant: data, failure, order, supplied (from --variants)")
	flags.IntVar(&f.budget, "budget", 200, "try at most `N` variants")
	flags.StringVar(&f.save, "save", "", "write a card for each finding into this `folder`")
	flags.BoolVar(&f.all, "all", false, "list every variant with its outcome")
	c.addJSONFlag(cmd)
	return cmd
}

func (f *hardenFlags) request(c *cli) (req client.HardenRequest, err error) {
	if req.Budget = f.budget; f.budget < 1 {
		return req, badInput("--budget is %d; give 1 or more", f.budget)
	}
	for _, kind := range f.only {
		req.Only = append(req.Only, client.VariantKind(kind))
	}
	if f.openAPI != "" {
		data, err := os.ReadFile(c.path(f.openAPI))
		if err != nil {
			return req, badInput("--openapi: %w", err)
		}
		if req.OpenAPI = string(data); req.OpenAPI == "" {
			return req, badInput("--openapi: %s is empty; give the file that describes the card's API", f.openAPI)
		}
	}
	if f.variants != "" {
		data, err := os.ReadFile(c.path(f.variants))
		if err != nil {
			return req, badInput("--variants: %w", err)
		}
		if _, err := jsonc.Decode(data, &req.Variants); err != nil {
			return req, badInput("%s:%w", f.variants, err)
		}
	}
	req.Options, err = f.options.resolve(c)
	return req, err
}

func harden(ctx context.Context, c *cli, ref string, f *hardenFlags) error {
	req, err := f.request(c)
	if err != nil {
		return err
	}
	if err := prepareOutDir(c, &f.save); err != nil {
		return err
	}
	api, id, err := c.connectTo(ctx, ref)
	if err != nil {
		return err
	}
	req.Card = id
	progress := c.progress("Replaying the card as it is")
	defer progress.Stop()
	var result hardened
	result.Experiment, err = api.Harden(ctx, req, func(x client.Experiment) {
		if x.Total > 0 {
			progress.Set(fmt.Sprintf("Tried %d of %d variants, %s", x.Done, x.Total, term.Count(len(x.Findings), "finding")))
		}
	})
	if err == nil && f.save != "" {
		progress.Set("Saving the findings")
		result.Saved, err = saveFindings(ctx, api, result.Experiment, f.save)
	}
	progress.Stop()
	// What was found before an error is still true.
	if err != nil && len(result.Variants) == 0 {
		return err
	}
	if err := c.print(result, func() { printHardened(c, result, f.all) }); err != nil {
		return err
	}
	c.printNotes(result.Notes)
	if err == nil && len(result.Findings) > 0 {
		return exitFailed
	}
	return err
}

func saveFindings(ctx context.Context, api *client.Client, x client.Experiment, dir string) ([]savedFinding, error) {
	var all []savedFinding
	for _, finding := range x.Findings {
		saved, err := api.SaveHardenFinding(ctx, x, finding.Number, client.SaveFindingRequest{})
		if err != nil {
			return all, err
		}
		out := outFile{path: filepath.Join(dir, fileName(finding.Variants[0])+"-"+saved.Card.ID[:6]+".card")}
		if err := out.writeCard(ctx, api, saved.Card.ID); err != nil {
			return all, err
		}
		all = append(all, savedFinding{saved, out.path})
	}
	return all, nil
}

func printHardened(c *cli, h hardened, all bool) {
	if all {
		var rows [][]string
		for _, v := range h.Variants {
			rows = append(rows, []string{variantOutcome(v), v.Name, v.Run, v.Note})
		}
		c.out.Table("", rows)
		c.out.Line("")
	}
	for i, f := range h.Findings {
		c.out.Line("%s  %s", term.Bad(fmt.Sprint("finding ", f.Number)), f.Symptom.Detail)
		where := strings.TrimPrefix(fmt.Sprintf("%s, after step %d", f.Symptom.Source, f.Symptom.Step), ", ")
		c.out.Line("  %s", term.Dim(where+", run "+f.Run))
		for n, name := range f.Variants {
			if n == listedVariants && !all {
				c.out.Line("  and %v more", len(f.Variants)-n)
				break
			}
			if v := h.Variants[slices.IndexFunc(h.Variants, func(v client.Variant) bool { return v.Name == name })]; v.Inferred {
				name += " (inferred)"
			}
			c.out.Line("  %s", name)
		}
		if i < len(h.Saved) {
			c.out.Line("  %s %s", term.Good("saved"), c.shortPath(h.Saved[i].Path))
			c.printNotes(h.Saved[i].Notes)
		}
		c.out.Line("")
	}
	outcomes := map[string]int{}
	for _, v := range h.Variants {
		outcomes[variantOutcome(v)]++
	}
	counts := []string{term.Count(len(h.Variants), "variant")}
	for _, outcome := range []string{"broke", "consumed", "no effect", "not delivered"} {
		if outcomes[outcome] > 0 {
			counts = append(counts, fmt.Sprint(outcomes[outcome], " ", outcome))
		}
	}
	verdict := term.Good("no break")
	if len(h.Findings) > 0 {
		verdict = term.Bad(term.Count(len(h.Findings), "finding"))
	} else if h.Done < h.Total {
		verdict = term.Warn("unfinished")
	}
	c.out.Line("%s  %s  %s", verdict, strings.Join(counts, ", "), term.Dim(fmt.Sprintf("%.1f s, experiment %s", float64(h.WallMS)/1000, h.ID)))
	if slices.ContainsFunc(h.Findings, func(f client.HardenFinding) bool { return f.Inferred }) {
		c.out.Line("%s", term.Dim("(inferred) marks data that your API may never send; give --openapi to try only what the API allows."))
	}
}

func variantOutcome(v client.Variant) string {
	switch {
	case v.Broke:
		return "broke"
	case !v.Delivered:
		return "not delivered"
	case v.Consumed:
		return "consumed"
	}
	return "no effect"
}
