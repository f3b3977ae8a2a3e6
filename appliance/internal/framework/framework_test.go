package framework

import (
	"net/http"
	"testing"
)

func TestRenderedPages(t *testing.T) {
	for _, c := range []struct {
		name, header, value, page string
		rendered, dev             bool
	}{
		{name: "a single-page app's shell", page: `<div id="root"></div><script src="/@vite/client"></script>`},
		{name: "Next.js, app router", page: `<script>self.__next_f.push([1,"0:{\"b\":\"x7Qw\"}"])</script>`, rendered: true},
		{name: "next dev", page: `<script>self.__next_f.push([1,"0:{\"b\":\"development\"}"])</script>`, rendered: true, dev: true},
		{name: "Next.js, static export", header: "Last-Modified", value: "yesterday", page: `<script>self.__next_f.push([0])</script>`},
		{name: "Next.js, page with props", page: `{"props":{},"gssp":true}`, rendered: true},
		{name: "Next.js, page without", page: `{"props":{},"autoExport":true}`},
		{name: "SvelteKit", page: `kit.start(app, element, { node_ids: [0, 2] })`, rendered: true},
		{name: "SvelteKit without SSR", page: `__sveltekit_dev = {}; kit.start(app, element);`, dev: true},
		{name: "React Router", page: `window.__reactRouterContext = {"ssr":true,"isSpaMode":false};`, rendered: true},
		{name: "React Router as a single-page app", page: `window.__reactRouterContext = {"ssr":false,"isSpaMode":true};`},
		{name: "Django, signed in", header: "Vary", value: "Accept-Language, Cookie", rendered: true},
		{name: "Rails", page: `<meta name="csrf-param" content="authenticity_token">`, rendered: true},
		{name: "a compressed file", header: "Vary", value: "Accept-Encoding"},
	} {
		if rendered, dev := IsRendered(http.Header{c.header: {c.value}}, []byte(c.page)), IsDev([]byte(c.page)); rendered != c.rendered || dev != c.dev {
			t.Errorf("%s: rendered is %v and dev %v", c.name, rendered, dev)
		}
	}
}

func TestRedirectsInBodies(t *testing.T) {
	for body, want := range map[string]string{
		`5:E{"digest":"NEXT_REDIRECT;replace;/login;307;"}`:                                     "/login",
		`{"pageProps":{"__N_REDIRECT":"/login","__N_REDIRECT_STATUS":307}}`:                     "/login",
		`{"type":"redirect","location":"/login"}`:                                               "/login",
		`[["SingleFetchRedirect",1],{"_2":3,"_4":5},"redirect","/login","status",302,"reload"]`: "/login",
		`{"redirect":"/login"}`: "",
	} {
		if got := Redirect(http.Header{}, []byte(body)); got != want || Failed([]byte(body)) {
			t.Errorf("%s sends the page to %q, and Failed is %v", body, got, Failed([]byte(body)))
		}
	}
	if !Failed([]byte(`5:E{"digest":"2738153409"}`)) {
		t.Error("an error in an RSC payload was not seen")
	}
}
