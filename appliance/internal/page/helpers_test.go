package page_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/reprobox/reprobox/cardstore/card"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		check(t, err)
		return value
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

// step reads the members of a step's JSON object, written with single quotes.
func step(t *testing.T, members string) card.Step {
	t.Helper()
	var s card.Step
	check(t, json.Unmarshal([]byte("{"+strings.ReplaceAll(members, "'", `"`)+"}"), &s))
	return s
}

// shadow is an element with an open shadow root.
func shadow(tag, inside, light string) string {
	return "<" + tag + "><template shadowrootmode=open>" + inside + "</template>" + light + "</" + strings.Fields(tag)[0] + ">"
}
