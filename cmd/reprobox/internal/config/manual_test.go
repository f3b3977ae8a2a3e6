package config

import (
	"os"
	"strings"
	"testing"
)

func TestTheManualNamesEverySetting(t *testing.T) {
	page, err := os.ReadFile("../../../../docs/configuration.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range new(Config).settings() {
		for _, name := range []string{s.field, s.variable} {
			if name != "" && !strings.Contains(string(page), "`"+name+"`") {
				t.Errorf("configuration.md does not name %s", name)
			}
		}
	}
}
