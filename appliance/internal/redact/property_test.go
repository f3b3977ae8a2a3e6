package redact_test

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"pgregory.net/rapid"

	answers "github.com/reprobox/reprobox/appliance/internal/answer"
	"github.com/reprobox/reprobox/appliance/internal/match"
	"github.com/reprobox/reprobox/appliance/internal/redact"
	"github.com/reprobox/reprobox/cardstore/card"
)

func quoted(text string) string {
	data, _ := json.Marshal(text)
	return string(data)
}

var percentDigits = regexp.MustCompile(`%[0-9A-F]{2}`)

var escapers = map[string]func(string) string{
	"form":      url.QueryEscape,
	"path":      url.PathEscape,
	"lower hex": func(s string) string { return percentDigits.ReplaceAllStringFunc(url.QueryEscape(s), strings.ToLower) },
	"json":      func(s string) string { return `{"v":` + quoted(s) + `}` },
	"php json":  func(s string) string { return strings.ReplaceAll(asciiOnly(quoted(s)), "/", `\/`) },
	"html":      html.EscapeString,
}

func asciiOnly(text string) string {
	var out strings.Builder
	for _, unit := range utf16.Encode([]rune(text)) {
		if unit < utf8.RuneSelf {
			out.WriteByte(byte(unit))
		} else {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
	}
	return out.String()
}

// encodings draws up to three escapers on top of each other, with base64 among them or not.
func encodings(t *rapid.T) func(string) string {
	names := rapid.SliceOfN(rapid.SampledFrom([]string{"form", "path", "lower hex", "json", "php json", "html"}), 0, 3).Draw(t, "layers")
	base64At := rapid.IntRange(-3, len(names)).Draw(t, "base64 at")
	alphabet := rapid.SampledFrom([]*base64.Encoding{base64.StdEncoding, base64.RawURLEncoding}).Draw(t, "alphabet")
	lead := rapid.SampledFrom([]string{"", ":", "a:", "sam:"}).Draw(t, "lead")
	return func(text string) string {
		for i := 0; i <= len(names); i++ {
			if i == base64At {
				text = alphabet.EncodeToString([]byte(lead + text))
			}
			if i < len(names) {
				text = escapers[names[i]](text)
			}
		}
		return text
	}
}

var passwords = rapid.StringMatching(`[a-zA-Z0-9 !-~]{0,2}[a-z]{3}[ -~]{0,4}[A-Z][0-9]{2}[a-z]{4}[éñж語😀]?[ -~]{0,2}`)

// The page types the stand-in and encodes it itself; the recording must hold exactly that.
func TestRecordingEqualsTheEncodedStandIn(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		password, encode := passwords.Draw(t, "password"), encodings(t)
		f := newFixture(t)
		f.typePassword(password)
		post := f.post("/login", "text/plain", "( "+encode(password)+" )")
		f.redact(redact.Rules{})

		standIn := *f.Journey[0].Value
		if standIn == password || len(standIn) != len(password) {
			t.Fatalf("stand-in %q for %q", standIn, password)
		}
		f.equal("body", f.sent(post), "( "+encode(standIn)+" )")
	})
}

