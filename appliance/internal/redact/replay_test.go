package redact_test

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/sha512"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	jwts "github.com/golang-jwt/jwt/v5"

	"github.com/reprobox/reprobox/appliance/internal/contentcoding"
	"github.com/reprobox/reprobox/appliance/internal/redact"
	"github.com/reprobox/reprobox/cardstore/card"
)

// These tests hold what a page checks for itself, so that it accepts the redacted card.

func TestHashesOfChangedCodeStayTrue(t *testing.T) {
	hash := func(code string) string { sum := sha512.Sum384([]byte(code)); return "sha384-" + b64(string(sum[:])) }
	code := func(key string) string { return `apiKey="` + key + `"` }
	inline := func(key string) string { return "\nwindow.csrfToken = '" + key + "';" }
	page := func(key string) string {
		return `<meta http-equiv=content-security-policy content="script-src '` + hash(inline(key)) + `'">` +
			`<script src=/a.js integrity="` + hash(code(key)) + `"></script><script>` + strings.ReplaceAll(inline(key), "\n", "\r\n") + `</script>`
	}
	policy := func(key string) string { return "script-src '" + hash(inline(key)) + "' '" + hash(code(key)) + "'" }
	f := newFixture(t)
	f.get(card.KindDocument, "/", "text/html", page(token))
	f.Exchanges[0].Response.Header.Set("Content-Security-Policy", policy(token))
	script(code(token))(f)
	f.redact(redact.Rules{})
	standIn := f.Redactions[0].StandIn
	f.equal("page", f.received(0), page(standIn))
	f.equal("code", f.received(1), code(standIn))
	f.equal("policy", f.Exchanges[0].Response.Header.Get("Content-Security-Policy"), policy(standIn))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var b64url = base64.RawURLEncoding

func TestAVerifiedJWTIsSignedWithAStandInKey(t *testing.T) {
	curved, big := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)), must(rsa.GenerateKey(rand.Reader, 2048))
	edPublic, edPrivate, _ := ed25519.GenerateKey(rand.Reader)
	point := must(curved.PublicKey.Bytes())
	member := func(text, name string) []byte {
		return must(b64url.DecodeString(regexp.MustCompile(`\b` + name + `"?:"([\w-]+)"`).FindStringSubmatch(text)[1]))
	}
	for name, c := range map[string]struct {
		method  jwts.SigningMethod
		private crypto.PrivateKey
		kind    card.Kind
		written string
		read    func(written string) crypto.PublicKey
	}{
		"a curve in a key set": {jwts.SigningMethodES256, curved, card.KindFetch,
			fmt.Sprintf(`{"keys":[{"kty":"EC","crv":"P-256","x":%q,"y":%q}]}`, b64url.EncodeToString(point[1:33]), b64url.EncodeToString(point[33:])),
			func(text string) crypto.PublicKey {
				return must(ecdsa.ParseUncompressedPublicKey(elliptic.P256(), slices.Concat([]byte{4}, member(text, "x"), member(text, "y"))))
			}},
		"Ed25519 in code": {jwts.SigningMethodEdDSA, edPrivate, card.KindScript,
			fmt.Sprintf(`const key={crv:"Ed25519",kty:"OKP",x:%q};`, b64url.EncodeToString(edPublic)),
			func(text string) crypto.PublicKey { return ed25519.PublicKey(member(text, "x")) }},
		"RSA in PEM": {jwts.SigningMethodRS256, big, card.KindFetch,
			`{"pem":` + quoted(string(pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: must(x509.MarshalPKIXPublicKey(&big.PublicKey))}))) + `}`,
			func(text string) crypto.PublicKey {
				var answer struct{ PEM string }
				_ = json.Unmarshal([]byte(text), &answer)
				return must(jwts.ParseRSAPublicKeyFromPEM([]byte(answer.PEM)))
			}},
		"a shared key": {jwts.SigningMethodHS256, []byte(token), card.KindScript, `env={jwtSecret:"` + token + `"}`,
			func(text string) crypto.PublicKey { return []byte(text[len(text)-26 : len(text)-2]) }},
	} {
		t.Run(name, func(t *testing.T) {
			atHash := func(token string) string { sum := sha256.Sum256([]byte(token)); return b64url.EncodeToString(sum[:16]) }
			access := must(jwts.NewWithClaims(c.method, jwts.MapClaims{"sub": "sam"}).SignedString(c.private))
			id := must(jwts.NewWithClaims(c.method, jwts.MapClaims{"name": "Sam", "at_hash": atHash(access)}).SignedString(c.private))
			f := newFixture(t)
			f.get(card.KindFetch, "/token", jsonType, fmt.Sprintf(`{"a_id_token":%q,"access_token":%q}`, id, access))
			f.get(c.kind, "/key", "", c.written)
			f.redact(redact.Rules{})

			var told map[string]string
			_ = json.Unmarshal([]byte(f.received(0)), &told)
			key := func(*jwts.Token) (any, error) { return c.read(f.received(1)), nil }
			claims := jwts.MapClaims{}
			_, idErr := jwts.ParseWithClaims(told["a_id_token"], claims, key)
			if _, err := jwts.Parse(told["access_token"], key); err != nil || idErr != nil || claims["at_hash"] != atHash(told["access_token"]) {
				t.Errorf("the page refuses its tokens: %v, %v, %v", err, idErr, claims)
			}
			if _, err := jwts.Parse(told["access_token"], func(*jwts.Token) (any, error) { return c.read(c.written), nil }); err == nil {
				t.Error("the real server would accept the stand-in")
			}
		})
	}
}

