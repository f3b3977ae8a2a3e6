package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/reprobox/reprobox/cardstore/card"
)

// ReadScenario reads a scenario file, those that it includes, and the files that its upload steps name
// relative to it. A scenario without a name takes the file's.
func ReadScenario(path string, options ...card.ScenarioOption) (*card.Scenario, map[string][]byte, error) {
	scenario, err := ParseScenarioFile(path, options...)
	if err != nil {
		return nil, nil, err
	}
	if err := ExpandIncludes(scenario, path, nil); err != nil {
		return nil, nil, err
	}
	files, err := ReadUploads(filepath.Dir(path), scenario.Steps)
	if err != nil {
		return nil, nil, inputErrorf("%s: %w", path, err)
	}
	if scenario.Name == "" {
		scenario.Name = strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	}
	return scenario, files, nil
}

// ParseScenarioFile reads a scenario file alone. Its errors name the file.
func ParseScenarioFile(path string, options ...card.ScenarioOption) (*card.Scenario, error) {
	return parseFile(path, func(data []byte) (*card.Scenario, error) {
		return card.ParseScenario(data, append([]card.ScenarioOption{card.IncludesAllowed}, options...)...)
	})
}

func parseFile(path string, parse func([]byte) (*card.Scenario, error)) (*card.Scenario, error) {
	file, err := openInput(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, card.MaxScenarioSize+1))
	if err != nil {
		return nil, &InputError{err}
	}
	scenario, err := parse(data)
	if err != nil {
		return nil, inputErrorf("%s: %w", path, err)
	}
	return scenario, nil
}

// ReadUploads reads the files that upload steps name, relative to dir.
func ReadUploads(dir string, steps []card.Step) (map[string][]byte, error) {
	files := map[string][]byte{}
	for _, step := range steps {
		if step.Action != card.Upload || step.Value == nil {
			continue
		}
		path := filepath.FromSlash(*step.Value)
		if !filepath.IsAbs(path) {
			path = filepath.Join(dir, path)
		}
		info, err := os.Stat(path)
		if err != nil || !info.Mode().IsRegular() {
			return nil, inputErrorf("an upload step names %q, but %s is not a file; the path counts from the scenario's folder", *step.Value, path)
		}
		if files[*step.Value], err = os.ReadFile(path); err != nil {
			return nil, &InputError{err}
		}
	}
	return files, nil
}

func openInput(path string) (*os.File, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, inputErrorf("%s: no such file; check the path", path)
	case err == nil && info.IsDir():
		return nil, inputErrorf("%s is a folder; name a file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, &InputError{err}
	}
	return file, nil
}

// ExportScenario returns a card's journey and description as a scenario file.
// Secrets appear in it as the card's stand-ins.
func (c *Client) ExportScenario(ctx context.Context, id string) (io.ReadCloser, error) {
	in, err := c.InspectCard(ctx, id)
	if err != nil {
		return nil, err
	}
	env := in.Environment
	var file bytes.Buffer
	encoder := json.NewEncoder(&file)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	var server *card.MCPServer
	if in.MCP != nil {
		in.URL, server = "", &card.MCPServer{MCPApp: *in.MCP}
	}
	err = encoder.Encode(card.Scenario{
		Name: in.Name, URL: in.URL, MCP: server, Steps: in.Journey, Allow: in.Allow,
		Viewport: env.Viewport, Device: env.Device, TimeZone: env.TimeZone, Locale: env.Locale, ColorScheme: env.ColorScheme,
		Description: in.Bug.Description, Observed: in.Bug.Observed, Expected: in.Bug.Expected,
	})
	return io.NopCloser(&file), err
}
