package weburl

import "testing"

func TestOrigin(t *testing.T) {
	for address, want := range map[string]string{
		"HTTPS://Shop.Test:443/a?b#c": "https://shop.test",
		"http://shop.test:443":        "http://shop.test:443",
		"ws://user:pw@shop.test:80/":  "ws://shop.test",
		"http://[::1]:8080/50%off":    "http://[::1]:8080",
		"about:blank":                 "",
		"blob:http://shop.test/1":     "",
		"/go?to=http://shop.test/":    "",
	} {
		if got := Origin(address); got != want {
			t.Errorf("%s has the origin %q, want %q", address, got, want)
		}
	}
}

func TestIsLoopback(t *testing.T) {
	for host, want := range map[string]bool{
		"localhost": true, "App.LOCALHOST.": true, "127.8.0.1": true, "::1": true, "::ffff:127.0.0.1": true,
		"notlocalhost": false, "localhost.shop.test": false, "10.0.0.1": false, "": false,
	} {
		if got := IsLoopback(host); got != want {
			t.Errorf("IsLoopback(%q) is %v", host, got)
		}
	}
}

func TestCutLogin(t *testing.T) {
	for address, want := range map[string][2]string{
		"https://sam:a%2Fb@shop.test/a@b": {"https://shop.test/a@b", "sam:a%2Fb"},
		"https://s@m:50%^@shop.test":      {"https://shop.test", "s%40m:50%25%5E"},
		"https://shop.test/?to=a@b":       {"https://shop.test/?to=a@b", ""},
	} {
		if bare, login := CutLogin(address); bare != want[0] || login.String() != want[1] {
			t.Errorf("%s gave %s and %s", address, bare, login)
		}
	}
}

func TestPathMayHaveAStrayPercentSign(t *testing.T) {
	if got := Path("http://shop.test/50%off%20now?a=%"); got != "/50%off now" {
		t.Errorf("got %s", got)
	}
}
