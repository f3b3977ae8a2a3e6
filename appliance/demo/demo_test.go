package demo_test

import (
	"encoding/json"
	"io/fs"
	"net/http"
	"net/http/cookiejar"
	"strings"
	"testing"

	"github.com/reprobox/reprobox/appliance/demo"
	"github.com/reprobox/reprobox/cardstore/card"
)

func TestTheScenarioOpensTheShop(t *testing.T) {
	const url = "http://127.0.0.1:4321/"
	scenario, err := card.ParseScenario(demo.Scenario(url))
	if err != nil {
		t.Fatal(err)
	}
	if scenario.URL != url {
		t.Errorf("it opens %s, want %s", scenario.URL, url)
	}
}

func TestTheFixChangesOneLine(t *testing.T) {
	names, err := fs.Glob(demo.Broken(), "*")
	if err != nil {
		t.Fatal(err)
	}
	var changed []string
	for _, name := range names {
		broken, _ := fs.ReadFile(demo.Broken(), name)
		fixed, err := fs.ReadFile(demo.Fixed(), name)
		if err != nil {
			t.Fatal(err)
		}
		after := strings.Split(string(fixed), "\n")
		for i, line := range strings.Split(string(broken), "\n") {
			if line != after[i] {
				changed = append(changed, name+": "+strings.TrimSpace(after[i]))
			}
		}
	}
	if want := demo.FixFile + ": " + demo.FixedLine; len(changed) != 1 || changed[0] != want {
		t.Errorf("changed %q, want only %q", changed, want)
	}
}

func TestTheAPIWantsPasswordCookieAndToken(t *testing.T) {
	shop, err := demo.Start()
	if err != nil {
		t.Fatal(err)
	}
	defer shop.Close()
	jar, _ := cookiejar.New(nil)
	browser, stranger := &http.Client{Jar: jar}, &http.Client{}

	var session struct {
		Token string `json:"access_token"`
	}
	call := func(client *http.Client, method, path, token, body string, want int) {
		t.Helper()
		request, _ := http.NewRequestWithContext(t.Context(), method, shop.URL+path, strings.NewReader(body))
		request.Header.Set("Authorization", "Bearer "+token)
		response, err := client.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		if response.StatusCode != want {
			t.Fatalf("%s %s: status %d, want %d", method, path, response.StatusCode, want)
		}
		if path == "api/login" {
			if err := json.NewDecoder(response.Body).Decode(&session); err != nil {
				t.Fatal(err)
			}
		}
	}
	call(browser, "POST", "api/login", "", `{"email":"`+demo.Email+`","password":"wrong"}`, 401)
	call(browser, "POST", "api/login", "", `{"email":"`+demo.Email+`","password":"`+demo.Password+`"}`, 200)
	call(browser, "GET", "api/products", "", "", 401)
	call(stranger, "GET", "api/products", session.Token, "", 401)
	call(browser, "GET", "api/products", session.Token, "", 200)
}
