package main

import (
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const repository = "../.."

var (
	codeBlock    = regexp.MustCompile("(?ms)^```.*?^```")
	markdownLink = regexp.MustCompile(`\]\(([^)#]*)#?([^)]*)\)`)
	heading      = regexp.MustCompile(`(?m)^#+ (.*)`)
	notInAnchor  = regexp.MustCompile(`[^a-z0-9 _-]`)
	// A command starts a line, a code span or a pipe, and ends at a comment, a quote or what the shell takes next.
	commandLine = regexp.MustCompile("(?m)(?:^|`|\\| )reprobox ([a-z][^`#'|>\n]*)")
	longFlag    = regexp.MustCompile(`--([a-z][a-z-]*)`)
)

// manual maps the README, the changelog and each page of docs to its text.
func manual(t *testing.T) map[string]string {
	t.Helper()
	files, err := filepath.Glob(repository + "/docs/*.md")
	if err != nil || len(files) == 0 {
		t.Fatalf("no pages: %v", err)
	}
	pages := map[string]string{}
	for _, file := range append(files, repository+"/README.md", repository+"/CHANGELOG.md") {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		pages[filepath.ToSlash(file)] = strings.ReplaceAll(string(text), "\r\n", "\n")
	}
	return pages
}

func anchors(page string) (all []string) {
	for _, title := range heading.FindAllStringSubmatch(codeBlock.ReplaceAllString(page, ""), -1) {
		all = append(all, strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(title[1]), ""), " ", "-"))
	}
	return all
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	pages := manual(t)
	for name, text := range pages {
		for _, link := range markdownLink.FindAllStringSubmatch(codeBlock.ReplaceAllString(text, ""), -1) {
			target, anchor := name, link[2]
			if strings.HasPrefix(link[1], "https://") {
				continue
			} else if link[1] != "" {
				target = path.Join(path.Dir(name), link[1])
			}
			if _, err := os.Stat(target); err != nil || anchor != "" && !slices.Contains(anchors(pages[target]), anchor) {
				t.Errorf("%s: %s leads nowhere", name, link[0][1:])
			}
		}
	}
}

func TestTheIndexLeadsToEveryPage(t *testing.T) {
	pages := manual(t)
	for name := range pages {
		if page := path.Base(name); page != "README.md" && page != "CHANGELOG.md" && !strings.Contains(pages[repository+"/docs/README.md"], "]("+page+")") {
			t.Errorf("the index does not link %s", page)
		}
	}
}

func TestTheManualsCommandsAndFlagsExist(t *testing.T) {
	root := newCLI(nil, io.Discard, io.Discard).root()
	pages := manual(t)
	for name, text := range pages {
		examples := codeBlock.FindAllString(text, -1)
		examples = append(examples, regexp.MustCompile("`reprobox [^`]*`").FindAllString(text, -1)...)
		for _, line := range commandLine.FindAllStringSubmatch(strings.Join(examples, "\n"), -1) {
			own, _, _ := strings.Cut(line[1], " -- ")
			cmd, _, err := root.Find(strings.Fields(own))
			if err != nil {
				t.Errorf("%s: reprobox %s: %v", name, own, err)
				continue
			}
			cmd.InitDefaultHelpFlag()
			for _, flag := range longFlag.FindAllStringSubmatch(own, -1) {
				if cmd.Flag(flag[1]) == nil {
					t.Errorf("%s: %s has no flag %s", name, cmd.CommandPath(), flag[0])
				}
			}
		}
	}
	for _, cmd := range root.Commands() {
		if !regexp.MustCompile("`" + cmd.Name() + "[ `]").MatchString(pages[repository+"/docs/configuration.md"]) {
			t.Errorf("configuration.md does not list %s", cmd.Name())
		}
	}
}
