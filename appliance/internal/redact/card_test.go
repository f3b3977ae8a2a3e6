package redact_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/reprobox/reprobox/appliance/internal/redact"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

const (
	token  = "q8Zr3kTb91LmXc04VhNw7sYd"
	commit = "9f2c41d07be85a63c1f4e0b7d92a58c36e1f70ab"
	// cardNumber is a made-up number with a right check digit.
	cardNumber = "4539148803436467"
	jsonType   = "application/json"
	formType   = "application/x-www-form-urlencoded"
)

func answer(contentType, body string) func(*fixture) {
	return func(f *fixture) { f.get(card.KindFetch, "/", contentType, body) }
}

func request(contentType, body string) func(*fixture) {
	return func(f *fixture) { f.post("/", contentType, body) }
}

func script(code string) func(*fixture) {
	return func(f *fixture) { f.get(card.KindScript, "/a.js", "text/javascript", code) }
}

func console(line string) func(*fixture) {
	return func(f *fixture) { f.Console = []card.ConsoleEntry{{Text: line}} }
}

func upload(content string) func(*fixture) {
	return func(f *fixture) { f.Files = map[string]card.Blob{"file": *f.put(content)} }
}

func address(path string) func(*fixture) {
	return func(f *fixture) { f.get(card.KindFetch, path, "", "") }
}

func header(name, value string) func(*fixture) {
	return func(f *fixture) { f.Exchanges[f.post("/", "", "")].Request.Header.Set(name, value) }
}

func stored(name, value string) func(*fixture) {
	return func(f *fixture) {
		f.Final = &card.State{Origins: []card.OriginState{{Local: []card.Item{{Name: name, Value: value}}}}}
	}
}

