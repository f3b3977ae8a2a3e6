package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/cmd/reprobox/internal/term"
)

var (
	unsafeInName = regexp.MustCompile(`[^\pL\pN._-]+`)
	deviceName   = regexp.MustCompile(`(?i)^(con|prn|aux|nul|com\d|lpt\d)(\.|$)`)
)

// fileName makes a name from a card or a page safe as one element of a path.
func fileName(name string) string {
	const maxRunes = 60
	name = strings.TrimSuffix(term.Cut(unsafeInName.ReplaceAllString(name, "-"), maxRunes), "…")
	if name = strings.Trim(name, ".-"); name == "" || deviceName.MatchString(name) {
		return "_" + name
	}
	return name
}

// prepareOutDir makes --out absolute and creates it, before any work is done.
func prepareOutDir(c *cli, dir *string) error {
	if *dir == "" {
		return nil
	}
	*dir = c.path(*dir)
	if err := os.MkdirAll(*dir, 0o755); err != nil {
		return badInput("--out: %w; name a folder that can be written", err)
	}
	return nil
}

// saveEvidence writes a run's frames, trace, downloads and record into dir, and
// sets the frames' paths. An empty dir saves nothing.
func saveEvidence(ctx context.Context, api *client.Client, run *client.Run, dir string) error {
	if dir == "" {
		return nil
	}
	var failure error
	taken := map[string]bool{}
	save := func(sha256, name, extension string) string {
		path := filepath.Join(dir, name+extension)
		for n := 2; taken[strings.ToLower(path)]; n++ {
			path = filepath.Join(dir, fmt.Sprint(name, "-", n, extension))
		}
		taken[strings.ToLower(path)] = true
		if sha256 != "" && failure == nil {
			failure = saveBlob(ctx, api, sha256, path)
		}
		return path
	}
	for i, frame := range run.Frames {
		run.Frames[i].Path = save(frame.SHA256, fileName(frame.Name), ".png")
	}
	for i, step := range run.Steps {
		name := filepath.Join("trace", fmt.Sprintf("%03d-%s", i+1, fileName(string(step.Action))))
		save(step.Picture, name, ".png")
		save(step.Snapshot, name, ".html")
	}
	for _, download := range run.Downloads {
		name := fileName(download.Name)
		save(download.SHA256, filepath.Join("downloads", strings.TrimSuffix(name, filepath.Ext(name))), filepath.Ext(name))
	}
	if run.Baseline != nil && failure == nil {
		_, failure = saveDiffs(ctx, api, run.Baseline.Frames, filepath.Join(dir, "baseline"))
	}
	if len(run.Decisions) > 0 && failure == nil {
		failure = saveFile(filepath.Join(dir, "decisions.txt"), strings.NewReader(strings.Join(run.Decisions, "\n")+"\n"))
	}
	record, err := json.MarshalIndent(run, "", "  ")
	if err := errors.Join(failure, err); err != nil {
		return err
	}
	return saveFile(filepath.Join(dir, "run.json"), strings.NewReader(string(record)+"\n"))
}

func saveBlob(ctx context.Context, api *client.Client, sha256, path string) error {
	blob, err := api.Blob(ctx, sha256)
	if err != nil {
		return err
	}
	defer blob.Close()
	return saveFile(path, blob)
}

func saveFile(path string, content io.Reader) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}
