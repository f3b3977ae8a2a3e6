package redact_test

import (
	"encoding/base64"
	"encoding/hex"
	"flag"
	"fmt"
	"html"
	"math/rand/v2"
	"net/url"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/reprobox/reprobox/appliance/internal/contentcoding"
	"github.com/reprobox/reprobox/appliance/internal/redact"
)

var (
	plantedCards = flag.Int("cards", 200, "how many cards TestPlantedSecrets makes")
	plantedSeed  = flag.Uint64("seed", 1, "the seed of TestPlantedSecrets")
)

const (
	lower  = "abcdefghijklmnopqrstuvwxyz"
	upper  = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	digits = "0123456789"
	base62 = lower + upper + digits
)

type dice struct{ *rand.Rand }

func oneOf[T any](d dice, all ...T) T { return all[d.IntN(len(all))] }

func (d dice) word(list string) string { return oneOf(d, strings.Fields(list)...) }

func (d dice) text(alphabet string, least, most int) string {
	text := make([]byte, least+d.IntN(most-least+1))
	for i := range text {
		text[i] = alphabet[d.IntN(len(alphabet))]
	}
	return string(text)
}

func (d dice) groups(alphabet string, count, size int, gap string) string {
	groups := make([]string, count)
	for i := range groups {
		groups[i] = d.text(alphabet, size, size)
	}
	return strings.Join(groups, gap)
}

func (d dice) hex(n int) string { return d.text(digits+"abcdef", n, n) }

func (d dice) uuid() string {
	return d.hex(8) + "-" + d.hex(4) + "-4" + d.hex(3) + "-a" + d.hex(3) + "-" + d.hex(12)
}

func (d dice) token() string {
	return oneOf(d, d.text(base62, 20, 64), d.hex(32), d.hex(40), d.uuid(), d.text(base62+"-_", 24, 48),
		d.text(base62+"+/", 39, 39)+"=", d.text(lower+digits, 24, 32), d.word("tok_ acme_live_ v2.")+d.text(base62, 24, 32))
}

func (d dice) password() string {
	return oneOf(d, d.word("$ # !")+d.text(base62, 8, 14)+"4", d.text(base62, 6, 9)+"2 "+d.text(base62, 6, 9), d.text(lower, 6, 6)+"7",
		d.word("Winter Falcon Harbour")+d.text(digits, 3, 4)+"!", d.text(base62, 4, 4)+d.text("*@^~", 1, 2)+d.text(base62, 6, 12)+"9")
}

func (d dice) cardNumber() string {
	number := d.word("4 51 55") + d.text(digits, 15, 15)
	sum := 0
	for i, digit := range number[:15] {
		sum += [2][10]int{{0, 2, 4, 6, 8, 1, 3, 5, 7, 9}, {0, 1, 2, 3, 4, 5, 6, 7, 8, 9}}[i%2][digit-'0']
	}
	return number[:15] + fmt.Sprint((10-sum%10)%10)
}

// spell writes the words of a name in one of the usual ways.
func (d dice) spell(name string) string {
	parts := strings.Split(name, "_")
	switch d.IntN(4) {
	case 0:
		return strings.ToUpper(name)
	case 1:
		return strings.Join(parts, "-")
	case 2:
		for i := 1; i < len(parts); i++ {
			parts[i] = strings.ToUpper(parts[i][:1]) + parts[i][1:]
		}
		return strings.Join(parts, "")
	}
	return name
}

type pair struct{ name, value string }

func (d dice) secret() pair {
	owner := d.word("db_ smtp_ ldap_ page_ sync_ billing_ admin_ next_")
	p := oneOf(d,
		pair{owner + d.word("password passphrase pwd"), d.password()},
		pair{oneOf(d, "", owner) + d.word("api_key access_token refresh_token client_secret secret auth_token private_key signing_key"), d.token()},
		pair{d.word("token auth session license_key credential stripe_key secret_key_base"), d.token()},
		pair{d.word("totp_secret otp_key mfa_secret"), d.groups(upper+"234567", 8, 4, oneOf(d, "", "-"))},
		pair{d.word("totp_secret setup_key"), d.groups(upper+"234567", 8, 4, " ")},
		pair{d.word("recovery_code backup_code"), d.groups(lower+digits, 2, 5, "-") + "3"},
	)
	return pair{d.spell(p.name), p.value}
}