func TestSecretsAreFound(t *testing.T) {
	for name, c := range map[string]struct {
		kind  string
		plant func(*fixture)
	}{
		"bearer":                    {"auth_header", header("Authorization", "Bearer "+token)},
		"bare header":               {"auth_header", header("Authorization", token)},
		"digest":                    {"auth_header", header("Authorization", `Digest username="sam", response="`+token+`"`)},
		"key header":                {"api_key", header("X-Api-Key", token)},
		"csrf header":               {"csrf", header("X-CSRFToken", token)},
		"cookie":                    {"cookie", header("Cookie", "theme=dark; connect.sid=s%3A"+token+".x%2By")},
		"unnamed cookie":            {"cookie", header("Cookie", "_shop="+token)},
		"json cookie":               {"oauth", header("Cookie", "auth="+url.QueryEscape(`{"accessToken":"`+token+`"}`))},
		"subprotocol":               {"token", header("Sec-WebSocket-Protocol", "graphql-transport-ws, "+token)},
		"query key":                 {"api_key", address("/?api_key=" + token)},
		"oauth code":                {"oauth", address("/back?code=" + token + "&state=1")},
		"fragment":                  {"oauth", header("Location", "https://app.test/#access_token="+token+"&x=1")},
		"nested url":                {"token", address("/?next=" + url.QueryEscape("/a?token="+token))},
		"user info":                 {"password", answer(jsonType, `{"db":"postgres://sam:`+token+`@db/x"}`)},
		"form":                      {"password", request(formType, "user%5Bpassword%5D="+token)},
		"json":                      {"password", request(jsonType, `{"variables":{"newPassword":"`+token+`"}}`)},
		"graphql":                   {"password", request(jsonType, `{"query":"mutation { login(password: \"`+token+`\") }"}`)},
		"xml":                       {"password", request("text/xml", `<a><w:Password>`+token+`</w:Password></a>`)},
		"multipart":                 {"password", request("multipart/form-data; boundary=b", "--b\r\nContent-Disposition: form-data; name=\"pwd\"\r\n\r\n"+token+"\r\n--b--")},
		"refresh token":             {"oauth", answer(jsonType, `{"data":"{\"refresh_token\":\"`+token+`\"}"}`)},
		"event stream":              {"token", answer("text/event-stream", "data: {\"token\":\""+token+"\"}\n\n")},
		"meta":                      {"csrf", answer("text/html", `<meta content="`+token+`" name="csrf-token">`)},
		"hidden input":              {"csrf", answer("text/html", `<input type=hidden name=authenticity_token value=`+token+`>`)},
		"inline script":             {"csrf", answer("text/html", `<script>window.csrfToken = '`+token+`'</script>`)},
		"key format":                {"api_key", answer(jsonType, `{"note":"use sk_live_`+token+` now"}`)},
		"jwt":                       {"jwt", answer("text/plain", "hello "+jwt(`{"role":"admin"}`, token))},
		"storage":                   {"token", stored("authToken", `"`+token+`"`)},
		"json in storage":           {"oauth", stored("oidc.user", `{"id_token":"`+token+`"}`)},
		"path":                      {"token", address("/reset-password/" + token)},
		"download":                  {"token", answer("text/html", `<a href="/download/`+token+`/report.pdf">Report</a>`)},
		"JSON labelled as a script": {"token", func(f *fixture) { f.get(card.KindXHR, "/cart.js", "text/javascript", `{"secrets":["`+token+`"]}`) }},
		"bare key":                  {"api_key", answer(jsonType, `{"data":{"name":"ci","key":"`+token+`"}}`)},
		"path after a user":         {"token", answer("text/html", `<a href="https://app.test/reset/MQ/`+token+`/">Reset</a>`)},
		"route":                     {"token", console("opening https://app.test/#/invite/" + token)},
		"log":                       {"token", console("retrying with token=" + token + " in 2s")},
		"shown once":                {"api_key", answer("text/html", `<p>Your new API key. Copy it now, as it is not shown again.</p><pre><code>`+token+`</code></pre>`)},
		"named element":             {"token", answer("text/html", `<span id="new-secret">`+token+`</span>`)},
		"description":               {"password", func(f *fixture) { f.Bug.Description = "Sign in as sam, the password is " + token + "." }},
		"config script":             {"api_key", script(`window.env={secretAccessKey:'` + token + `'}`)},
		"flight data":               {"oauth", answer("text/html", `<script>self.f.push([1,"2:{\"accessToken\":\"`+token+`\"}"])</script>`)},
		"gitleaks":                  {"api_key", answer("text/html", `<td>pnu_`+token+token[:12]+`</td>`)},
		"gitleaks by name":          {"api_key", answer(jsonType, `{"algolia":"`+strings.ToLower(token)+`a1b2c3d4"}`)},
		"base64 like a path":        {"api_key", answer(jsonType, `{"api_key":"/as/`+token+`="}`)},
		"key as a user":             {"api_key", answer("text/plain", "https://"+token+"@git.example.test/a.git")},
		"slash in a password":       {"password", answer("text/plain", "postgres://sam:ab/"+token+"@db/x")},
		"announced afterwards":      {"api_key", answer("text/html", `<code>`+token+`</code><p>Copy this key now.</p>`)},
		"announced at a distance":   {"password", console("The password for sam is " + token + ".")},
		"name in an attribute":      {"api_key", answer("text/xml", `<add key="ApiKey" value="`+token+`"/>`)},
		"key of a map":              {"token", answer(jsonType, `{"tokens":{"`+token+`":{"user":"sam"}}}`)},
		"made by a request": {"api_key", func(f *fixture) {
			post := f.post("/api/keys", jsonType, "{}")
			f.Exchanges[post].Response.Body = f.put(`{"id":"` + commit + `","key":"` + token + `"}`)
		}},
		"cut short":         {"token", console("sent token=" + token + "…")},
		"paging word":       {"oauth", answer(jsonType, `{"page_access_token":"`+token+`"}`)},
		"list":              {"api_key", answer(jsonType, `{"api_keys":["`+token+`"]}`)},
		"map":               {"token", answer(jsonType, `{"secrets":{"production":{"DEPLOY":"`+token+`"}}}`)},
		"env":               {"password", upload("\ufeff# mail\r\nexport MAIL_PASS=" + token + " # rotated\r\n")},
		"yaml":              {"token", upload("---\nci:\n  tokens:\n    - " + token + "\n")},
		"csv":               {"api_key", upload("User name;Secret access key\nsam;" + token + "\n")},
		"connection string": {"password", answer(jsonType, `{"db":"Server=db;User Id=sam;Password=`+token+`;Encrypt=true"}`)},
		"web key":           {"api_key", answer(jsonType, `{"kty":"oct","kid":"a1b2c3d4e5f6g7h8","k":"`+token+`"}`)},
		"typed key": {"api_key", func(f *fixture) {
			f.Journey = []card.Step{{Action: card.Fill, Element: card.Element{Target: &card.Target{Label: "API key"}}, Value: new(token)}}
		}},
		"granted by a sign-in": {"token", func(f *fixture) {
			post := f.post("/", formType, "password=kept-by-a-rule")
			f.Exchanges[post].Response.Body = f.put(`{"k":"` + token + `"}`)
			header("X-Acme", token)(f)
		}},
		"sign-in link": {"token", func(f *fixture) {
			link := f.get(card.KindDocument, "/l/"+token, "", "")
			r := f.Exchanges[link].Response
			r.Status, r.Header["Location"], r.Header["Set-Cookie"] = 302, []string{"/home"}, []string{"sid=kept-by-a-rule; HttpOnly"}
		}},
		"password field": {"password", func(f *fixture) {
			f.Final = &card.State{Fields: []card.Field{{Type: "password", Value: token}}}
		}},
		"credential": {"password", func(f *fixture) {
			f.Journey = []card.Step{{Action: card.Fill, Env: "KEY", Value: new(token)}}
		}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			c.plant(f)
			review := f.redact(redact.Rules{KeepValues: []string{"kept-by-a-rule"}})
			if len(review.Replaced) != 1 || review.Replaced[0].Kind != c.kind || strings.Contains(strings.ToLower(f.contents()), strings.ToLower(token)) {
				t.Errorf("replaced %+v in\n%s", review.Replaced, f.contents())
			}
		})
	}
}

