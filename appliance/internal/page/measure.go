package page

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	"github.com/reprobox/reprobox/cardstore/evidence"
)

// listedElements is how many elements a measurement names; it counts them all.
const listedElements = 20

var pageMeasurements = []evidence.Measurement{
	{
		Name:       "horizontal_overflow",
		Definition: "On a page wider than its viewport, the outermost elements whose box or text reaches past the edge. Fixed elements and those inside a clipping or scrolling box do not count.",
		Threshold:  "1 px or more",
	},
	{
		Name:       "broken_images",
		Definition: "Shown <img> elements that have a source, have finished loading and have no pixels.",
	},
	{
		Name:       "missing_alt",
		Definition: `Images and image buttons with no alt attribute and no other accessible name. Those marked as decoration (alt="", role=none, aria-hidden) do not count.`,
	},
	{
		Name:       "small_targets",
		Definition: "Enabled links, buttons and form controls whose box, and whose label's box, is too narrow or too low. Links within a line of text do not count; spacing is not considered.",
		Threshold:  "under 24 x 24 px",
	},
	{
		Name:       "clipped_text",
		Definition: "Elements whose text is partly shown and partly cut off by a box with hidden overflow, with or without an ellipsis.",
		Threshold:  "over 1 px sideways, or a quarter of a line vertically",
	},
	{
		Name:       "text_contrast",
		Definition: "Elements whose text has a low WCAG 2 contrast ratio against the background colours of its ancestors. Disabled controls, and text over a picture, a gradient or an unrelated element, are not measured.",
		Threshold:  "under 4.5:1; under 3:1 from 24 px, or from 18.66 px in bold",
	},
}

// Measure counts facts about the document's layout and legibility. Every
// measurement is returned, also with a count of 0.
func Measure(ctx context.Context, frame Frame) ([]evidence.Measurement, error) {
	found, err := call[map[string]evidence.Measurement](ctx, frame, "measure", listedElements)
	if err != nil {
		return nil, err
	}
	measurements := slices.Clone(pageMeasurements)
	for i, m := range measurements {
		measurements[i].Count, measurements[i].Elements = found[m.Name].Count, found[m.Name].Elements
	}
	return measurements, nil
}

// MeasureRun counts a run's console errors, page errors and failed requests,
// to be appended to the result of [Measure].
func MeasureRun(run evidence.Run) []evidence.Measurement {
	logged := evidence.Measurement{Name: "console_errors", Definition: "Console messages of level error, apart from uncaught errors."}
	uncaught := evidence.Measurement{Name: "page_errors", Definition: "Uncaught errors and unhandled promise rejections."}
	failed := evidence.Measurement{
		Name:       "failed_requests",
		Definition: "Requests that missed, were blocked, broke off or were answered with an error status.",
		Threshold:  "status 400 or above",
	}
	for _, entry := range run.Console {
		detail := entry.Text
		if entry.Source != "" {
			detail += " (" + entry.Source + ")"
		}
		if entry.Uncaught {
			count(&uncaught, entry.Step, detail)
		} else if entry.Level == "error" {
			count(&logged, entry.Step, detail)
		}
	}
	for _, request := range run.Requests {
		if cause := failure(request); cause != "" {
			count(&failed, request.Step, request.Method+" "+request.URL+": "+cause)
		}
	}
	return []evidence.Measurement{logged, uncaught, failed}
}

func count(m *evidence.Measurement, step int, detail string) {
	m.Count++
	if len(m.Elements) < listedElements {
		m.Elements = append(m.Elements, evidence.Measured{Detail: fmt.Sprintf("step %d: %s", step, detail)})
	}
}

func failure(request evidence.Request) string {
	switch {
	case request.From == evidence.FromMiss || request.From == evidence.FromBlocked:
		return string(request.From)
	case request.Status >= http.StatusBadRequest:
		return fmt.Sprintf("status %d", request.Status)
	case request.Failed:
		return "broke off"
	}
	return ""
}
