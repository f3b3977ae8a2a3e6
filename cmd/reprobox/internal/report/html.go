package report

import (
	"cmp"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"

	"github.com/reprobox/reprobox/cardstore/evidence"
)

//go:embed report.html report.css
var assets embed.FS

type picture struct {
	Label string
	Data  template.URL
	// Problem stands in for a picture that could not be loaded.
	Problem string
}

// HTML writes one page that holds its pictures, runs no script and loads nothing.
// A picture that cannot be loaded is reported in its place.
func (r Report) HTML(w io.Writer) error {
	page, err := template.New("report.html").Funcs(template.FuncMap{
		"text":         legible,
		"duration":     duration,
		"join":         strings.Join,
		"short":        func(hash string) string { return oneLine(fmt.Sprintf("%.12s", hash), junitLine) },
		"inc":          func(i int) int { return i + 1 },
		"picture":      r.picture,
		"stepText":     Entry.stepText,
		"plainFrames":  Entry.plainFrames,
		"failedChecks": Entry.failedChecks,
		"diff":         func(earlier string, d evidence.FrameDiff) labelledDiff { return labelledDiff{d, earlier} },
	}).ParseFS(assets, "report.html", "report.css")
	if err != nil {
		return fmt.Errorf("read the report's template: %w", err)
	}
	return page.Execute(w, map[string]any{"Title": r.title(), "Tallies": r.tallies(), "Entries": r.worstFirst()})
}

type labelledDiff struct {
	evidence.FrameDiff
	// Earlier is what to call the picture that came before.
	Earlier string
}

func (r Report) picture(label, hash string) *picture {
	if r.Picture == nil || hash == "" {
		return nil
	}
	data, err := r.Picture(hash)
	if err != nil {
		return &picture{Label: label, Problem: "The picture could not be loaded: " + err.Error()}
	}
	//nolint:gosec // Base64 under a fixed image type cannot be anything else.
	return &picture{Label: label, Data: template.URL("data:image/png;base64," + base64.StdEncoding.EncodeToString(data))}
}

// plainFrames are the frames that no diff shows already.
func (e Entry) plainFrames() []evidence.Frame {
	diffs := slices.Concat(e.Baselines, cmp.Or(e.Comparison, &evidence.Comparison{}).Frames)
	return slices.DeleteFunc(slices.Clone(e.Run.Frames), func(f evidence.Frame) bool {
		return slices.ContainsFunc(diffs, func(d evidence.FrameDiff) bool {
			return d.Name == f.Name && d.After == f.SHA256 && d.Result != evidence.Same
		})
	})
}