func TestOrdinaryDataStays(t *testing.T) {
	for name, plant := range map[string]func(*fixture){
		"preferences": header("Cookie", "theme=dark; lang=en-GB; logged_in=yes; _ga=GA1.2.1234567890.1234567890; session-username=standard_user; cart_id=3f2b8c1e-9d4a-4c6b-8e2f-1a2b3c4d5e6f"),
		"pagination": func(f *fixture) {
			f.get(card.KindFetch, "/", jsonType, `{"nextPageToken":"`+token+`"}`)
			f.get(card.KindFetch, "/?token="+token, "", "")
		},
		"ids":          answer(jsonType, `{"id":"`+token+`","key":"PROJ-12345","code":"SAVE20NOW","author":"sam12345","token_type":"Bearer","tokenCount":"12345678"}`),
		"translations": answer(jsonType, `{"password":"Enter your password","pwd":"Passwort","apiKey":"API-Schlüssel","accessToken":"Zugriffstoken","token":"errors.token_expired","api_key":"api_key"}`),
		"switches":     address("/?password=1&showPassword=always"),
		"coupon":       address("/cart?code=SUMMER2024"),
		"flags":        request(jsonType, `{"showPassword":"true","boardingPass":"AB123456","fields":["password","email"]}`),
		"no token yet": header("Authorization", "Bearer undefined"),
		"subprotocol":  header("Sec-WebSocket-Protocol", "v1.channel.example.io, graphql-transport-ws"),
		"code": script(`a={password:"Login_password__3xK9a",token:"keyword",secret:"ABCDEFGHIJKLMNOPQRSTUVWXYZ234567",pwd:"M12 2C6.48 2 2 6.48",` +
			`db_password:"database",cacheKey:"` + token + `"};s.getBoundingClientRectAll;b="data:font/woff2;base64,` + b64(strings.Repeat(token, 3)) + `/EAAA` + token + `"`),
		"code that the page fetches": func(f *fixture) {
			f.get(card.KindXHR, "/vendor/chart.min.js?v=4", "application/javascript", `var a=1,pw=s((e,t)=>{e+t});pw=n2(4);`)
		},
		"words under vague names": answer(jsonType, `{"auth":"oauth2_pkce","session":"2024-Spring","license_key":"Apache-2.0","tokens":["Hello"," world"]}`),
		"names of secrets":        answer(jsonType, `{"secrets":["DEPLOY_KEY","db-credentials-v2"],"api_keys":["primary-2024"],"pass":"2nd-attempt","total_tokens":"12345678"}`),
		"key as an adjective":     answer("text/html", `<h1>Key figures</h1><td>`+token+`</td>`),
		"and sent back":           address("/?session=2024-Spring&auth=oauth2_pkce"),
		"experiment":              header("Cookie", "ab_bucket=checkout-v2-variant-b-2024; auth_method=oauth2_pkce"),
		"validation":              answer(jsonType, `{"password":["is too short (minimum is 6 characters)"],"smtp_password":"SMTP-salasana","db_password":"${DB_PASSWORD}"}`),
		"an id after a telling word": func(f *fixture) {
			f.get(card.KindFetch, "/invitations", jsonType, `{"tokens":[{"id":"`+token+`","name":"deploy-bot-2"}]}`)
			f.get(card.KindFetch, "/invitations/"+token, "", "")
		},
		"a commit about a token": answer("text/html", `<a href="/c/`+commit+`">Fix the token</a> <code>`+commit+`</code>`),
		"a number like a card's": answer(jsonType, `{"order":"`+cardNumber+`","iban":"DE89 4539 1488 0343 6467 00","note":"THIS TEXT WILL STAY"}`),
		"source code as data":    answer("text/plain", "token = request.headers.get(name)\npassword = settings.DB_PASSWORD2\nsecret: Optional[str]\n"),
		"inline code":            answer("text/html", `<meta name="csrf-param" content="authenticity_token"><script>a.token=response.token2;b={password:"password"}</script>`),
		"minted": func(f *fixture) {
			header("X-CSRF-Token", "t-"+token)(f)
			f.Exchanges[0].Minted = []string{token}
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			plant(f)
			before := f.contents()
			f.redact(redact.Rules{})
			f.equal("card", f.contents(), before)
		})
	}
}