func TestACompressedRequestLosesItsSecret(t *testing.T) {
	for _, coding := range []string{"gzip", "deflate", "br", "zstd"} {
		f := newFixture(t)
		f.post("/", jsonType, string(contentcoding.Pack([]byte(`{"csrf_token":"`+token+`"}`), coding)))
		f.Exchanges[0].Request.Header.Set("Content-Encoding", coding)
		f.redact(redact.Rules{})
		plain, _ := contentcoding.Unpack([]byte(f.sent(0)), coding)
		f.equal(coding, string(plain), `{"csrf_token":"`+f.Redactions[0].StandIn+`"}`)
	}
}

func TestACardNumberStaysValidInEveryGrouping(t *testing.T) {
	spaced := func(n string) string { return n[:4] + " " + n[4:8] + " " + n[8:12] + " " + n[12:] }
	f := newFixture(t)
	f.Journey = []card.Step{{Action: card.Fill, Element: card.Element{Selector: "#a"}, Value: new(spaced(cardNumber))}}
	f.post("/pay", jsonType, `{"n":`+cardNumber+`}`)
	f.redact(redact.Rules{})
	standIn := strings.ReplaceAll(*f.Journey[0].Value, " ", "")
	f.equal("request", f.sent(0), `{"n":`+standIn+`}`)
	sum := 0
	for i, digit := range standIn {
		sum += [2][10]int{{0, 2, 4, 6, 8, 1, 3, 5, 7, 9}, {0, 1, 2, 3, 4, 5, 6, 7, 8, 9}}[i%2][digit-'0']
	}
	if standIn == cardNumber || sum%10 != 0 || standIn[:4]+standIn[12:] != cardNumber[:4]+cardNumber[12:] {
		t.Errorf("got %s", standIn)
	}
}

func TestTheReviewWarnsOfAnAuthenticatorsQRCode(t *testing.T) {
	f := newFixture(t)
	answer("text/html", `<img src=/qr.png><p>Or enter the secret: FAKE2KEY3QZX4WVB5NMR6TPL7HJD2CGS</p>`)(f)
	if notes := fmt.Sprint(f.redact(redact.Rules{}).Notes); !strings.Contains(notes, "QR code") {
		t.Errorf("the notes are %s", notes)
	}
}

func TestAPieceBecomesThatPieceOfTheStandIn(t *testing.T) {
	line := func(secret string) string { return "sent " + secret[:17] + "… and …" + secret[10:] }
	f := newFixture(t)
	header("Authorization", "Bearer "+token)(f)
	alike := token[:16] + "Other123"
	f.Console = []card.ConsoleEntry{{Text: line(token)}, {Text: alike}}
	f.redact(redact.Rules{})
	f.equal("console", f.Console[0].Text+f.Console[1].Text, line(f.Redactions[0].StandIn)+alike)
}

func TestSecretsThatThePageMadeAreNamed(t *testing.T) {
	bearer := header("Authorization", "Bearer "+token)
	for name, c := range map[string]struct {
		plant func(*fixture)
		drawn bool
	}{
		"minted":              {func(f *fixture) { bearer(f); f.Exchanges[0].Minted = []string{token} }, true},
		"in a way of its own": {bearer, true},
		"only stored":         {stored("deviceToken", token), true},
		"echoed": {func(f *fixture) {
			bearer(f)
			f.Exchanges[0].Response.At.MS, f.Exchanges[0].Response.Body = 5, f.put(token)
		}, true},
		"from a server": {func(f *fixture) { answer("text/plain", token)(f); bearer(f); f.Exchanges[1].Start.MS = 5 }, false},
		"from storage": {func(f *fixture) {
			stored("t", token)(f)
			f.Initial, f.Final = f.Final, nil
			bearer(f)
		}, false},
		"a signature": {header("X-Signature", token), false},
	} {
		f := newFixture(t)
		c.plant(f)
		redacted := f.redact(redact.Rules{})
		if slices.Contains(redacted.Drawn, token) != c.drawn || strings.Contains(f.contents(), token) {
			t.Errorf("%s: drawn %v in %s", name, redacted.Drawn, f.contents())
		}
	}
}

func TestATrackerGivesOneStandInFromFirstToLast(t *testing.T) {
	f := newFixture(t)
	f.get(card.KindFetch, "/me", jsonType, `{"access_token":"`+token+`"}`)
	tracker := must(redact.NewTracker(redact.Rules{}))
	if err := tracker.Search(&f.Card, &f.blobs); err != nil {
		t.Fatal(err)
	}
	const shownOnly = "Zk29Xq81Vb73Nm65Lp04"
	seen := must(redact.Hide(tracker, []string{token, token[:15] + "…", "Your new API key", shownOnly}))
	if text := fmt.Sprint(seen); strings.Contains(text, token[:12]) || strings.Contains(text, shownOnly) {
		t.Fatalf("the agent sees %s", text)
	}

	step := card.Step{Action: card.Expect, Text: &seen[0]}
	tracker.Reveal(&step)
	f.equal("the check", *step.Text, token)

	f.Journey = []card.Step{step}
	f.Exchanges[0].Request.Header = http.Header{"X-Debug": {shownOnly}}
	f.redact(redact.Rules{}, tracker.Secrets()...)
	f.equal("the card", *f.Journey[0].Text+f.Exchanges[0].Request.Header.Get("X-Debug"), seen[0]+seen[3])
}