// ordinary draws a value that a list of names, or a measure of randomness, would take for a secret.
func (d dice) ordinary() pair {
	p := oneOf(d,
		pair{d.word("auth auth_method authentication"), d.word("oauth2_pkce saml2-redirect mutual-tls-v13 webauthn_passkey client_credentials")},
		pair{d.word("session session_name"), fmt.Sprint(2019+d.IntN(9), "-", d.word("Spring Autumn Michaelmas Q3"))},
		pair{"license_key", d.word("Apache-2.0 BSD-3-Clause GPL-3.0-or-later CC-BY-SA-4.0")},
		pair{d.word("ab_bucket variant"), "checkout-v" + d.text(digits, 1, 1) + "-variant-b-2024"},
		pair{d.word("next_page_token sync_token cursor continuation_token idempotency_key cache_key public_key site_key"), d.text(base62, 24, 40)},
		pair{d.word("id user_id token_id request_id etag commit sha"), oneOf(d, d.uuid(), d.hex(40), d.text(base62, 16, 24))},
		pair{d.word("password new_password confirm_password"), oneOf(d, "Enter your password", "Passwort", "Mot de passe", "must be at least 8 characters", "********")},
		pair{d.word("token_type design_token token_count"), d.word("Bearer color-primary-500 128000")},
		pair{d.word("order_number tracking_number"), d.cardNumber()},
		pair{d.word("token_endpoint password_reset_url"), "https://id.example.test/oauth2/v1/token"},
		pair{d.word("token_expires_at password_changed_at"), "2026-03-1" + d.text(digits, 1, 1) + "T08:00:00Z"},
	)
	return pair{d.spell(p.name), p.value}
}

func each(pairs []pair, gap string, write func(pair) string) string {
	var parts []string
	for _, p := range pairs {
		parts = append(parts, write(p))
	}
	return strings.Join(parts, gap)
}

func asJSON(pairs []pair) string {
	return "{" + each(pairs, ",", func(p pair) string { return quoted(p.name) + ":" + quoted(p.value) }) + "}"
}

func asEnv(pairs []pair) string {
	return each(pairs, "\n", func(p pair) string { return strings.ReplaceAll(p.name, "-", "_") + "=" + p.value }) + "\n"
}

func asUTF16(text string) string {
	data := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(text)) {
		data = append(data, byte(unit), byte(unit>>8))
	}
	return string(data)
}

