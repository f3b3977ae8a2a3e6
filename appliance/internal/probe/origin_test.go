package probe

import (
	"fmt"
	"strings"
	"testing"

	"github.com/reprobox/reprobox/appliance/model"
)

func TestOrigins(t *testing.T) {
	r := record(t, map[string]string{
		"/": `<!doctype html><h1>Shop &amp; more</h1><p id=total></p><div id=card></div><ul></ul><p id=late></p><p id=own></p><script src=/app.js></script>`,
		"/app.js": `const get = (url) => new Promise((resolve) => {
  const request = new XMLHttpRequest();
  request.onload = () => resolve(JSON.parse(request.responseText));
  request.open('GET', url);
  request.send();
});
(async () => {
  const me = await (await fetch('/me')).json();
  const cart = structuredClone(await get('/carts/' + me.cartId));
  card.innerHTML = '<b>' + me.name.toUpperCase() + '</b>';
  const fee = (await get('/fee')).cents;
  total.textContent = cart.items.reduce((sum, item) => sum + item.price, 0) + fee / 100;
  for (const item of cart.items) document.querySelector('ul').append(document.createElement('li'));
  const text = await (await fetch('/notes')).text();
  own.textContent = JSON.parse(text) && /"title":"(.*?)"/.exec(text)[1];
  late.append('done');
})();`,
		"/me":      `{"name":"sam","age":45,"cartId":3}`,
		"/carts/3": `{"items":[{"price":30},{"price":12}]}`,
		"/notes":   `{"title":"Read by hand"}`,
		"/fee":     `{"cents":300,"unread":45}`,
	}, `{'action':'expect','selector':'#late','text':'done','timeout_ms':20000},{'action':'expect','selector':'li','count':5,'timeout_ms':50}`)
	for selector, want := range map[string]string{
		"#total":  "45 at app.js:12 from /carts/3#/items/0/price@app.js:9 /carts/3#/items/1/price@app.js:9 /fee#/cents@app.js:11",
		"#card b": "SAM at app.js:10 from /me#/name@app.js:10",
		"#late":   "done at app.js:16 from",
		"#own":    "Read by hand at app.js:15 from /notes#/title@",
		"h1":      "Shop & more at  from /#@",
		"step:2":  "2 at  from /carts/3#/items@",
	} {
		t.Run(selector, func(t *testing.T) {
			reply := r.ask(t, model.Question{Origin: selector})
			got := fmt.Sprintf("%s at %s from", *reply.Text, reply.WrittenAt)
			for _, f := range reply.Answers {
				got += fmt.Sprintf(" %s#%s@%s", strings.TrimPrefix(f.URL, strings.TrimSuffix(r.options.Card.URL, "/")), f.Pointer, f.ReadAt)
			}
			equal(t, "origin", got, want)
			t.Log(reply.Replays, reply.Notes)
		})
	}
}
