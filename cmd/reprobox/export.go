package main

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/cmd/reprobox/internal/term"
)

const exportFormats = "card, har, scenario, markdown or playwright"

var formatOfExtension = map[string]string{".card": "card", ".har": "har", ".json": "scenario", ".md": "markdown", ".zip": "playwright"}

type exportFlags struct {
	out         outFile
	format, run string
}

func exportCommand(c *cli) *cobra.Command {
	var f exportFlags
	cmd := &cobra.Command{
		Use:   "export CARD -o FILE",
		Short: "Write a card as a card file, HAR, a scenario, a bug report or a Playwright test",
		Long: `Write a card in one of these formats. Without --format, the file's extension chooses.

  card        .card  the card itself
  har         .har   its requests and answers
  scenario    .json  its steps, for "capture" or "edit --journey"
  markdown    .md    a bug report
  playwright  .zip   a Playwright test with its data; give --format to write a folder`,
		Example: `  reprobox export 3fa2c1 -o checkout.card
  reprobox export checkout.card -o checkout.har
  reprobox export checkout.card -o bug.md
  reprobox export checkout.card --format playwright -o tests/checkout`,
		Args: takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error { return exportCard(cmd.Context(), c, args[0], &f) },
	}
	f.out.addFlags(cmd, "write to this `file` in place of stdout; a Playwright test takes a folder or a .zip")
	cmd.Flags().StringVar(&f.format, "format", "", exportFormats+"; default: by the file's extension")
	cmd.Flags().StringVar(&f.run, "run", "", "take a bug report's observations from this `RUN`, not from the capture")
	return cmd
}

func exportCard(ctx context.Context, c *cli, ref string, f *exportFlags) error {
	extension := strings.ToLower(filepath.Ext(f.out.path))
	format := cmp.Or(f.format, formatOfExtension[extension])
	export := map[string]func(*client.Client, context.Context, string) (io.ReadCloser, error){
		"card":       (*client.Client).CardFile,
		"har":        (*client.Client).ExportHAR,
		"scenario":   (*client.Client).ExportScenario,
		"playwright": (*client.Client).ExportPlaywright,
		"markdown": func(api *client.Client, ctx context.Context, id string) (io.ReadCloser, error) {
			report, err := api.ExportReport(ctx, id, f.run, reportReference(ref))
			return io.NopCloser(strings.NewReader(report)), err
		},
	}[format]
	switch {
	case export == nil:
		return badInput("name a file that ends in .card, .har, .json or .md with -o, or give --format: %s", exportFormats)
	case f.run != "" && format != "markdown":
		return badInput("--run applies to a bug report; add --format markdown, or leave it out")
	case format == "playwright" && f.out.path == "":
		return badInput("a Playwright test is several files; name a folder or a .zip with -o")
	}
	api, id, err := c.connectTo(ctx, ref)
	if err != nil {
		return err
	}
	if format == "playwright" && extension != ".zip" {
		return exportTest(ctx, c, api, id, f.out)
	}
	if err := f.out.prepare(c); err != nil {
		return err
	}
	content, err := export(api, ctx, id)
	if err != nil {
		return err
	}
	defer content.Close()
	if f.out.path != "" {
		return f.out.write(content)
	}
	_, err = io.Copy(c.stdout, content)
	return err
}

// reportReference keeps a link, which is a secret, and this machine's folders out of a report.
func reportReference(ref string) string {
	if client.IsLink(ref) || filepath.Ext(ref) == "" {
		return ""
	}
	return filepath.Base(ref)
}

// exportTest writes a Playwright test's files into a folder, once it is known that all can be.
func exportTest(ctx context.Context, c *cli, api *client.Client, id string, dir outFile) error {
	files, warnings, err := api.PlaywrightFiles(ctx, id)
	if err != nil {
		return err
	}
	entries, err := fs.ReadDir(files, ".")
	if err != nil {
		return err
	}
	contents := map[outFile][]byte{}
	var spec string
	for _, entry := range entries {
		content, err := fs.ReadFile(files, entry.Name())
		if err != nil {
			return err
		}
		out := outFile{path: filepath.Join(c.path(dir.path), entry.Name()), force: dir.force}
		if strings.HasSuffix(out.path, ".spec.mjs") {
			spec = c.shortPath(out.path)
		}
		// The tests in one folder share their replay script.
		if old, err := os.ReadFile(out.path); err == nil && bytes.Equal(old, content) {
			continue
		}
		if err := out.prepare(c); err != nil {
			return err
		}
		contents[out] = content
	}
	for out, content := range contents {
		if err := out.write(bytes.NewReader(content)); err != nil {
			return err
		}
	}
	c.printNotes(warnings)
	c.out.Line("%s  %s  %s", term.Good("saved"), spec, term.Dim("run it with: npx playwright test "+filepath.Base(spec)))
	return nil
}
