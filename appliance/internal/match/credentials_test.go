package match

import (
	"encoding/base64"
	"net/http"
	"testing"

	"github.com/reprobox/reprobox/cardstore/card"
)

const (
	token   = "Kq3vNw8Zr1LpXc7T"
	renewed = "Bd9hMs2Yf6GjUa4E"
)

// signedIn is a capture whose first answer gives the page its tokens.
func signedIn(t *testing.T) *capture {
	c := newCapture(t)
	c.card.URL = site
	x := c.add("POST /login")
	x.Response.Body = c.put(`{"access_token":"` + token + `","refresh_token":"Rr5tWe1Qy8UiOp3A"}`)
	x.Response.Header.Set("Set-Cookie", "sid=s1a2b3c4d5; HttpOnly")
	c.card.Redactions = []card.Redaction{
		{Kind: "oauth", Name: "access_token", StandIn: token}, {Kind: "oauth", Name: "access_token", StandIn: renewed},
		{Kind: "oauth", Name: "refresh_token", StandIn: "Rr5tWe1Qy8UiOp3A"},
	}
	return c
}

func TestARequestNeedsTheCredentialsOfItsRecording(t *testing.T) {
	const never = ": a value that the capture never sent"
	basic := func(text string) string {
		return "Authorization: Basic " + base64.StdEncoding.EncodeToString([]byte(text))
	}
	for _, tc := range []struct{ recorded, sent, reason string }{
		{"Authorization: Bearer " + token, "Authorization: Bearer " + token, ""},
		{"Authorization: Bearer " + token, "Authorization: bearer " + token, ""},
		{"Authorization: Bearer " + token, "Authorization: Bearer " + renewed, ""},
		{"Authorization: Bearer " + token, "X-Other: 1", "header authorization: absent, but the capture sent it"},
		{"Authorization: Bearer " + token, "Authorization: Bearer undefined", "header authorization: Bearer undefined, but the capture sent a credential"},
		{"Authorization: Bearer " + token, "Authorization: Bearer [object Object]", "header authorization: Bearer [object Object], but the capture sent a credential"},
		{"Authorization: Bearer " + token, "Authorization: " + token, "header authorization" + never},
		{"Authorization: Bearer " + token, "Authorization: Bearer Rr5tWe1Qy8UiOp3A", "header authorization" + never},
		{"Authorization: Bearer " + token, "Authorization: Bearer Aa1aAa1Aa1AaAa1A", "header authorization" + never},
		{"Authorization: Bearer undefined", "X-Other: 1", ""},
		{"Authorization: AWS4-HMAC-SHA256 Credential=a, Signature=1", "Authorization: AWS4-HMAC-SHA256 Credential=a, Signature=2", ""},
		{"Authorization: Bearer computedByThePage1", "Authorization: Bearer computedByThePage2", ""},
		{basic("sam:" + token), basic("sam:undefined"), "header authorization" + never},
		{"X-Tenant-Proof: " + token, "X-Other: 1", "header x-tenant-proof: absent, but the capture sent it"},
		{"X-Csrf-Token: " + token, "X-Csrf-Token: null", "header x-csrf-token: null, but the capture sent a credential"},
		{"X-Csrf-Token: " + token, "X-Csrf-Token: stale", "header x-csrf-token" + never},
		{"Cookie: theme=dark; sid=s1a2b3c4d5", "Cookie: sid=s1a2b3c4d5", ""},
		{"Cookie: theme=dark; sid=s1a2b3c4d5", "Cookie: theme=dark", "cookie sid: absent, but the capture sent it"},
		{"Cookie: sid=s1a2b3c4d5", "Cookie: sid=guessed", "cookie sid" + never},
		{"Cookie: sid=s1a2b3c4d5; lb=" + token, "Cookie: sid=s1a2b3c4d5", ""},
		{"Cookie: lb=" + token, "X-Other: 1", "cookie lb: absent, but the capture sent it"},
		{"Cookie: sidebar=open; author=kim", "X-Other: 1", ""},
	} {
		t.Run(tc.sent, func(t *testing.T) {
			c := signedIn(t)
			c.add("GET /me", tc.recorded)
			if r := c.replay(); tc.reason == "" {
				r.gets(1, "GET /me", tc.sent)
			} else {
				equal(t, r.misses(tc.reason, "GET /me", tc.sent).Nearest, 1)
			}
		})
	}
}

