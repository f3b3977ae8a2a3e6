package rest

import "testing"

func TestParametersStayInTheirPlaces(t *testing.T) {
	got := address("/v1/cards/{id}/findings/{number}", "a/b?c#{d}", 7) + query(map[string]any{"card": []string{"x", "y&z"}, "limit": 0, "q": "a b"})
	if want := "/v1/cards/a%2Fb%3Fc%23%7Bd%7D/findings/7?card=x&card=y%26z&limit=0&q=a+b"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
