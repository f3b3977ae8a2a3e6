package mcp

import (
	"context"
	"fmt"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/reprobox/reprobox/mcp/internal/fault"
)

type set struct {
	name  string
	tools []*tool
}

// sets starts with the one that is always offered.
var sets = []set{
	{"default", []*tool{
		listCards, inspectCard, startCapture, saveCapture, openCard, observe, act, screenshot, closeStage, runCard, inspectRun, compareRuns,
		askReplay, readExchange,
	}},
	{"verify", []*tool{runWith, runLive, updateCard, remapCard, listExchanges, cardHistory, readConsole, authStatus}},
	{"qa", []*tool{
		measure, diffFrames, listBaselines, addFinding, listFindings, removeFinding, startAnnotating, listAnnotations, readAnnotation, resolveAnnotation,
	}},
	{"transfer", []*tool{previewCard, importCard, importHAR, exportCard, shareCard, listShares, revokeShare}},
	{"tasks", []*tool{beginTask, endTask}},
	{"experiments", []*tool{hardenCard, shrinkCard, inspectExperiment, saveVariant, checkChanges}},
	{"journeys", []*tool{drawJourney, editJourney, validateJourney, exportTest, exportReport}},
}

const everySet = "all"

// SetNames lists what can be asked for besides the default tools.
func SetNames() (names []string) {
	for _, s := range sets[1:] {
		names = append(names, s.name)
	}
	return append(names, everySet)
}

// CheckSets returns an error unless every name is a set's.
func CheckSets(names []string) error {
	_, err := toolsOf(names)
	return err
}

// toolsOf returns the default tools and those of the named sets. A name may list several, with commas.
func toolsOf(names []string) (tools []*tool, err error) {
	names = strings.FieldsFunc(strings.Join(names, ","), func(r rune) bool { return r == ',' || r == ' ' })
	for _, name := range names {
		if name != sets[0].name && !slices.Contains(SetNames(), name) {
			return nil, fmt.Errorf("there is no tool set %.40q; choose from %s", name, strings.Join(SetNames(), ", "))
		}
	}
	for i, s := range sets {
		if i == 0 || slices.Contains(names, s.name) || slices.Contains(names, everySet) {
			tools = append(tools, s.tools...)
		}
	}
	return tools, nil
}

func (s *server) missingSets() (names []string) {
	for _, set := range sets {
		if !slices.Contains(s.tools, set.tools[0]) {
			names = append(names, set.name)
		}
	}
	return names
}

func (s *server) howToAdd(set string) string {
	if s.remote {
		return "/mcp?tools=" + set
	}
	return "`reprobox mcp --tools " + set + "`"
}

// namingMissingSets tells an agent that knows a tool from a prompt or a skill why it is not there.
func (s *server) namingMissingSets(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, req sdk.Request) (sdk.Result, error) {
		called, isCall := req.(*sdk.CallToolRequest)
		if !isCall || called.Params == nil {
			return next(ctx, method, req)
		}
		for _, set := range sets {
			for _, t := range set.tools {
				if t.name == called.Params.Name && !slices.Contains(s.tools, t) {
					return failure(fault.New(fault.ToolNotLoaded, "%s is in the set %s, which %s adds", t.name, set.name, s.howToAdd(set.name))), nil
				}
			}
		}
		return next(ctx, method, req)
	}
}