// places put named values in a card.
var places = []struct {
	name  string
	plant func([]pair) func(*fixture)
}{
	{"JSON", func(p []pair) func(*fixture) { return answer(jsonType, `{"data":[`+asJSON(p)+`]}`) }},
	{"JSON in JSON", func(p []pair) func(*fixture) { return answer(jsonType, `{"payload":`+quoted(asJSON(p))+`}`) }},
	{"base64 JSON in storage", func(p []pair) func(*fixture) { return stored("state", b64(asJSON(p))) }},
	{"gzip", func(p []pair) func(*fixture) {
		return answer("application/gzip", string(contentcoding.Pack([]byte(asJSON(p)), "gzip")))
	}},
	{"names beside values", func(p []pair) func(*fixture) {
		return answer(jsonType, "["+each(p, ",", func(p pair) string { return asJSON([]pair{{"name", p.name}, {"value", p.value}}) })+"]")
	}},
	{"event stream", func(p []pair) func(*fixture) { return answer("text/event-stream", "data: "+asJSON(p)+"\n\n") }},
	{"inline script", func(p []pair) func(*fixture) {
		return answer("text/html", "<script>window.s = "+asJSON(p)+";</script>")
	}},
	{"attribute", func(p []pair) func(*fixture) {
		return answer("text/html", `<div data-props="`+html.EscapeString(asJSON(p))+`"></div>`)
	}},
	{"hidden inputs", func(p []pair) func(*fixture) {
		return answer("text/html", each(p, "", func(p pair) string {
			return `<input type=hidden name="` + p.name + `" value="` + html.EscapeString(p.value) + `">`
		}))
	}},
	{"XML", func(p []pair) func(*fixture) {
		return answer("text/xml", "<s>"+each(p, "", func(p pair) string { return "<" + p.name + ">" + html.EscapeString(p.value) + "</" + p.name + ">" })+"</s>")
	}},
	{"redirect", func(p []pair) func(*fixture) {
		return answer("text/html", `<a href="/go?`+each(p, "&amp;", func(p pair) string { return p.name + "=" + url.QueryEscape(p.value) })+`">Go</a>`)
	}},
	{".env", func(p []pair) func(*fixture) { return answer("text/plain", asEnv(p)) }},
	{".env in UTF-16", func(p []pair) func(*fixture) { return upload(asUTF16(strings.ReplaceAll(asEnv(p), "\n", "\r\n"))) }},
	{"YAML", func(p []pair) func(*fixture) {
		return upload("service:\n" + each(p, "", func(p pair) string { return "  " + p.name + ": '" + p.value + "'\n" }))
	}},
	{"CSV", func(p []pair) func(*fixture) {
		return answer("text/csv", each(p, ",", func(p pair) string { return p.name })+"\r\n"+each(p, ",", func(p pair) string { return p.value })+"\r\n")
	}},
	{"console", func(p []pair) func(*fixture) { return console("settings " + asJSON(p)) }},
}

// unnamed draws a secret that no field names, and where it stands.
func (d dice) unnamed() (secret string, plant func(*fixture)) {
	key := oneOf(d, d.text(base62, 24, 48), d.hex(40), d.text(base62+"-_", 32, 43))
	lines := d.groups(base62+"+/", 6, 64, "\n")
	number, password := d.cardNumber(), d.text(base62, 12, 16)+"5"
	authenticator := d.groups(upper+"234567", 8, 4, " ")
	format := oneOf(d, "ghp_"+d.text(base62, 36, 36), "shpat_"+d.hex(32), "lin_api_"+d.text(base62, 40, 40), "AKIA"+d.text(upper+"234567", 16, 16), "dop_v1_"+d.hex(64))
	c := oneOf(d, []struct {
		secret string
		plant  func(*fixture)
	}{
		{key, address("/" + d.word("reset-password verify invite magic-link unsubscribe") + "/" + key)},
		{key, answer("text/html", `<a href="/download/`+key+`/`+oneOf(d, "", "report.pdf")+`">Get it</a>`)},
		{key, answer(jsonType, fmt.Sprintf(d.word(`{"key":"%s"} {"data":[{"name":"ci","key":"%s"}]}`), key))},
		{key, answer("text/html", "<h2>Your new "+oneOf(d, "API key", "access token", "secret")+"</h2><p>Copy it now.</p><code>"+key+"</code>")},
		{key, console("request failed, " + d.word("token api_key secret") + "=" + key + " will be retried")},
		{key, script(`window.env={region:"eu",` + d.word("secretAccessKey apiKey clientSecret") + `:"` + key + `"}`)},
		{key, answer(jsonType, `{"`+d.word("tokens api_keys secrets recovery_codes")+`":`+fmt.Sprintf(d.word(`["%s"] {"DEPLOY":"%s"} [{"name":"ci","value":"%s"}]`), key)+`}`)},
		{format, oneOf(d, script(`f("`+format+`")`), answer("text/html", "<td>"+format+"</td>"), console("using "+format))},
		{password, answer("text/plain", fmt.Sprintf(oneOf(d, "postgres://app:%s@db/x", "redis://:%s@cache:6379", "Server=db;Password=%s;", "host=db password=%s user=app", "app:%s@tcp(db)/x"), password))},
		{lines, upload("-----BEGIN RSA PRIVATE KEY-----\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC," + d.hex(32) + "\n\n" + lines + "\n-----END RSA PRIVATE KEY-----\n")},
		{lines, answer(jsonType, asJSON([]pair{{"armor", "-----BEGIN PGP PRIVATE KEY BLOCK-----\nVersion: 2\n\n" + lines + "\n=a1B2\n-----END PGP PRIVATE KEY BLOCK-----"}}))},
		{number, request(jsonType, `{"card":{"number":"`+number+`"}}`)},
		{authenticator, answer("text/html", "<p>Or type this: <b>"+authenticator+"</b></p>")},
	}...)
	return c.secret, c.plant
}

