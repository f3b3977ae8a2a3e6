package main

import (
	"testing"

	"github.com/reprobox/reprobox/cardstore/card"
)

func TestARemapFlagIsCutWhereItsExchangeBegins(t *testing.T) {
	for text, want := range map[string]card.Remap{
		"GET /a?page=2=7":            {Pattern: "GET /a?page=2", Exchange: 7},
		"/login?next=/cart=7":        {Pattern: "/login?next=/cart", Exchange: 7},
		"/a=/b":                      {Pattern: "/a", To: "/b"},
		"/a=/b?page=2":               {Pattern: "/a", To: "/b?page=2"},
		"GET /a?p=1=GET /b?p=1":      {Pattern: "GET /a?p=1", To: "GET /b?p=1"},
		"POST /a=https://api.test/*": {Pattern: "POST /a", To: "https://api.test/*"},
	} {
		if got, err := parseRemaps([]string{text}); err != nil || got[0] != want {
			t.Errorf("%q gave %+v, %v", text, got, err)
		}
	}
}
