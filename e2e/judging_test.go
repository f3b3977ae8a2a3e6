package e2e

import (
	"encoding/xml"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// judging is one card, and its runs on the captured code and on a build with another heading.
type judging struct {
	*user
	card           string
	plain, renamed evidence.Run
}

func TestJudgingRuns(t *testing.T) {
	u := newUser(t)
	j := judging{card: u.captureNotes().card}
	u = u.using(u.serve())
	j.plain = u.replay(0, j.card, "--measure")[0]
	j.renamed = u.replay(0, j.card, "--app", u.buildNotes("renamed", "<h1>Notes", "<h1>Jots"))[0]
	for _, part := range []struct {
		name string
		test func(judging)
	}{
		{"compare", judging.compare}, {"findings", judging.findings}, {"stored baseline", judging.storedBaseline},
		{"baseline folder", judging.baselineFolder}, {"suite", judging.suite}, {"bisect", judging.bisect},
	} {
		t.Run(part.name, func(t *testing.T) {
			j.user = u.with()
			j.t = t
			part.test(j)
		})
	}
}

func (j judging) compare() {
	t := j.t
	c := decode[evidence.Comparison](t, j.run(1, "compare", j.plain.ID, j.renamed.ID[:8], "--json", "--out", "diffs", "--html", "diff.html").stdout)
	if len(c.Frames) != 1 || c.Frames[0].Changed == 0 || c.Frames[0].Box.Y > 60 || len(c.Outline) == 0 || len(c.Requests) != 0 {
		t.Fatalf("only the heading changed, but: %+v", c)
	}
	contains(t, j.contentOf("diffs/b-end-b.diff.png"), "PNG")
	if pictures := strings.Count(j.contentOf("diff.html"), "data:image/png"); pictures != 3 {
		t.Errorf("the report holds %d pictures, want before, after and diff", pictures)
	}
	masked := decode[evidence.Comparison](t, j.run(1, "compare", j.plain.ID, j.renamed.ID, "--json", "--mask", "0,0,320,70").stdout)
	if masked.Frames[0].Result != evidence.Same {
		t.Errorf("the mask covers the heading, but: %+v", masked.Frames[0])
	}
	j.run(0, "compare", j.plain.ID, j.plain.ID)

	twice := j.replay(1, j.card, "--app", j.buildNotes("twice", "const note =", "save(id); const note ="))[0]
	contains(t, j.run(1, "compare", j.plain.ID, twice.ID).stdout, "step 2, POST", "1 call", "then 2 calls")
	restored := j.replay(0, j.card, "--state")[0]
	contains(t, j.run(2, "compare", j.plain.ID, restored.ID).stdout, "not_comparable", "saved state")

	contains(t, j.run(3, "compare", j.plain.ID, "nosuchrun").stderr, "no run has the id")
	contains(t, j.run(3, "compare", j.plain.ID, j.plain.ID, "--threshold", "NaN").stderr, "out of range")
	contains(t, j.run(3, "compare", j.plain.ID, j.plain.ID, "--mask", "typo:0,0,1,1").stderr, `"typo", which was not taken`)
}

func (j judging) findings() {
	t := j.t
	i := slices.IndexFunc(j.plain.Measurements, func(m evidence.Measurement) bool { return m.Name == "small_targets" })
	if len(j.plain.Measurements) != 9 || j.plain.Measurements[i].Count != 1 {
		t.Fatalf("want nine measurements and one small target: %+v", j.plain.Measurements)
	}
	button := "measurement=small_targets:" + j.plain.Measurements[i].Elements[0].Selector
	j.run(0, "finding", "add", j.plain.ID, "Too low\x1b[2J", "--cite", button, "--cite", "frame="+notesFrame+":0,0,320,320", "--cite", "request=/api/notes")
	contains(t, j.run(3, "finding", "add", j.plain.ID, "Made up", "--cite", "step=1", "--cite", "console=TypeError").stderr, "evidence 2")
	contains(t, j.run(3, "finding", "add", j.plain.ID, "Bare").stderr, "cites 0")
	contains(t, j.run(3, "finding", "add", j.renamed.ID, "Other run", "--cite", button).stderr, "not measured")

	list := decode[model.FindingList](t, j.run(0, "finding", "list", j.plain.ID, "--json").stdout).Findings
	if len(list) != 1 || len(list[0].Evidence) != 3 {
		t.Fatalf("want the one finding that had its evidence: %+v", list)
	}
	if text := j.run(0, "finding", "list", j.plain.ID).stdout; strings.Contains(text, "\x1b") || !strings.Contains(text, "Too low") {
		t.Errorf("the title is not shown as text: %q", text)
	}
	j.run(0, "finding", "remove", j.plain.ID, list[0].ID)
	j.run(3, "finding", "remove", j.plain.ID, list[0].ID)
}

func (j judging) storedBaseline() {
	t := j.t
	j.run(0, "baseline", "promote", j.plain.ID)
	defer j.run(0, "baseline", "remove", j.card)
	contains(t, j.run(0, "baseline", "list").stdout, "notes", j.plain.ID, "exact")

	j.run(0, "edit", j.card, "--name", "revised", "-o", "revised.card")
	run := j.replay(1, "revised.card", "--app", "renamed", "--out", "failed")[0]
	if run.Status != evidence.Failed || run.Baseline.Result != evidence.Different {
		t.Fatalf("the revision must fail against its lineage's baseline: %s %+v", run.Status, run.Baseline)
	}
	contains(t, j.contentOf("failed/baseline/b-end-b.diff.png"), "PNG")
	if v := decode[model.Verification](t, j.run(2, "verify", j.card, "--app", "renamed", "--json").stdout); v.Verdict != model.NotReproduced || v.After.Baseline != nil {
		t.Errorf("a baseline took part in the verdict %s", v.Verdict)
	}
	overlaid := j.replay(0, j.card, "--overlay", `{"pattern": "POST /api/notes", "merge": {"id": 1}}`)[0]
	if overlaid.Baseline.Result != evidence.NotComparable {
		t.Errorf("a run with an overlay was compared: %+v", overlaid.Baseline)
	}
	contains(t, j.run(3, "baseline", "promote", overlaid.ID).stderr, "overlays")
}

func (j judging) baselineFolder() {
	t := j.t
	j.write("baselines/.keep", nil)
	if run := j.replay(1, j.card, "--baselines", "baselines")[0]; run.Status != evidence.Failed || !strings.Contains(run.Reason, "baseline promote "+run.ID) {
		t.Errorf("a frame without a baseline gave %s: %s", run.Status, run.Reason)
	}
	j.run(0, "baseline", "promote", j.plain.ID, "--baselines", "baselines", "--mask", "0,0,320,70")
	files, err := filepath.Glob(filepath.Join(j.dir, "baselines/*/*"))
	must(t, err)
	if len(files) != 2 {
		t.Fatalf("want a picture and an index: %q", files)
	}
	indexFile := filepath.Join("baselines", filepath.Base(filepath.Dir(files[0])), "baseline.json")
	index := j.contentOf(indexFile)
	if run := j.replay(0, j.card, "--app", "renamed", "--baselines", "baselines")[0]; run.Baseline.Result != evidence.Same {
		t.Errorf("the mask covers the heading, but: %+v", run.Baseline)
	}
	j.run(0, "baseline", "promote", j.card, "--baselines", "baselines")
	if again := j.contentOf(indexFile); again != index {
		t.Errorf("promoting another run changed the index from\n%s\nto\n%s", index, again)
	}

	j.write(indexFile, []byte(strings.NewReplacer(j.plain.Renderer.Fingerprint, "other", j.plain.Renderer.Chromium, "1.0").Replace(index)))
	contains(t, j.run(1, "run", j.card, "--baselines", "baselines", "--junit", "other.xml").stdout, "not_comparable", "Chromium 1.0")
	contains(t, j.contentOf("other.xml"), "<failure", "another renderer")
	j.run(125, "run", j.card, "--baselines", "baselines", "--bisect")

	must(t, os.WriteFile(files[0], []byte("version https://git-lfs"), 0o644))
	contains(t, j.run(3, "run", j.card, "--baselines", "baselines").stderr, "not a PNG")
	j.write(indexFile, []byte(`{"format": 2}`))
	contains(t, j.run(3, "baseline", "list", "--baselines", "baselines").stderr, "format 2")
	contains(t, j.run(3, "run", j.card, "--baselines", "missing").stderr, "cannot be read")
}

func (j judging) suite() {
	t := j.t
	j.write("cards/a.card", []byte("not a card"))
	j.write("cards/sub/b.card", []byte(j.contentOf("notes.card")))
	j.write("cards/README.md", nil)
	j.buildNotes("hostile", "} notes`", "} <script>]]>`")
	r := j.run(3, "run", "cards", "--app", "hostile", "--junit", "out/junit.xml", "--markdown", "out/summary.md", "--html", "out/report.html")
	contains(t, r.stderr, "a.card", "0 of 2 cards passed")
	var junit struct {
		Failures int `xml:"failures,attr"`
		Errors   int `xml:"errors,attr"`
	}
	must(t, xml.Unmarshal([]byte(j.contentOf("out/junit.xml")), &junit))
	if junit.Failures != 1 || junit.Errors != 1 {
		t.Errorf("want a failed check, and an error for the bad file:\n%s", j.contentOf("out/junit.xml"))
	}
	contains(t, j.contentOf("out/summary.md"), "a.card", "notes")
	contains(t, j.contentOf("out/report.html"), "&lt;script&gt;", "data:image/png")

	j.run(3, "run", "cards", "--shard", "1/2")
	j.run(0, "run", "cards", "--shard", "2/2")
	contains(t, j.run(0, "run", "cards", "--shard", "3/3", "--junit", "empty.xml").stderr, "the other shards take the 2 cards")
	contains(t, j.run(3, "run", "cards", "--shard", "0/2").stderr, "from 1 to n")
	contains(t, j.run(3, "run", "hostile").stderr, "no .card file")
	j.run(125, "run", "--no-such-flag", "--bisect")
}

func (j judging) bisect() {
	t := j.t
	git := func(args ...string) string {
		cmd := exec.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
		cmd.Dir, cmd.Env = filepath.Join(j.dir, "repo"), append(slices.Clone(j.env), "GIT_CONFIG_GLOBAL="+os.DevNull, "LC_ALL=C")
		r := finish(t, cmd)
		if r.code != 0 {
			t.Fatalf("git %v: %v", args, r)
		}
		return r.stdout
	}
	j.buildNotes("repo/dist")
	git("init")
	// The middle commit has no build, so it is tried first and must be skipped.
	for n, word := range []string{"notes", "notes", "", "notes", "jots"} {
		j.buildNotes("repo/dist", "} notes`", fmt.Sprintf("} %s` /* %d */", word, n))
		if word == "" {
			must(t, os.Remove(filepath.Join(j.dir, "repo/dist/index.html")))
		}
		git("add", "-A")
		git("commit", "-m", fmt.Sprint("commit ", n))
	}
	program, err := binary()
	must(t, err)
	git("bisect", "start", "HEAD", "HEAD~4")
	git("bisect", "run", program, "run", j.card, "--app", "dist", "--bisect")
	log := git("bisect", "log")
	contains(t, log, "# skip: ")
	if lines := strings.Split(strings.TrimSpace(log), "\n"); !strings.HasPrefix(lines[len(lines)-1], "# first") || !strings.HasSuffix(lines[len(lines)-1], "commit 4") {
		t.Errorf("bisect did not end at commit 4:\n%s", log)
	}
}
