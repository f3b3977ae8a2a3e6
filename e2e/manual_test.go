package e2e

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

var (
	// An example is a command, and the lines under it up to the next command or the block's end.
	example = regexp.MustCompile("(?m)^\\$ (.*)\n((?:(?:[^$`\n].*)?\n)*)")
	// A command exits 0 unless its comment says otherwise.
	exitComment = regexp.MustCompile(`# exits (\d)$`)
	fileToSave  = regexp.MustCompile("(?s)save it as `([^`]+)`:\n\n```json\n(.*?)```")
)

// The manual calls the reader's own app by this address.
const readersAppURL = "http://localhost:5173"

const readersApp = `<!doctype html><h1>Shop</h1><label>Email <input></label>
<button onclick="document.querySelector('h1').textContent = 'Hello, undefined'">Sign in</button>`

// shows makes a pattern of output as the manual shows it, where … is any text, or on its own any lines.
func shows(output string) *regexp.Regexp {
	pattern := "\n"
	for line := range strings.Lines(output) {
		if line == "…\n" {
			pattern += `(?:.*\n)*`
		} else {
			pattern += strings.ReplaceAll(regexp.QuoteMeta(line), "…", ".*")
		}
	}
	return regexp.MustCompile(pattern)
}

// shell runs a line as the user would type it, with both outputs in stdout.
func (u *user) shell(line string) result {
	u.t.Helper()
	cmd := u.command()
	bin := u.t.TempDir()
	must(u.t, os.Symlink(cmd.Path, filepath.Join(bin, "reprobox")))
	cmd.Env = u.with("PATH=" + bin + string(os.PathListSeparator) + os.Getenv("PATH")).env
	cmd.Path, cmd.Args = "/bin/sh", []string{"sh", "-c", "exec 2>&1; " + line}
	return finish(u.t, cmd)
}

// follow does what a page of the manual says, from top to bottom.
func (u *user) follow(page string) {
	u.t.Helper()
	for _, file := range fileToSave.FindAllStringSubmatch(page, -1) {
		app := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, readersApp) }))
		u.t.Cleanup(app.Close)
		u.write(file[1], []byte(strings.ReplaceAll(file[2], readersAppURL, app.URL)))
	}
	serveAt := strings.Index(page, "Start `reprobox serve` in another terminal")
	for _, at := range example.FindAllStringSubmatchIndex(page, -1) {
		if serveAt >= 0 && serveAt < at[0] {
			u, serveAt = u.using(u.serve()), -1
		}
		line, shown, code := page[at[2]:at[3]], page[at[4]:at[5]], 0
		if comment := exitComment.FindStringSubmatch(line); comment != nil {
			code, _ = strconv.Atoi(comment[1])
		}
		if r := u.shell(line); r.code != code || !shows(shown).MatchString("\n"+r.stdout) {
			u.t.Fatalf("%s\nended with %v\nThe page shows exit %d and\n%s", line, r, code, shown)
		}
	}
}

func TestTheManualsExamplesPrintWhatTheyShow(t *testing.T) {
	t.Parallel()
	const index = "../docs/README.md"
	demo := newUser(t)
	demo.run(0, "demo", "--out", ".")
	pages, err := filepath.Glob("../docs/*.md")
	must(t, err)
	for _, path := range append(pages, "../README.md") {
		page, err := os.ReadFile(path)
		must(t, err)
		if !example.Match(page) {
			if path == index || path == "../README.md" {
				t.Errorf("%s has no example", path)
			}
			continue
		}
		t.Run(strings.TrimPrefix(path, "../"), func(t *testing.T) {
			t.Parallel()
			u := newUser(t)
			if path != index { // It starts in an empty folder, and makes these files itself.
				must(t, os.CopyFS(u.dir, os.DirFS(demo.dir)))
			}
			u.follow(string(page))
		})
	}
}
