package mcp

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/mcp/internal/brief"
)

var update = flag.Bool("update", false, "rewrite the snapshots in testdata/tools")

// withoutAppliance is a server whose appliance does not start.
func withoutAppliance(t *testing.T, sets ...string) Stdio {
	return Stdio{Sets: sets, Root: t.TempDir(), Connect: func() (*client.Client, error) { return nil, os.ErrPermission }}
}

func TestTheDefaultListHasAtMostFourteenToolsInElevenThousandBytes(t *testing.T) {
	t.Parallel()
	listed := must(connect(t, withoutAppliance(t), nil).ListTools(t.Context(), nil))(t)
	want := strings.Fields("act ask_replay close_stage compare_runs inspect_card inspect_run list_cards observe open_card read_exchange run_card save_capture screenshot start_capture")
	if names := brief.Each(listed.Tools, func(tool *sdk.Tool) string { return tool.Name }); !slices.Equal(names, want) {
		t.Errorf("the tools are %v", names)
	}
	size := len(must(json.Marshal(listed))(t))
	if t.Logf("tools/list has %d bytes", size); size > 11_000 {
		t.Error("that is more than 11,000")
	}
}

func TestToolsMatchTheirSnapshots(t *testing.T) {
	t.Parallel()
	for _, set := range sets {
		path := filepath.Join("testdata", "tools", set.name+".json")
		got := append(must(json.MarshalIndent(brief.Each(set.tools, (*tool).listing), "", "  "))(t), '\n')
		if *update {
			must(0, os.WriteFile(path, got, 0o644))(t)
		}
		if want, _ := os.ReadFile(path); string(got) != strings.ReplaceAll(string(want), "\r\n", "\n") {
			t.Errorf("the set %s differs from %s; run `go test ./mcp -run Snapshots -update`, and review the change", set.name, path)
		}
	}
}

func TestTheManualNamesEveryTool(t *testing.T) {
	t.Parallel()
	manual := reply{t: t, text: string(must(os.ReadFile("../docs/mcp.md"))(t))}
	for _, tool := range must(toolsOf([]string{everySet}))(t) {
		manual.has("`" + tool.name + "`")
	}
}

func TestPromptsAndTheSkillNameOnlyToolsThatExist(t *testing.T) {
	t.Parallel()
	a := connect(t, withoutAppliance(t), nil)
	known := brief.Each(must(toolsOf([]string{everySet}))(t), func(tool *tool) string { return tool.name })
	known = append(known, "answers_before_error", "likely_from", "still_failing", "not_reproduced", "no_criterion")
	prompts := must(a.ListPrompts(t.Context(), nil))(t).Prompts
	if len(prompts) != 3 {
		t.Fatalf("there are %d prompts", len(prompts))
	}
	for _, prompt := range prompts {
		got := must(a.GetPrompt(t.Context(), &sdk.GetPromptParams{Name: prompt.Name, Arguments: map[string]string{"app": "dist"}}))(t)
		text := reply{t: t, text: got.Messages[0].Content.(*sdk.TextContent).Text}.has("`run_card`", `The app is "dist".`).text
		reply{t: t, text: Skill()}.has("---\nname: reprobox\ndescription: ", "## "+prompt.Title, text[:strings.LastIndex(text, "\nThe app is")])
		for _, name := range regexp.MustCompile("`([a-z]+_[a-z_]+)`").FindAllStringSubmatch(text, -1) {
			if !slices.Contains(known, name[1]) {
				t.Errorf("%s names %s, which is no tool", prompt.Name, name[0])
			}
		}
	}
}
