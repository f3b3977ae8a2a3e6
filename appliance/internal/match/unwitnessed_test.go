package match

import "testing"

func TestSameForm(t *testing.T) {
	const uuid = "3b241101-e2bb-4255-8caf-4136c566a962"
	for _, c := range []struct {
		old, content string
		want         bool
	}{
		{uuid, "9f0c7a52-11de-4c3e-b7a1-0d2e6f8a4b13", true},
		{uuid, "9f0c7a5211de4c3eb7a10d2e6f8a4b13aaaa", false},
		{uuid, "42", false},
		{"0.8444218515250481", "0.25891675029296", true},
		{"0.8444218515250481", "8444218515250481", false},
		{"V1StGXR8_Z5jdHi6B-myT", "Uakgb_J5m9g-0JDM-cJqL", true},
		{"k3j9x2", "all", false},
	} {
		if got := sameForm(c.old, c.content); got != c.want {
			t.Errorf("%s for %s: got %v", c.content, c.old, got)
		}
	}
}