func TestAKeyThatOnlyIdentifiesStays(t *testing.T) {
	for _, body := range []string{
		`{"key":"%s","value":3}`, `{"key":"%s","filename":"a.pdf"}`, `{"files":[{"key":"%s"}]}`, `{"cache":{"key":"%s"}}`, `{"id":"%s","key":"%s"}`,
		`{"key":"%s","url":"/docs/%s"}`, `{"id":"%s","url":"/download/%s/"}`, `{"page":"/files/%s","url":"/download/%s/a.zip"}`,
		`{"key":"checkout_button_label_primary"}`, `{"key":"3f2b8c1e-7a4d-4e9b-a1c6-5d8f0e2b7c94"}`, `{"url":"/download/v1.2.3/tool_linux_amd64.tar.gz"}`,
		`{"auth":"oauth2clientcredentialsgrant"}`, `{"session":"hauptversammlungsprotokoll"}`, `{"session":"wintersemester2024abendkurs"}`,
	} {
		f := newFixture(t)
		answer(jsonType, strings.ReplaceAll(body, "%s", token))(f)
		if review := f.redact(redact.Rules{}); len(review.Replaced) > 0 {
			t.Errorf("replaced %+v in %s", review.Replaced, body)
		}
	}
}

func TestATokenThatReadsLikeWordsIsFound(t *testing.T) {
	const secret = "yn9feunuftehargbeadsexoaf"
	f := newFixture(t)
	answer(jsonType, `{"auth":"`+secret+`"}`)(f)
	if f.redact(redact.Rules{}); strings.Contains(f.contents(), secret) {
		t.Error("the token is in the card")
	}
}

