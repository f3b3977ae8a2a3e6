// Access is ended through one server, while it is in use on another.
import assert from "node:assert/strict";
import { button, finish, given, heading, newPage, rest, signedIn } from "./browser.mjs";

const { other, card } = given;
const isLive = (page) => page.locator("#mode").getByText("Live").waitFor();

const share = await rest("POST", `/v1/cards/${card}/shares`);
const guest = await newPage();
await guest.goto(other + new URL(share.url).pathname);
await button(guest, "Open live").click();
await isLive(guest);
await rest("DELETE", `/v1/shares/${share.id}`);
await heading(guest, "This link is no longer active");

const { secret } = await rest("POST", "/v1/tokens", { name: "contractor", role: "run" });
const post = (path, body) => fetch(other + path, { method: "POST", headers: { Authorization: `Bearer ${secret}` }, body: JSON.stringify(body) });
const stage = await (await post("/v1/stages", { card })).json();
await guest.goto(other + (await (await post(`/v1/stages/${stage.id}/pass`)).json()).path);
await isLive(guest);
const contractor = await signedIn(other, secret);
await rest("DELETE", "/v1/tokens/contractor");
await heading(guest, "That is not here");
await heading(contractor, "Sign in");
assert.equal((await post("/v1/stages", { card })).status, 401);
await finish();
