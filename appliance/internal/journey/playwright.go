package journey

import (
	"bytes"
	"cmp"
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"strings"
	"time"

	"github.com/reprobox/reprobox/appliance/internal/importer"
	"github.com/reprobox/reprobox/cardstore/card"
)

//go:embed replay.mjs
var replayScript []byte

// Create opens one file of an export, by a name without folders. The method of
// a zip.Writer fits. Each file is written in full before the next is asked for.
type Create func(name string) (io.Writer, error)

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// FileName is the stem of the files that a card is exported to.
func FileName(c *card.Card) string {
	const longest = 60
	stem := notInName.ReplaceAllString(strings.ToLower(c.Name), "-")
	return cmp.Or(strings.Trim(stem[:min(len(stem), longest)], "-"), "card")
}

// Playwright exports a card as NAME.spec.mjs with its HAR, storage state,
// uploads and the script that answers from the HAR. It lists what the test
// cannot reproduce.
func Playwright(c *card.Card, blobs card.Blobs, create Create) ([]string, error) {
	if c.URL == "" {
		return nil, &card.Error{Code: card.CodeInvalid, Cause: "the card has no page to open, so it makes no test", Fix: "export it as a HAR"}
	}
	s := &spec{card: c, name: FileName(c), uploads: map[string]string{}}
	if err := s.write(); err != nil {
		return nil, err
	}
	type file struct {
		name  string
		write func(io.Writer) error
	}
	files := []file{
		{s.name + ".spec.mjs", func(w io.Writer) error { _, err := io.WriteString(w, s.String()); return err }},
		{"reprobox-replay.mjs", func(w io.Writer) error { _, err := w.Write(replayScript); return err }},
		{s.name + ".har", func(w io.Writer) error { return importer.ExportHAR(w, c, blobs) }},
		{s.name + ".storage.json", func(w io.Writer) error {
			leftOut, err := importer.ExportStorage(w, c.Initial)
			s.warnings = append(s.warnings, leftOut...)
			return err
		}},
	}
	for _, value := range s.uploadOrder {
		files = append(files, file{s.uploads[value], func(w io.Writer) error {
			data, err := card.ReadBlob(blobs, new(c.Files[value]))
			if err == nil {
				_, err = w.Write(data)
			}
			return err
		}})
	}
	for _, f := range files {
		w, err := create(f.name)
		if err == nil {
			err = f.write(w)
		}
		if err != nil {
			return nil, fmt.Errorf("writing %s: %w", f.name, err)
		}
	}
	return s.warnings, nil
}

type spec struct {
	strings.Builder
	card *card.Card
	name string
	// uploads holds the exported file of each upload step's value.
	uploads     map[string]string
	uploadOrder []string
	warnings    []string
}

// js is a value as a JavaScript literal. Captured text enters the test in no other way.
func js(value any) string {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // strings, numbers and booleans always encode
	return strings.TrimSpace(b.String())
}

const specOpening = `// Exported by reprobox. It needs @playwright/test 1.51 or later, and no backend.
//
//   npx playwright test %[1]s.spec.mjs
//
// REPROBOX_APP=http://localhost:5173 or REPROBOX_APP=./dist runs it on changed code.
// REPROBOX_CHROMIUM=/path/to/chromium picks the browser.
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, test } from "@playwright/test";
import { replay } from "./reprobox-replay.mjs";

const file = (name) => fileURLToPath(new URL(name, import.meta.url));
const json = (name) => JSON.parse(readFileSync(file(name), "utf8"));

test.use({
  storageState: file("%[1]s.storage.json"),
  serviceWorkers: "block",
  actionTimeout: %[2]d,
  launchOptions: { executablePath: process.env.REPROBOX_CHROMIUM },
`

const specTest = `});

test(%s, async ({ context, page }) => {
  test.setTimeout(%d);
  const card = await replay(context, {
    harPath: file("%[3]s.har"),
    har: json("%[3]s.har"),
    storage: json("%[3]s.storage.json"),
    origin: %s,
    app: process.env.REPROBOX_APP,
  });
  await context.clock.install({ time: %s });
  await page.goto(%s);

`

func (s *spec) write() error {
	c, e := s.card, s.card.Environment.OrDefault()
	fmt.Fprintf(s, specOpening, s.name, card.DefaultTimeoutMS)
	fmt.Fprintf(s, "  viewport: { width: %d, height: %d },\n  locale: %s,\n  timezoneId: %s,\n  colorScheme: %s,\n",
		e.Viewport.Width, e.Viewport.Height, js(e.Locale), js(e.TimeZone), js(e.ColorScheme))
	if e.UserAgent != "" {
		fmt.Fprintf(s, "  userAgent: %s,\n", js(e.UserAgent))
	}
	if d := e.Device; d != (card.Device{}) {
		fmt.Fprintf(s, "  deviceScaleFactor: %v,\n  hasTouch: %t,\n  isMobile: %t,\n", cmp.Or(d.Scale, 1), d.Touch, d.Mobile)
	}
	timeout := 30_000
	for _, step := range c.Journey {
		timeout += step.MS + cmp.Or(step.TimeoutMS, card.DefaultTimeoutMS)
	}
	fmt.Fprintf(s, specTest, js(oneLine(cmp.Or(c.Name, s.name))), timeout, s.name,
		js(cmp.Or(c.Origin, c.URL)), js(c.StartTime.UTC().Format(time.RFC3339Nano)), js(c.URL))
	for i, step := range c.Journey {
		if err := step.Validate(); err != nil {
			return fmt.Errorf("step %d: %w", i+1, err)
		}
		page := "page"
		if step.Tab > 0 {
			page = fmt.Sprintf("(await card.tab(%d))", step.Tab)
		}
		if d := step.Dialog; d != nil {
			answer := "dismiss()"
			if d.Accept {
				answer = "accept(" + js(d.Text) + ")"
			}
			fmt.Fprintf(s, "  %s.once(\"dialog\", (dialog) => dialog.%s);\n", page, answer)
		}
		fmt.Fprintf(s, "  %s;\n", s.statement(i+1, step, page))
	}
	s.WriteString("});\n")
	if !c.HasPositiveCheck() {
		s.warnings = append(s.warnings, "the card has no positive check, so the test would pass on an empty page")
	}
	return nil
}