func TestCodeAfterALabelStays(t *testing.T) {
	const key = "+hT4vQ9xZk2LmW8cRb5NfY1dJs7Ug3Ae0PoXi6KqVwE="
	for _, code := range []string{
		`h("label",{for:"auth"},"Password:"),B?$e.createElement("code",null," ****** ")`,
		`log('Your token: '+$q.session7.value+' is new')`,
		`u="&api_key=".concat(e9.Kx_2,"&v=2")`,
		`const labels=[t?"Secret:":n0.Zq$3(r),"Name:"]`,
	} {
		f := newFixture(t)
		script := f.get(card.KindScript, "/app.js", "text/javascript", code+`;x={apiSecret:"`+key+`"}`)
		f.redact(redact.Rules{})
		if got := f.received(script); !strings.HasPrefix(got, code) || strings.Contains(got, key) {
			t.Errorf("%s became %s", code, got)
		}
	}
}

func TestCommonPasswordGoesOnlyWhereItWasASecret(t *testing.T) {
	for _, password := range []string{"admin", "password", "1234", "dashboard"} {
		f := newFixture(t)
		fill := func(template, secret string) string {
			return strings.NewReplacer("WORD", password, "SECRET", secret).Replace(template)
		}
		f.Journey = []card.Step{{Action: card.Fill, Element: card.Element{Selector: "#user"}, Value: &password}}
		f.typePassword(password)
		f.Journey = append(f.Journey,
			card.Step{Action: card.Expect, Element: card.Element{Selector: "#second"}, Value: &password},
			card.Step{Action: card.Expect, Element: card.Element{Selector: "#role"}, Text: &password})
		f.Outcomes = []card.Outcome{2: {Found: &password}, 3: {Found: &password}}
		const form, body = "grant_type=WORD&username=WORD&password=SECRET", `{"user":"WORD","pwd":"SECRET"}`
		const code, data = `if (role === "WORD") go({password: "WORD"})`, `{"role":"WORD","password":"WORD is too short"}`
		const page = `<input type=password name=password><label for=password>WORD</label>`
		f.post("/"+password, formType, fill(form, password))
		f.post("/", jsonType, fill(body, password))
		f.Exchanges[1].Request.Header.Set("Authorization", "Basic "+b64(password+":"+password))
		f.get(card.KindScript, "/a.js", "", fill(code, ""))
		f.get(card.KindFetch, "/me", jsonType, fill(data, ""))
		f.get(card.KindDocument, "/", "text/html", fill(page, ""))
		f.Final = &card.State{Fields: []card.Field{{Type: "text", Value: password}, {Type: "password", Value: password}}}
		f.redact(redact.Rules{})

		standIn := *f.Journey[1].Value
		if standIn == password {
			t.Fatalf("%q stays in its step", password)
		}
		f.equal("steps", *f.Journey[0].Value+*f.Journey[2].Value+*f.Journey[3].Text, password+standIn+password)
		f.equal("found", *f.Outcomes[2].Found+*f.Outcomes[3].Found, standIn+password)
		f.equal("url", f.Exchanges[0].Request.URL, "https://app.test/"+password)
		f.equal("form", f.sent(0), fill(form, standIn))
		f.equal("json", f.sent(1), fill(body, standIn))
		f.equal("basic", f.Exchanges[1].Request.Header.Get("Authorization"), "Basic "+b64(password+":"+standIn))
		f.equal("code, data and page", f.received(2)+f.received(3)+f.received(4), fill(code+data+page, ""))
		f.equal("fields", f.Final.Fields[0].Value+f.Final.Fields[1].Value, password+standIn)
	}
}

func TestAServicesPasswordOfAnyShape(t *testing.T) {
	for _, password := range []string{"$ecret!", "#hunter", "$ABCDEFGH", "qwhzkxa", "correct horse battery", "my_secret_pw", "summer.time"} {
		f := newFixture(t)
		answer(jsonType, `{"db_password":"`+password+`"}`)(f)
		upload("PORT=80\nSMTP_PASS=" + password + "\n")(f)
		if f.redact(redact.Rules{}); strings.Contains(f.contents(), password) {
			t.Errorf("%q stays in %s", password, f.contents())
		}
	}
}

func TestAKeyThatCanBeReadAloudIsKnownByItsPrefix(t *testing.T) {
	key := "AKIA" + "FAKEFAKEFAKE2345"
	f := newFixture(t)
	console("using " + key)(f)
	if f.redact(redact.Rules{}); strings.Contains(f.contents(), key) || !strings.HasPrefix(f.Console[0].Text, "using AKIA") {
		t.Errorf("got %s", f.Console[0].Text)
	}
}

