package tablog

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

const beganMS = 1_800_000_000_000

// heard is a line of a log, some ms after it began. Its params may use the stamps {wall} and {mono}.
func heard(ms float64, method, params string) string {
	params = strings.NewReplacer("{wall}", fmt.Sprintf("%f", (beganMS+ms)/1000), "{mono}", fmt.Sprint(1+ms/1000)).Replace(params)
	return fmt.Sprintf(`{"at": %f, "method": %q, "params": %s}`, beganMS+ms, method, params)
}

func asked(ms float64, id, kind, address, more string) string {
	return heard(ms, "Network.requestWillBeSent", fmt.Sprintf(
		`{"requestId": %q, "loaderId": "l", "type": %q, "wallTime": {wall}, "timestamp": {mono}, "request": {"method": "GET", "url": %q}%s}`, id, kind, address, more))
}

func answered(ms float64, id string) []string {
	return []string{
		heard(ms, "Network.responseReceived", fmt.Sprintf(`{"requestId": %q, "timestamp": {mono}, "response": {"status": 200}}`, id)),
		heard(ms, "Network.loadingFinished", fmt.Sprintf(`{"requestId": %q, "timestamp": {mono}}`, id)),
	}
}

func did(ms float64, what string) string {
	payload, _ := json.Marshal(fmt.Sprintf(`{"at": %f, %s}`, beganMS+ms, what))
	return heard(ms, "Runtime.bindingCalled", fmt.Sprintf(`{"name": %q, "payload": %s}`, StepsBinding, payload))
}

var opened = slices.Concat([]string{asked(0, "page", "Document", "https://shop.test/", "")}, answered(10, "page"),
	[]string{heard(11, "Network.getResponseBody", `{"requestId": "page", "body": "<p>Shop"}`)})

func read(t *testing.T, head string, lines ...string) (*Recording, error) {
	t.Helper()
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	fmt.Fprintln(w, strings.Join(append([]string{head}, lines...), "\n"))
	blobs, err := card.NewTempBlobs()
	if err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = blobs.Close() })
	return Read(&packed, blobs)
}

func recorded(t *testing.T, head string, lines ...string) *Recording {
	t.Helper()
	r, err := read(t, head, slices.Concat(opened, lines)...)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestARedirectIsAnsweredBeforeItIsFollowed(t *testing.T) {
	c := recorded(t, `{"format": 1}`,
		asked(20, "in", "Fetch", "https://shop.test/signin", ""),
		asked(30, "in", "Fetch", "https://shop.test/back?code=1", `, "redirectResponse": {"status": 302, "headers": {"location": "/back?code=1"}}`),
	).Card
	redirect, next := c.Exchanges[1], c.Exchanges[2]
	if redirect.Response.Header.Get("Location") != "/back?code=1" || redirect.Response.At.MS >= next.Start.MS {
		t.Errorf("the redirect is %+v, and the next request began at %v", redirect.Response, next.Start)
	}
}

func TestABodyThatChromeKeptBackIsMissing(t *testing.T) {
	c := recorded(t, `{"format": 1}`, append([]string{asked(20, "cart", "Fetch", "https://shop.test/cart?secret=1", "")}, answered(30, "cart")...)...).Card
	if c.Exchanges[0].Response.BodyMissing || !c.Exchanges[1].Response.BodyMissing ||
		len(c.Limitations) != 1 || !strings.HasSuffix(c.Limitations[0].Detail, "https://shop.test/cart") {
		t.Errorf("the exchanges are %+v, and the limitations %+v", c.Exchanges, c.Limitations)
	}
}

func TestMarksBecomeChecksOfWhatShouldBe(t *testing.T) {
	const total = `"marked": {"selector": "#total", "text": "NaN"}`
	r := recorded(t, `{"format": 1, "marks": [{"should": "says", "text": " 12  EUR "}, {"should": "absent"}]}`,
		did(100, `"id": "a", "step": {"action": "click", "selector": "#taken-back"}`), did(110, `"id": "a"`),
		did(200, total), did(300, total), did(400, total))
	var got []string
	for _, check := range r.Run.Checks {
		got = append(got, fmt.Sprint(check.Step, " ", check.Expected, " ", check.Status == evidence.Pass))
	}
	if want := []string{"1 12 EUR false", "2 absent false", "3 NaN true"}; !slices.Equal(got, want) || r.Run.Status != evidence.Failed {
		t.Errorf("the run is %s with the checks %q, want %q", r.Run.Status, got, want)
	}
}

func TestALogThatCannotBeUsedSaysWhy(t *testing.T) {
	for cause, lines := range map[string][]string{
		"not of format 1":   {`{"format": 2}`},
		"line 2":            {`{"format": 1}`, `{"at": `},
		"no load of a page": {`{"format": 1}`, asked(0, "cart", "Fetch", "https://shop.test/cart", "")},
	} {
		if _, err := read(t, lines[0], lines[1:]...); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("the error is %v, want one with %q", err, cause)
		}
	}
}