func TestATokenInAQueryOrABodyCountsToo(t *testing.T) {
	c := signedIn(t).addAll("GET /feed?access_token="+token, `POST /save {"csrf":"`+token+`"}`)
	r := c.replay()
	r.misses("query access_token: undefined, but the capture sent a credential", "GET /feed?access_token=undefined")
	r.misses("body csrf: a value that the capture never sent", `POST /save {"csrf":"stale"}`)
	r.gets(1, "GET /feed?access_token="+token)
}

func TestASignedOutPageGetsWhatASignedOutCaptureGot(t *testing.T) {
	c := newCapture(t)
	c.add("GET /me").Response.Status = http.StatusUnauthorized
	c.add("POST /login").Response.Header.Set("Set-Cookie", "sid=s1a2b3c4d5")
	c.add("GET /me", "Cookie: sid=s1a2b3c4d5")
	r := c.replay()
	r.gets(0, "GET /me", "Cookie: sid=visitor123")
	r.gets(1, "POST /login")
	r.gets(0, "GET /me")
	r.gets(2, "GET /me", "Cookie: sid=s1a2b3c4d5")
}

func TestARefusalIsNoAnswerToTheRequestThatMendsIt(t *testing.T) {
	c := signedIn(t)
	c.add("GET /me", "Authorization: Bearer undefined").Response.Status = http.StatusUnauthorized
	r := c.replay()
	r.gets(1, "GET /me", "Authorization: Bearer undefined")
	r.misses("header authorization: sent, but the capture made this request only without it, and was refused", "GET /me", "Authorization: Bearer "+token)
	r.misses("cookie sid: sent, but the capture made this request only without it, and was refused", "GET /me", "Cookie: sid=s1a2b3c4d5")
}

func TestAnExpiredTokenStaysExpired(t *testing.T) {
	c := signedIn(t)
	c.add("GET /a", "Authorization: Bearer "+token).Response.Status = http.StatusUnauthorized
	c.add("GET /b", "Authorization: Bearer "+renewed)
	c.replay().misses("header authorization: a value that the server had refused by then", "GET /b", "Authorization: Bearer "+token)
}

func TestABuildHoldsTheRealKey(t *testing.T) {
	c := newCapture(t)
	c.card.Redactions = []card.Redaction{{StandIn: token}}
	script := c.add("GET /app.js")
	script.Kind, script.Response.Body = card.KindScript, c.put(`const key = "`+token+`"`)
	c.add("GET /me", "X-Api-Key: "+token)
	r := c.replay()
	r.gets(1, "GET /me", "X-Api-Key: Aa1aAa1Aa1AaAa1A")
	r.misses("", "GET /me", "X-Api-Key: your-key-here")
}

func TestATokenThatTheRunWasToldIsAccepted(t *testing.T) {
	c := signedIn(t)
	c.add("GET /me", "Authorization: Bearer "+token)
	c.add("POST /save", "X-Xsrf-Token: "+token)
	r := c.replay()
	r.misses("", "GET /me", "Authorization: Bearer fromTheRoute")
	r.Tell([]byte(`{"access_token":"fromTheRoute"}`))
	r.gets(1, "GET /me", "Authorization: Bearer fromTheRoute")
	r.gets(2, "POST /save", "X-Xsrf-Token: next=", "Cookie: XSRF-TOKEN=next%3D")
}

func TestAnImportNeedsOnlyTheCookiesThatItsReplayHas(t *testing.T) {
	c := signedIn(t)
	c.card.Source = card.SourceImport
	c.add("GET /me", "Cookie: sid=s1a2b3c4d5; old_session=1")
	c.add("GET https://chat.test/me", "Cookie: sid=s1a2b3c4d5")
	r := c.replay()
	r.gets(1, "GET /me", "Cookie: sid=s1a2b3c4d5")
	r.misses("cookie sid: absent, but the capture sent it", "GET /me")
	r.gets(2, "GET https://chat.test/me")
}

func TestARequestMayRaceTheReadThatSetsItsCookie(t *testing.T) {
	c := newCapture(t)
	c.add("GET /health").Response.Header.Set("Set-Cookie", "xsrf=s1a2b3c4d5")
	c.add("GET /config", "Cookie: xsrf=s1a2b3c4d5")
	r := c.replay()
	r.misses("cookie xsrf: absent, but the capture sent it", "GET /config")
	health := r.begin(request("GET /health"))
	r.gets(1, "GET /config")
	health.Delivered()
	r.misses("cookie xsrf: absent, but the capture sent it", "GET /config")
}