func TestCommonPasswordUnderAnyName(t *testing.T) {
	f := newFixture(t)
	f.typePassword("admin")
	f.post("/", jsonType, `{"u":"admin","p":"admin"}`)
	f.redact(redact.Rules{})
	f.equal("body", f.sent(0), `{"u":"admin","p":"`+*f.Journey[0].Value+`"}`)
}

func TestPasswordThatIsAlsoAFieldOrAHost(t *testing.T) {
	for _, password := range []string{"password1", "app.test"} {
		f := newFixture(t)
		f.Origin = "https://app.test"
		f.typePassword(password)
		f.Journey = append(f.Journey, card.Step{Action: card.Press, Value: new("Enter")})
		f.Redactions = append(f.Redactions, card.Redaction{Kind: "password", Name: "step 2"})
		f.get(card.KindDocument, "/", "text/html", "<input name=password1>")
		f.post("/", formType, "password1="+password)
		f.redact(redact.Rules{})
		f.equal("request", f.Exchanges[1].Request.URL+f.sent(1), "https://app.test/password1="+*f.Journey[0].Value)
		f.equal("page and key", f.received(0)+*f.Journey[1].Value, "<input name=password1>Enter")
	}
}

func TestTokenOfBase64JSONStaysReadable(t *testing.T) {
	body := func(proof string) string { return `{"token":"` + b64(`{"role":"admin","mac":"`+proof+`"}`) + `"}` }
	f := newFixture(t)
	f.get(card.KindFetch, "/", jsonType, body(token))
	f.redact(redact.Rules{})
	f.equal("body", f.received(0), body(f.Redactions[0].StandIn))
}

func TestPunctuationOnlyPasswordResizesChunks(t *testing.T) {
	const password = `&&""<<>>%%`
	f := newFixture(t)
	f.typePassword(password)
	body := "a " + url.QueryEscape(password) + " b " + b64(quoted(password))
	r := f.Exchanges[f.get(card.KindFetch, "/", "text/plain", body)].Response
	r.Header.Set("Content-Length", fmt.Sprint(len(body)))
	r.Chunks = []card.Chunk{{Size: 5}, {Size: 29}, {Size: int64(len(body)) - 34}}
	f.redact(redact.Rules{})
	standIn := *f.Journey[0].Value
	f.equal("body", f.received(0), "a "+standIn+" b "+b64(quoted(standIn)))
	f.equal("sizes", fmt.Sprint(r.Chunks[0].Size, r.Chunks[1].Size, r.Chunks[2].Size, " ", r.Header.Get("Content-Length")), "5 9 17 31")
}

func TestShapesAreKept(t *testing.T) {
	f := newFixture(t)
	whole := jwt(`{"role":"admin"}`, token)
	f.get(card.KindFetch, "/", jsonType, `{"a_token":"`+whole+`","b_token":"3f2b8c1e-9d4a-4c6b-8e2f-1a2b3c4d5e6f","c_token":"sk_test_Ab1Ab1Ab1Ab1"}`)
	f.redact(redact.Rules{})
	shape := `"` + regexp.QuoteMeta(strings.TrimSuffix(whole, token)) + `\w{24}".*"[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f-]{21}".*"sk_test_([A-Z][a-z]\d){4}"`
	if !regexp.MustCompile(shape).MatchString(f.received(0)) || len(f.Redactions) != 3 {
		t.Errorf("%s with %v", f.received(0), f.Redactions)
	}
}

func TestHashedAndLatin1PasswordsFollowTheStandIn(t *testing.T) {
	latin1 := func(text string) string {
		var data []byte
		for _, c := range text {
			data = append(data, byte(c))
		}
		return string(data)
	}
	body := func(password string) string {
		return fmt.Sprintf(`{"password":"%x","btoa":"%s"}`, sha256.Sum256([]byte(password)), b64(latin1(password)))
	}
	f := newFixture(t)
	f.typePassword("café-au-lait-9")
	f.post("/", jsonType, body("café-au-lait-9"))
	f.redact(redact.Rules{})
	f.equal("body", f.sent(0), body(*f.Journey[0].Value))
}

