package e2e

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

// An example is a command, and the lines under it up to the next command or the block's end.
var example = regexp.MustCompile("(?m)^\\$ reprobox (.*)\n((?:[^$`].*\n)*)")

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

func TestTheManualsExamplesPrintWhatTheyShow(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	for _, page := range []string{"../docs/README.md", "../README.md"} {
		text, err := os.ReadFile(page)
		must(t, err)
		examples := example.FindAllStringSubmatch(string(text), -1)
		if len(examples) == 0 {
			t.Errorf("%s has no example", page)
		}
		for _, shown := range examples {
			if strings.HasPrefix(shown[1], "share ") {
				u = u.using(u.serve())
			}
			cmd := u.command(strings.Fields(shown[1])...)
			printed, err := cmd.CombinedOutput()
			if failed := err != nil; failed != strings.HasPrefix(shown[2], "failed") || !shows(shown[2]).MatchString("\n"+string(printed)) {
				t.Fatalf("%s: reprobox %s ended with %v and printed\n%s\nThe page shows\n%s", page, shown[1], err, printed, shown[2])
			}
		}
	}
}
