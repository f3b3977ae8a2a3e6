package mcp

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/mcp/internal/brief"
	"github.com/reprobox/reprobox/mcp/internal/fault"
)

// runsAtOnce leaves room in the appliance's queue for others.
const runsAtOnce = 4

type checkChangesInput struct {
	Files []string `json:"files" min:"1" jsonschema:"Changed source files, as the repository names them"`
	App   string   `json:"app" jsonschema:"The changed code: a dev server's URL or a build's folder"`
	Base  string   `json:"base,omitempty" jsonschema:"The app before the change; default: each card's captured code"`
	Cards []string `json:"cards,omitempty" jsonschema:"Ids, files or folders; default: the newest revision of every card"`
}

type changeLine struct {
	Card   string `json:"card"`
	Name   string `json:"name"`
	Result string `json:"result"`
	Reason string `json:"reason,omitempty"`
	Run    string `json:"run,omitempty"`
	Base   string `json:"base_run,omitempty"`
}

type checkChangesResult struct {
	// Counts has the cards by result: regression, finding, error, passed or skipped.
	Counts map[string]int `json:"counts"`
	// Problems holds the cards that ran and did not pass, regressions first.
	Problems []changeLine `json:"problems"`
	LeftOut  int          `json:"left_out,omitempty"`
	Passed   []string     `json:"passed,omitempty"`
	Skipped  []string     `json:"skipped,omitempty"`
}

var checkChanges = define(tool{
	name: "check_changes", effect: adds, pageText: true, operations: []string{"findAffected", "blameRun"},
	description: "Run on app the cards that execute any of the changed files, and those not known yet. " +
		"A failure is a regression only when the same card passes on the base; otherwise it is a finding.",
}, func(c *call, in checkChangesInput) (out checkChangesResult, err error) {
	options, err := c.withApp(client.Options{Coverage: true}, in.App)
	if err != nil {
		return out, err
	}
	base, err := c.withApp(client.Options{}, in.Base)
	if err != nil {
		return out, err
	}
	ids, err := c.cardsToCheck(in.Cards)
	if err != nil {
		return out, err
	}
	cards, err := c.api.AffectedIn(c.ctx, os.DirFS(c.root.Dir()), ids, in.Files)
	if err != nil {
		return out, err
	}
	lines := make([]changeLine, len(cards))
	var done atomic.Int64
	runs, ctx := errgroup.WithContext(c.ctx)
	runs.SetLimit(runsAtOnce)
	for i, card := range cards {
		runs.Go(func() error {
			defer func() { c.progress.say("Checked %d of %d cards", done.Add(1), len(cards)) }()
			if lines[i] = (changeLine{Card: card.Card, Name: brief.Clip(card.Name, 100), Result: "skipped"}); !card.Affected {
				return nil
			}
			req := client.RunRequest{Card: card.Card, Options: options}
			run, err := c.api.Run(ctx, req)
			if lines[i].Run, lines[i].Result, lines[i].Reason = run.ID, "error", brief.Clip(run.Reason, 300); err != nil || run.Status == client.Errored {
				return err
			}
			blame, err := c.api.BlameOnBase(ctx, req, run, base.App)
			lines[i].Result, lines[i].Base = string(blame.Kind), blame.Base
			lines[i].Reason += "; " + brief.Clip(blame.Reason, 300)
			return err
		})
	}
	err = runs.Wait()
	return changesResultOf(lines), err
})

func changesResultOf(lines []changeLine) checkChangesResult {
	out, names := checkChangesResult{Counts: map[string]int{}}, map[string][]string{}
	for _, line := range lines {
		out.Counts[line.Result]++
		names[line.Result] = append(names[line.Result], line.Name)
	}
	problems := brief.Keep(lines, func(line changeLine) bool { return line.Result != "passed" && line.Result != "skipped" })
	slices.SortStableFunc(problems, func(a, b changeLine) int { return cmp.Compare(b.Result, a.Result) })
	out.Problems = brief.PageOf(problems, 0).Items
	out.LeftOut, out.Passed, out.Skipped = len(problems)-len(out.Problems), brief.Few(names["passed"], 20), brief.Few(names["skipped"], 20)
	return out
}

func (c *call) cardsToCheck(refs []string) (ids []string, err error) {
	if len(refs) == 0 {
		ids, err = c.newestRevisions()
	}
	for _, ref := range refs {
		for _, file := range c.cardFilesIn(ref) {
			card, err := c.takeCard(file)
			if err != nil {
				return nil, err
			}
			ids = append(ids, card.ID)
		}
	}
	if len(ids) == 0 && err == nil {
		err = fault.New(fault.BadInput, "there is no card to check; name card files or their folder in cards, or capture one")
	}
	slices.Sort(ids)
	return slices.Compact(ids), err
}

// cardFilesIn returns the card files under a folder, and any other name as it is.
func (c *call) cardFilesIn(ref string) (files []string) {
	dir, err := c.root.Path(ref)
	if info, statErr := os.Stat(dir); err != nil || statErr != nil || !info.IsDir() {
		return []string{ref}
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			files = append(files, path) // Reading it tells why.
		case entry.IsDir() && path != dir && (entry.Name()[0] == '.' || entry.Name() == "node_modules"):
			return filepath.SkipDir
		case !entry.IsDir() && filepath.Ext(path) == ".card":
			files = append(files, path)
		}
		return nil
	})
	return files
}

func (c *call) newestRevisions() (ids []string, err error) {
	seen := map[string]bool{}
	for cursor := ""; ; {
		page, err := c.cardPage("", cursor)
		for _, card := range page.Cards {
			if !seen[card.Lineage] {
				seen[card.Lineage], ids = true, append(ids, card.ID)
			}
		}
		if cursor = page.Next; err != nil || cursor == "" {
			return ids, err
		}
	}
}