func TestRulesAddAndLift(t *testing.T) {
	var rules redact.Rules
	if err := json.Unmarshal([]byte(`{"names":["*ssn"],"patterns":["ACME-(\\d{8})"],"keep_names":["x-api-key"],"keep_kinds":["csrf"]}`), &rules); err != nil {
		t.Fatal(err)
	}
	f := newFixture(t)
	f.get(card.KindFetch, "/?api_key="+token, jsonType, `{"userSSN":"078-05-1120","note":"ACME-55501234","csrf":"a1b2c3d4e5f6"}`)
	header("X-Api-Key", token)(f)
	f.redact(rules)
	for text, want := range map[string]bool{"078-05-1120": false, "55501234": false, "ACME-": true, token: true, "a1b2c3d4e5f6": true} {
		if strings.Contains(f.contents(), text) != want {
			t.Errorf("%q kept: want %v", text, want)
		}
	}
	for _, bad := range []redact.Rules{{Patterns: []string{"("}}, {Patterns: []string{"a*"}}, {KeepKinds: []string{"cookies"}}} {
		if redact.CheckRules(bad) == nil {
			t.Errorf("%+v is accepted", bad)
		}
	}
}

func TestRedactingTwiceChangesNothing(t *testing.T) {
	f := newFixture(t)
	f.typePassword("correct horse 9")
	f.post("/?token="+jwt(`{}`, token), formType, "password=correct+horse+9")
	f.redact(redact.Rules{})
	once := f.contents()
	f.redact(redact.Rules{})
	f.equal("card", f.contents(), once)
}

func TestUpdateReusesStandIns(t *testing.T) {
	capture := func(session string, known ...redact.Secret) *fixture {
		f := newFixture(t)
		f.typePassword("correct horse 9")
		f.post("/?access_token="+url.QueryEscape(session), formType, "password=correct+horse+9")
		f.redact(redact.Rules{}, known...)
		return f
	}
	older := capture("ab+" + token)
	newer := capture("Zz9"+token+"/77", redact.Reuse(&older.Card)...)
	newer.equal("request", newer.Exchanges[0].Request.URL+newer.sent(0), older.Exchanges[0].Request.URL+older.sent(0))
}

func TestReplacerAppliesToEvidence(t *testing.T) {
	f := newFixture(t)
	header("X-Api-Key", token)(f)
	replacer := f.redact(redact.Rules{}).Replacer
	run := evidence.Run{Misses: []evidence.Miss{{URL: "/?k=" + token}}, Outline: b64(token)}
	replacer.Value(&run)
	standIn := f.Redactions[0].StandIn
	f.equal("evidence", run.Misses[0].URL+run.Outline, "/?k="+standIn+b64(standIn))

	later, err := redact.ForText(redact.Rules{}, replacer.Secrets(), jwt(`{}`, "SignatureOf123"))
	if err != nil {
		t.Fatal(err)
	}
	if got := later.Text(token + " SignatureOf123"); !strings.HasPrefix(got, standIn) || strings.Contains(got, "SignatureOf123") {
		t.Errorf("got %q", got)
	}
}

func BenchmarkLargeJSONBody(b *testing.B) {
	body := "[" + strings.Repeat(`{"id":"3f2b8c1e-9d4a-4c6b","title":"A \"fine\" plant & pot","url":"https://app.test/p?id=41"},`, 50_000) + "0]"
	f := newFixture(b)
	f.get(card.KindFetch, "/all", jsonType, body)
	b.SetBytes(int64(len(body)))
	for b.Loop() {
		f.redact(redact.Rules{}, redact.Secret{Value: token})
	}
}

func BenchmarkLargeBinaryBody(b *testing.B) {
	data := make([]byte, 32<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	f := newFixture(b)
	f.get(card.KindMedia, "/film", "video/mp4", string(data))
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		f.redact(redact.Rules{}, redact.Secret{Value: token})
	}
}
