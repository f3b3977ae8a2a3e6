package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// tillCards is how many cards of one app are kept through its changes.
const tillCards = 20

// till writes a build of an app that shows a price, and orders on a click. Each edit is an old text and a new one.
func (u *user) till(name string, edits ...string) string {
	page := strings.NewReplacer(edits...).Replace(`<!doctype html><link rel=icon href="data:,"><button id=open>Open</button>
		<button id=pay>Checkout</button><button>Help</button><p id=price></p><p id=done></p><script>
		const id = location.hash.slice(1), read = (address, init) => fetch(address, init).then((r) => r.text(), () => "");
		document.querySelector("#open").onclick = async () => { price.textContent = await read("/api/cart?id=" + id); };
		pay.onclick = async () => { done.textContent = await read("/api/v1/orders/" + id, { method: "POST" }); };</script>`)
	return filepath.Dir(u.write(filepath.Join(name, "index.html"), []byte(page)))
}

func TestManyCardsAreKeptWithOneRuleOrCommandForEachChange(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u = u.using(u.serve())
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServer(http.Dir(u.till("captured"))))
	mux.HandleFunc("GET /api/cart", func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, "$", r.FormValue("id")) })
	mux.HandleFunc("GET /api/banner", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "sale") })
	mux.HandleFunc("POST /api/v1/orders/{id}", func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, "order ", r.PathValue("id")) })
	backend := httptest.NewServer(mux)
	defer backend.Close()

	u.write("open.json", []byte(`{"steps": [{"action": "click", "target": {"role": "button", "name": "Open"}}]}`))
	for id := 1; id <= tillCards; id++ {
		u.write("till.json", fmt.Appendf(nil, `{"url": "%s/#%d", "viewport": {"width": 320, "height": 320}, "include": ["open.json"], "steps": [
			{"action": "expect", "selector": "#price", "text": "$%[2]d"},
			{"action": "click", "target": {"role": "button", "name": "Checkout"}},
			{"action": "expect", "selector": "#done", "text": "order %[2]d"},
			{"action": "expect", "request": "POST /api/v1/orders/*", "count": 1}]}`, backend.URL, id))
		u.run(0, "capture", "till.json", "-o", fmt.Sprintf("cards/%02d.card", id))
	}
	all := fmt.Sprint(tillCards, " cards: ")
	locale, renamed, moved := []string{"cart?id=", "cart?locale=de&id="}, []string{">Checkout<", ">Check out now<"}, []string{"/v1/", "/v2/"}

	u.till("dist", append(locale, renamed...)...)
	contains(t, u.run(2, "run", "cards", "--app", "dist").stderr, all+"GET /api/cart has a new parameter, locale", `"match": {"ignore_query":["locale"]}`)
	u.write("reprobox.json", []byte(`{"match": {"ignore_query": ["locale"]}}`))

	u.till("dist", slices.Concat(locale, renamed, moved)...)
	contains(t, u.run(2, "run", "cards", "--app", "dist").stderr, all+`button "Checkout" is missing`, "reprobox edit cards --rename 'Checkout=Check out now'")
	first := filepath.Join(u.dir, "cards/01.card")
	before, err := os.ReadFile(first)
	must(t, err)
	contains(t, u.run(0, "edit", "cards", "--rename", "Checkout=Check out now", "--dry-run").stdout, "would change  cards/20.card", `+ click button "Check out now"`)
	if after, _ := os.ReadFile(first); string(after) != string(before) {
		t.Error("a dry run changed a card")
	}
	contains(t, u.run(0, "edit", "cards/01.card", "--rename", "Checkout=Check out now", "-o", "cards/01.card", "--force").stdout, "cannot follow the new steps")
	contains(t, u.run(0, "edit", "cards", "--rename", "Checkout=Check out now", "--no-replay").stdout, "unchanged  cards/01.card", "saved  cards/02.card")

	contains(t, u.run(1, "run", "cards", "--app", "dist").stderr, all+"POST /api/v2/orders/1 was /api/v1/orders/1", `{"rewrite_paths":[{"from":"/api/v1/*","to":"/api/v2/*"}]}`)
	u.write("reprobox.json", []byte(`{"match": {"ignore_query": ["locale"], "rewrite_paths": [{"from": "/api/v1/*", "to": "/api/v2/*"}]}}`))
	contains(t, u.run(0, "run", "cards", "--app", "dist", "--strict").stdout, "ignore_query locale", "rewrite_paths /api/v1/* to /api/v2/*")
	contains(t, u.run(0, "baseline", "promote", "cards", "--dry-run").stdout, "would change", "+ frame final")

	// The rest needs only a few cards.
	must(t, os.Mkdir(filepath.Join(u.dir, "few"), 0o755))
	for _, name := range []string{"01.card", "02.card"} {
		must(t, os.Link(filepath.Join(u.dir, "cards", name), filepath.Join(u.dir, "few", name)))
	}
	u.till("wrong", slices.Concat(renamed, moved, []string{`cart?id=" + id`, `cart?locale=de&id=" + (id - 1)`})...)
	if r := u.run(1, "run", "few", "--app", "wrong"); !strings.Contains(r.stderr, "0 of 2 cards passed") || strings.Contains(r.stderr, "reprobox.json") {
		t.Errorf("a wrong id must fail, with no rule to hide it: %v", r)
	}

	// The rule for locale leaves the banner as the only exchange to add.
	u.till("more", slices.Concat(renamed, locale, []string{"const id", `fetch("/api/banner").catch(() => {}); const id`})...)
	contains(t, u.run(0, "capture", "--update", "few", "--app", "more", "--dry-run").stdout,
		"would change  few/02.card", "exchanges added: 1", "+ GET "+backend.URL+"/api/banner")
	contains(t, u.run(0, "capture", "--update", "few", "--app", "more").stdout, "saved  few/01.card", "saved  few/02.card")
	u.run(0, "run", "few", "--app", "more", "--strict")
	contains(t, u.run(0, "edit", "few", "--remap", "GET /api/offers=GET /api/banner", "--dry-run").stdout, "+ remap GET /api/offers to GET "+backend.URL+"/api/banner")
	u.write("few/damaged.card", []byte("PK"))
	r := u.run(3, "validate", "few", "--app", "more", "--dry-run")
	contains(t, r.stdout+r.stderr, "few/02.card", "refused  few/damaged.card")
}
