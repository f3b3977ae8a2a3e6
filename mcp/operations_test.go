package mcp

import (
	"os"
	"regexp"
	"slices"
	"testing"
)

// withoutTool says why an operation of the REST API is not offered to agents.
var withoutTool = map[string][]string{
	"It is for the appliance's operator; a tool that meets a broken appliance says so.": {
		"getHealth", "getReadiness", "getSpec", "diagnose", "getMetrics", "collectGarbage", "checkStore",
	},
	"It makes or tells a secret that would give the agent more authority.": {
		"createToken", "listTokens", "revokeToken", "createSignIn", "issuePass", "getPass",
	},
	"A secret must not pass through a model, and only its owner removes it.": {"setCredential", "deleteCredential", "deleteProfile"},
	"An agent must not change its own limits.":                               {"changeAgentSettings"},
	"Only a person accepts pixels, or an agent could pass any check.":        {"promoteBaseline", "removeBaseline"},
	"An agent must not destroy evidence or a person's note.":                 {"deleteCard", "deleteRun", "deleteAnnotation"},
	"Annotations are people's words; an agent has add_finding.":              {"createAnnotation"},
	"start_capture plays a scenario on a stage, under the agent settings.":   {"capture"},
	"They are the Chrome extension's, for a person's own browser.":           {"getRecorder", "createRecording", "saveRecording", "discardRecording"},
	"It serves a browser on the caller's machine, for `reprobox exec`.":      {"openProxy", "connectProxy", "getProxyTraffic"},
}

func TestEveryOperationHasAToolOrAReason(t *testing.T) {
	t.Parallel()
	var specified, offered, excused []string
	for _, found := range regexp.MustCompile(`operationId: *(\w+)`).FindAllSubmatch(must(os.ReadFile("../api/openapi.yaml"))(t), -1) {
		specified = append(specified, string(found[1]))
	}
	for _, tool := range must(toolsOf([]string{everySet}))(t) {
		offered = append(offered, tool.operations...)
	}
	for _, operations := range withoutTool {
		excused = append(excused, operations...)
	}
	for _, operation := range specified {
		switch hasTool, hasReason := slices.Contains(offered, operation), slices.Contains(excused, operation); {
		case hasTool && hasReason:
			t.Errorf("%s has a tool; take it out of withoutTool", operation)
		case !hasTool && !hasReason:
			t.Errorf("%s has no tool; list it in the operations of one that calls it, or give the reason in withoutTool", operation)
		}
	}
	for _, operation := range slices.Concat(offered, excused) {
		if !slices.Contains(specified, operation) {
			t.Errorf("openapi.yaml has no operation %s", operation)
		}
	}
}
