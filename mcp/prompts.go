package mcp

import (
	"context"
	"embed"
	"fmt"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

//go:embed workflows
var workflowFiles embed.FS

// workflow is a prompt, and a section of the skill. Its steps are in workflows/NAME.md.
type workflow struct {
	name, title, goal string
	arguments         []*sdk.PromptArgument
}

var (
	cardOfPrompt = &sdk.PromptArgument{Name: "card", Description: "A card's id, file or share link"}
	appOfPrompt  = &sdk.PromptArgument{Name: "app", Description: "A dev server's URL or a build's folder"}
	baseOfPrompt = &sdk.PromptArgument{Name: "base", Description: "The branch or commit that the changes count from"}

	workflows = []workflow{
		{"fix_and_verify", "Fix and verify", "Find the cause of a card's bug, fix it, and prove the fix.", []*sdk.PromptArgument{cardOfPrompt, appOfPrompt}},
		{"check_changes", "Check changes", "Run the cards that a change touches, and report regressions.", []*sdk.PromptArgument{appOfPrompt, baseOfPrompt}},
		{"harden", "Harden", "Find the answers that break a page, and fix what is real.", []*sdk.PromptArgument{cardOfPrompt, appOfPrompt}},
	}
)

func (w workflow) text() string {
	steps, _ := workflowFiles.ReadFile("workflows/" + w.name + ".md") // A test reads each.
	return w.goal + "\n\n" + string(steps)
}

func (s *server) addPrompts() {
	for _, w := range workflows {
		prompt := &sdk.Prompt{Name: w.name, Title: w.title, Description: w.goal, Arguments: w.arguments}
		s.sdk.AddPrompt(prompt, func(_ context.Context, req *sdk.GetPromptRequest) (*sdk.GetPromptResult, error) {
			text := w.text()
			for _, argument := range w.arguments {
				if value := req.Params.Arguments[argument.Name]; value != "" {
					text += fmt.Sprintf("\nThe %s is %q.", argument.Name, value)
				}
			}
			if req.Params.Arguments["app"] == "" && len(s.Origins) > 0 {
				text += "\nThe project's app runs at " + strings.Join(s.Origins, ", ") + "."
			}
			return &sdk.GetPromptResult{Description: w.goal, Messages: []*sdk.PromptMessage{{Role: "user", Content: &sdk.TextContent{Text: text}}}}, nil
		})
	}
}

// Skill returns the workflows as a SKILL.md file.
func Skill() string {
	text := `---
name: reprobox
description: Reproduce, fix and verify web app bugs with the reprobox MCP tools. Use when given a .card file, a card id or a reprobox share link, when asked to reproduce a bug in a web page or prove its fix, to check front-end changes for regressions, or to harden a page against unusual API answers.
---

# reprobox

` + strings.ReplaceAll(purpose, "\n", "\n\n") + "\n"
	for _, w := range workflows {
		text += "\n## " + w.title + "\n\n" + w.text()
	}
	return text
}
