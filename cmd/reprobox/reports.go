package main

import (
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/cmd/reprobox/internal/report"
)

// reportFlags name the files that tell of a set of runs.
type reportFlags struct{ junit, markdown, html outFile }

func (r *reportFlags) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&r.junit.path, "junit", "", "write JUnit XML to this `file`")
	cmd.Flags().StringVar(&r.markdown.path, "markdown", "", "write a Markdown summary to this `file`")
	cmd.Flags().StringVar(&r.html.path, "html", "", "write a self-contained HTML report to this `file`")
}

func (r *reportFlags) wanted() bool { return r.junit.path+r.markdown.path+r.html.path != "" }

// prepare refuses files that could not be written, before any work is done.
func (r *reportFlags) prepare(c *cli) error {
	taken := map[string]bool{}
	for _, file := range []*outFile{&r.junit, &r.markdown, &r.html} {
		file.force = true
		if err := file.prepare(c); err != nil {
			return err
		}
		if file.path != "" && taken[file.path] {
			return badInput("%s is named for two reports; give each a file of its own", file.path)
		}
		taken[file.path] = true
	}
	return nil
}

func (r *reportFlags) write(ctx context.Context, api *client.Client, entries []report.Entry) error {
	all := report.Report{Entries: entries, Picture: func(sha256 string) ([]byte, error) { return readBlob(ctx, api, sha256) }}
	write := func(file *outFile, render func(io.Writer) error) error {
		if file.path == "" {
			return nil
		}
		var content bytes.Buffer
		if err := render(&content); err != nil {
			return err
		}
		return file.write(&content)
	}
	return errors.Join(write(&r.junit, all.JUnit), write(&r.markdown, all.Markdown), write(&r.html, all.HTML))
}

func readBlob(ctx context.Context, api *client.Client, sha256 string) ([]byte, error) {
	blob, err := api.Blob(ctx, sha256)
	if err != nil {
		return nil, err
	}
	defer blob.Close()
	return io.ReadAll(blob)
}