func TestNoPlantedSecretSurvives(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		token := rapid.StringMatching(`[a-z]{4}[0-9]{2}[A-Za-z0-9+/_-]{4}[A-Za-z0-9]{14,30}`).Draw(t, "token")
		planted := encodings(t)(token)
		f := newFixture(t)
		x := &f.Exchanges
		f.get(card.KindFetch, "/me", "text/plain", "<"+planted+">")
		(*x)[0].Request.Header.Set("Authorization", "Bearer "+token)
		(*x)[0].Response.Header.Set("X-Echo", planted)
		(*x)[0].Error = planted
		(*x)[0].Messages = []card.Message{{Text: planted}, {FromClient: true, Binary: f.put("\x00\x01" + planted)}}
		cut := rapid.Int64Range(1, int64(len(planted))).Draw(t, "cut")
		(*x)[0].Response.Chunks = []card.Chunk{{Size: cut}, {Size: int64(len(planted)) + 2 - cut}}
		f.post("/upload?v="+url.QueryEscape(token), "multipart/form-data; boundary=b", "--b\r\nContent-Disposition: form-data; name=\"v\"\r\n\r\n"+planted+"\r\n--b--\r\n")
		f.get(card.KindScript, "/app.js", "text/javascript", "let v = `"+planted+"`")
		record := card.Record{Key: json.RawMessage(`1`), Value: json.RawMessage(quoted(token))}
		f.Final = &card.State{HistoryState: json.RawMessage(quoted(token)), Origins: []card.OriginState{{
			Session:   []card.Item{{Name: "v", Value: planted}},
			Databases: []card.Database{{Stores: []card.ObjectStore{{Records: []card.Record{record}}}}},
		}}}
		f.Journey = []card.Step{{Action: card.Expect, Contains: &planted}}
		f.Outcomes = []card.Outcome{{Error: planted}}
		f.Console = []card.ConsoleEntry{{Text: planted}}
		f.Files = map[string]card.Blob{"a.txt": *f.put(planted)}
		f.Bug.Observed = planted
		review := f.redact(redact.Rules{})

		all := f.contents() + fmt.Sprint(review.Review)
		for _, form := range []string{planted, strings.Trim(quoted(planted), `"`), token, token[len(token)-14:]} {
			if strings.Contains(all, form) {
				t.Fatalf("%q survives in\n%s", form, all)
			}
		}
		if r := (*x)[0].Response; r.Chunks[0].Size+r.Chunks[1].Size != r.Body.Size {
			t.Fatalf("chunks %v do not add up to %d", r.Chunks, r.Body.Size)
		}
	})
}

// A page that types the stand-in and passes on the token it is told gets each recorded answer.
func TestRedactedCardAnswersItsOwnPage(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		password := rapid.OneOf(passwords, rapid.SampledFrom([]string{"admin", "password", "1234", "hunter2", "!@#$%^&*"})).Draw(t, "password")
		session := rapid.SampledFrom([]string{token, "a+b/" + token + "==", jwt(`{"role":"admin"}`, token)}).Draw(t, "token")
		page := func(password, session string) [][3]string {
			return [][3]string{
				{"/login", formType, url.Values{"user": {"admin"}, "password": {password}}.Encode()},
				{"/confirm", jsonType, `{"payload":` + quoted(`{"pwd":`+quoted(password)+`}`) + `}`},
				{"/me?access_token=" + url.QueryEscape(session), "text/plain", b64("v1:" + session)},
			}
		}
		f := newFixture(t)
		f.typePassword(password)
		for _, r := range page(password, session) {
			f.post(r[0], r[1], r[2])
		}
		f.Exchanges[0].Response.Body = f.put(`{"access_token":` + quoted(session) + `}`)
		f.redact(redact.Rules{})

		var told map[string]string
		if err := json.Unmarshal([]byte(f.received(0)), &told); err != nil || told["access_token"] == session || *f.Journey[0].Value == password {
			t.Fatalf("the page is told %s and types %q (%v)", f.received(0), *f.Journey[0].Value, err)
		}
		source, err := answers.New(answers.Config{Card: &f.Card, Bodies: &f.blobs, Ledger: &match.Ledger{}})
		if err != nil {
			t.Fatal(err)
		}
		for i, r := range page(*f.Journey[0].Value, told["access_token"]) {
			f.equal("recorded body", f.sent(i), r[2])
			got, err := source.Answer(context.Background(), answers.Request{
				Method: "POST", URL: "https://app.test" + r[0], Header: http.Header{"Content-Type": {r[1]}}, Body: []byte(r[2]), Kind: card.KindFetch,
			})
			if err != nil || got.Exchange == nil || *got.Exchange != i {
				t.Fatalf("request %d got %+v, %v", i, got, err)
			}
		}
	})
}
