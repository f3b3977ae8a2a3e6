package probe

import "testing"

func TestValuesAtErrors(t *testing.T) {
	r := record(t, map[string]string{
		"/": `<!doctype html><select id=size><option>S<option>M</select><button id=go>Go</button><script src=/app.js></script><script src=/min.js></script>`,
		"/app.js": `function city(user) {
  const title = user.name;
  return title + user.address.city;
}
try { city({ name: 'caught' }); } catch {}
go.onclick = () => {
  const users = [{ name: 'ann', address: {} }, { name: 'bob' }];
  users.forEach((user) => city(user));
};
go.addEventListener('click', async () => {
  const order = await Promise.resolve(7);
  throw new Error('no order');
});
size.onchange = () => {
  const chosen = size.value;
  try { chosen.weigh(); } catch (error) {
    setTimeout(() => { const again = 1; throw error; }); }
};`,
		"/min.js":     `function f(e){e.x.y}setTimeout(()=>f({}),1)`,
		"/min.js.map": `{"version":3,"sources":["src/rate.js"],"names":["table"],"mappings":"AAAA,WAAWA,GACTA,MACF"}`,
	}, `{'action':'wait','ms':50},{'action':'click','selector':'#go'},{'action':'select','selector':'#size','value':'M'},{'action':'wait','ms':50}`)
	run := r.plain
	check(t, r.subject().AddLocals(t.Context(), &run))
	found := map[string]any{}
	for _, entry := range run.Console {
		found[entry.Source] = []any{entry.Locals, entry.Callers}
	}
	equal(t, "a throw", found["app.js:3"], "[{title:`bob`,user:{name: `bob`}},[{source:app.js:8,locals:{user:{name: `bob`}}},{source:app.js:8,locals:{users:[{name: `ann`, address: {}}, {name: `bob`}]}}]]")
	equal(t, "a rejection", found["app.js:12"], "[{order:7},[]]")
	equal(t, "thrown again", found["app.js:16"], "[{chosen:`M`},[]]")
	equal(t, "minified", found["src/rate.js:2"], "[{table:{}},[{source:src/rate.js:3,locals:{}}]]")
}
