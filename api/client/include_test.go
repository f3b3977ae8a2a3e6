package client

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestAScenarioBeginsWithTheStepsThatItIncludes(t *testing.T) {
	dir := t.TempDir()
	const start = `{"url": "https://shop.test/", "steps": [{"action": "reload"}], "include": `
	for name, text := range map[string]string{
		"order.json":          start + `["shared/sign-in.json"]}`,
		"shared/sign-in.json": `{"include": ["open.json"], "timeout_ms": 900, "steps": [{"action": "upload", "selector": "input", "value": "key.txt"}]}`,
		"shared/open.json":    `{"steps": [{"action": "goto", "value": "/login"}]}`,
		"shared/key.txt":      "key",
		"circle.json":         start + `["circle.json"]}`,
		"lost.json":           start + `["none.json"]}`,
		"typo.json":           start + `["shared/typo.json"]}`,
		"shared/typo.json":    "{\n\"steps\": [{\"action\": \"clik\"}]}",
	} {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	scenario, files, err := ReadScenario(filepath.Join(dir, "order.json"))
	if err != nil {
		t.Fatal(err)
	}
	steps := scenario.Steps
	got := []string{*steps[0].Value, string(files[*steps[1].Value]), string(steps[2].Action)}
	if !slices.Equal(got, []string{"https://shop.test/login", "key", "reload"}) || steps[1].TimeoutMS != 900 || scenario.Validate() != nil {
		t.Errorf("got %q in %+v", got, scenario)
	}
	for name, want := range map[string]string{"circle.json": "in a circle", "lost.json": "none.json: no such file", "typo.json": filepath.Join("shared", "typo.json") + ": 2:"} {
		if _, _, err := ReadScenario(filepath.Join(dir, name)); !IsBadInput(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", name, err, want)
		}
	}
	unread, err := ParseScenarioFile(filepath.Join(dir, "order.json"))
	if err != nil || unread.Validate() == nil {
		t.Errorf("a scenario whose includes were not read is valid (%v)", err)
	}
}