// readable is the card's text with the layers taken off that places and echoes put on.
func readable(f *fixture) string {
	all := f.contents()
	for i := range f.Exchanges {
		plain, _ := contentcoding.Unpack([]byte(f.received(i)), "")
		all += string(plain)
	}
	for word := range strings.FieldsFuncSeq(all, func(c rune) bool { return !strings.ContainsRune(base62+"+/", c) }) {
		decoded, _ := base64.RawStdEncoding.DecodeString(word)
		unhexed, _ := hex.DecodeString(word)
		all += " " + string(decoded) + " " + string(unhexed)
	}
	all = strings.ReplaceAll(all, "\x00", "")
	for word := range strings.FieldsFuncSeq(all, func(c rune) bool { return c == '"' || c == '&' || c == ' ' }) {
		if unescaped, err := url.QueryUnescape(word); err == nil && unescaped != word {
			all += " " + unescaped
		}
	}
	return all
}

// survives reports whether text holds the secret, or twelve characters of it beyond a prefix.
func survives(secret, text string) bool {
	const piece, prefix = 12, 10
	for at := max(0, min(prefix, len(secret)-piece)); at+piece <= len(secret); at++ {
		if strings.Contains(text, secret[at:at+piece]) {
			return true
		}
	}
	return strings.Contains(text, secret)
}

// TestPlantedSecrets gives the rates in docs/secrets.md.
func TestPlantedSecrets(t *testing.T) {
	d := dice{rand.New(rand.NewPCG(*plantedSeed, 0))}
	var secrets, survived, ordinaries, changed int
	for range *plantedCards {
		var named, ordinary []pair
		for len(named) < 6 {
			p, isOrdinary := d.secret(), len(named)%2 == 1
			if isOrdinary {
				p = d.ordinary()
			}
			if !slices.ContainsFunc(named, func(other pair) bool { return other.name == p.name }) {
				if named = append(named, p); isOrdinary {
					ordinary = append(ordinary, p)
				}
			}
		}
		f, place := newFixture(t), oneOf(d, places...)
		place.plant(named)(f)
		loose, plant := d.unnamed()
		// One fixture holds one console and one file, so the second is added to the first.
		console, files := f.Console, f.Files
		plant(f)
		if files != nil {
			f.Files["first"] = files["file"]
		}
		f.Console = append(f.Console, console...)
		planted := []pair{named[0], named[2], named[4], {"no name", loose}}
		for _, p := range planted {
			cut := p.value[:max(len(p.value)*3/4, min(len(p.value), 24))] + "…"
			f.post("/echo", "text/plain", "( "+oneOf(d, b64(p.value), url.QueryEscape(p.value), cut)+" )")
		}
		f.redact(redact.Rules{})

		text := readable(f)
		for _, p := range planted {
			if secrets++; survives(p.value, text) {
				survived++
				t.Errorf("%s: the secret %.70q under %s survives", place.name, p.value, p.name)
			}
		}
		for _, p := range ordinary {
			if ordinaries++; !strings.Contains(text, p.value) {
				changed++
				t.Errorf("%s: %q under %s was changed", place.name, p.value, p.name)
			}
		}
	}
	t.Logf("%d of %d secrets survived; %d of %d ordinary values changed", survived, secrets, changed, ordinaries)
}
