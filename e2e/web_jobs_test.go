package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
)

// ordersSite answers one of its requests with a 500, which its page handles. A key press asks for what no card holds.
var ordersSite = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
	switch r.URL.Path {
	case "/":
		fmt.Fprint(w, `<!doctype html><link rel=icon href="data:,"><body style="font: 28px sans-serif; margin: 60px"><h1>Your order</h1>
			<p id=owner></p><label>Coupon <input></label> <button>Check out</button><p id=total></p><script type=module>
			const $ = (selector) => document.querySelector(selector);
			$('#owner').textContent = 'For ' + (await (await fetch('/api/me')).json()).name;
			$('button').onclick = async () => {
				const answer = await fetch('/api/total');
				if (!answer.ok) console.error('Could not load the total: ' + answer.status);
				for (let i = 0; i < 6; i++) console.log(await (await fetch('/api/offer/' + i)).text());
				$('#total').textContent = 'Unavailable';
			};
			onkeydown = ({ key }) => { if (key === '?') for (let i = 0; i < 60; i++) fetch('/api/help/' + i).catch(() => {}); };
			</script>`)
	case "/api/me":
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"name": "Sam"}`)
	case "/api/total":
		http.Error(w, "the tax service timed out", http.StatusInternalServerError)
	default:
		fmt.Fprint(w, "an offer")
	}
})

func (u *user) totalCard(name, address string) string {
	return u.capture(name, fmt.Appendf(nil, `{"name": %q, "url": %q, "description": "The total never shows after checking out with a coupon.", "steps": [
		{"action": "hover", "selector": "h1"},
		{"action": "fill", "target": {"label": "Coupon"}, "value": "SPRING"},
		{"action": "click", "target": {"role": "button", "name": "Check out"}},
		{"action": "expect", "name": "answers", "selector": "#total", "text": "Unavailable"},
		{"action": "expect", "name": "total", "selector": "#total", "text": "$42.00", "timeout_ms": 100}]}`, name, address))
}

// atEachWidth does a job on a phone and on a laptop.
func atEachWidth(t *testing.T, job func(t *testing.T, width string)) {
	t.Parallel()
	for _, width := range []string{"390", "1280"} {
		t.Run(width, func(t *testing.T) {
			t.Parallel()
			job(t, width)
		})
	}
}

func TestATeammateFollowsALink(t *testing.T) { atEachWidth(t, followALink) }

func followALink(t *testing.T, width string) {
	site := httptest.NewServer(ordersSite)
	defer site.Close()
	s := newUser(t).with("REPROBOX_MAX_STAGES=1").serve()
	card := s.upload(newUser(t).totalCard("Checkout shows no total", site.URL))
	visit(t, "pages/teammate.mjs", map[string]string{"server": s.url, "token": s.token, "card": card, "width": width})
}

func TestAnOwnerKeepsCards(t *testing.T) { atEachWidth(t, keepCards) }

func keepCards(t *testing.T, width string) {
	u, s := newUser(t), newUser(t).reaching(ordersSite).serve()
	u = u.reaching(ordersSite)
	card := s.upload(u.totalCard("Checkout shows no total", elsewhere))
	s.upload(u.greetingCard())
	s.upload(newUser(t).greetingCard())
	visit(t, "pages/keeper.mjs", map[string]string{"server": s.url, "token": s.token, "card": card, "width": width, "app": elsewhere})
}
