package config

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func project(t *testing.T, file string) (root, inner string) {
	t.Helper()
	root = t.TempDir()
	inner = filepath.Join(root, "src", "deep")
	if err := os.MkdirAll(inner, 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(root, FileName), []byte(file), 0o644); err != nil {
		t.Fatal(err)
	}
	return root, inner
}

func environment(values map[string]string) func(string) string {
	return func(name string) string { return values[name] }
}

func TestEnvironmentBeatsTheFileAndPathsCountFromTheirSource(t *testing.T) {
	root, inner := project(t, "\ufeff{\r\n// a comment\r\n\"home\": \"data\", \"workers\": 3, \"sandbox\": \"off\", \"allow_hosts\": [\"a.test\",],\r\n}")
	c, err := Load(inner, "", environment(map[string]string{"REPROBOX_WORKERS": "5", "REPROBOX_SANDBOX": "", "REPROBOX_CHROMIUM": "bin/shell"}))
	if err != nil {
		t.Fatal(err)
	}
	if c.Home != filepath.Join(root, "data") || c.Chromium != filepath.Join(inner, "bin", "shell") ||
		c.Workers != 5 || c.Sandbox != "off" || !slices.Equal(c.AllowHosts, []string{"a.test"}) {
		t.Errorf("got %+v", c)
	}
}

func TestAFileAboveTheRepositoryIsIgnored(t *testing.T) {
	root, inner := project(t, `{"workers": 3}`)
	if err := os.Mkdir(filepath.Join(root, "src", ".git"), 0o755); err != nil {
		t.Fatal(err)
	}
	if c, err := Load(inner, "", environment(nil)); err != nil || c.File != "" {
		t.Errorf("read %q, %v", c.File, err)
	}
}

func TestABadSettingNamesItsPlace(t *testing.T) {
	for _, c := range []struct{ file, variable, value, want string }{
		{file: "{\n\"alow_hosts\": []}", want: `reprobox.json:2:`},
		{file: `{"token": "x"}`, want: `token`},
		{file: `{"sandbox": "no"}`, want: `reprobox.json:1:13: sandbox: "no" is unknown`},
		{file: `{"run_timeout": "5"}`, want: `not a duration`},
		{file: `{"workers": -1}`, want: `out of range`},
		{file: `{"redact": {"patterns": ["("]}}`, want: `not a regular expression`},
		{file: `{"allow_hosts": ["a b"]}`, want: `allow_hosts`},
		{file: `{"s3": {"endpoint": "ftp://x"}}`, want: `s3.endpoint`},
		{file: `{}`, variable: "REPROBOX_LISTEN", value: "8420", want: `REPROBOX_LISTEN: "8420" is not a host and a port`},
		{file: `{}`, variable: "REPROBOX_CONFIG", value: "none.json", want: `no such config file`},
	} {
		root, _ := project(t, c.file)
		if _, err := Load(root, "", environment(map[string]string{c.variable: c.value})); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s %s: got %v, want %s", c.file, c.variable, err, c.want)
		}
	}
}
