// Answers a Playwright context from a HAR that reprobox exported. No request
// reaches a backend. Beyond routeFromHAR it picks among equal requests by the
// writes that came before, lets ids and times that the page made differ, plays
// WebSocket messages, and can take the app's code from a server or a folder.

/** @typedef {any} Playwright one of Playwright's objects */
/** @typedef {{name: string, value: string}} Pair */
/** @typedef {{text?: string, encoding?: string}} Content */
/** @typedef {{type: string, opcode: number, data: string}} Message */
/**
 * @typedef {object} Entry
 * @property {string} startedDateTime
 * @property {{method: string, url: string, headers: Pair[], postData?: Content}} request
 * @property {{status: number, headers: Pair[], content: Content}} response
 * @property {{kind: string, ending: string, minted?: string[]}} _reprobox
 * @property {Message[]} [_webSocketMessages]
 */
/** @typedef {{origin: string, sessionStorage?: Pair[]}} OriginState */

const { Buffer } = /** @type {any} */ (globalThis);
const dataKinds = ["fetch", "xhr", "eventsource", "websocket", "ping", "beacon"];
const hour = 60 * 60 * 1000;

/** @param {Content} [content] */
const bytes = (content) => Buffer.from(content?.text ?? "", content?.encoding === "base64" ? "base64" : "utf8");

/** @param {string} text */
const escaped = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/** @param {string} method @param {string} body */
const isWrite = (method, body) => !["GET", "HEAD", "OPTIONS"].includes(method) && !/"query"\s*:\s*"\s*(query\b|\{)/.test(body);

/** A request as one text, without the random boundary of a multipart body or Socket.IO's cache buster.
 * @param {string} method @param {string} url @param {string} body */
function spelled(method, url, body) {
  const boundary = /^--(\S+)\r\n/.exec(body)?.[1];
  const address = /[?&]EIO=/.test(url) ? url.replace(/&t=[^&]*/, "") : url;
  return `${method} ${address}\n${boundary ? body.replaceAll(boundary, "") : body}`;
}

/** A recorded text in which the values that the page made may differ.
 * @param {string} text @param {Entry} entry */
function template(text, entry) {
  const times = (text.match(/\b\d{13}\b/g) ?? []).filter((time) => Math.abs(Number(time) - Date.parse(entry.startedDateTime)) < hour);
  const minted = [...(entry._reprobox.minted ?? []), ...times].flatMap((value) => [value, encodeURIComponent(value)]);
  const parts = minted.length ? text.split(new RegExp(`(${minted.sort((a, b) => b.length - a.length).map(escaped).join("|")})`)) : [text];
  const pattern = new RegExp(`^${parts.map((part, i) => (i % 2 ? '([^\\s"&]+?)' : escaped(part))).join("")}$`);
  /** Pairs each recorded value with the new one, or gives nothing when the texts differ elsewhere.
   * @param {string} sent @returns {string[][] | undefined} */
  return (sent) => (parts.length === 1
    ? (sent === text ? [] : undefined)
    : pattern.exec(sent)?.slice(1).map((value, i) => [parts[2 * i + 1], value]));
}

/** Puts the page's new values where an answer echoes the recorded ones.
 * @param {string} text @param {string[][]} echoes */
const echoed = (text, echoes) => echoes.reduce((out, [old, now]) => (old.length < 8 ? out : out.split(old).join(now)), text);

/** @param {Entry[]} entries */
function recording(entries) {
  let writes = 0;
  const all = entries.map((entry) => {
    const { method, url, postData } = entry.request;
    const body = bytes(postData).toString();
    const recorded = { entry, fits: template(spelled(method, url, body), entry), writes, used: false };
    if (isWrite(method, body) && entry._reprobox.kind !== "beacon") writes++;
    return recorded;
  });
  let written = 0;
  /** @type {Map<string, string>} */
  const renamed = new Map();
  /** @param {string} method @param {string} url @param {string} body */
  return (method, url, body) => {
    const sent = spelled(method, url, body);
    const fitting = all.filter((recorded) => recorded.fits(sent));
    const latest = fitting.findLast((recorded) => recorded.writes <= written)?.writes;
    const best = isWrite(method, body) || latest === undefined ? fitting : fitting.filter((recorded) => recorded.writes === latest);
    const found = best.find((recorded) => !recorded.used) ?? best.at(-1);
    if (!found) return undefined;
    found.used = true;
    if (isWrite(method, body) && found.entry._reprobox.kind !== "beacon") written = Math.max(written, found.writes + 1);
    for (const [old, now] of found.fits(sent) ?? []) renamed.set(old, now);
    return { entry: found.entry, echoes: [...renamed] };
  };
}

/** @param {Playwright} route @param {Entry} entry @param {string[][]} echoes */
async function answer(route, entry, echoes) {
  const { status, headers: pairs, content } = entry.response;
  if (entry._reprobox.ending === "failed") return route.abort();
  if (status < 0) return undefined; // it was never answered
  /** @type {Record<string, string>} */
  const headers = {};
  for (const { name, value } of pairs) {
    const key = name.toLowerCase();
    // A cookie that was alive in the recording may have expired by now.
    const kept = key === "set-cookie"
      ? value.replace(/;\s*expires=([^;]*)/i, (all, date) => (Date.parse(date) > Date.parse(entry.startedDateTime) ? "" : all))
      : value;
    headers[key] = key in headers ? headers[key] + (key === "set-cookie" ? "\n" : ", ") + kept : kept;
  }
  delete headers["content-length"];
  if (status >= 300 && status < 400 && headers.location) {
    // The browser would follow a fulfilled redirect to the real network.
    if (!route.request().isNavigationRequest()) return route.fallback();
    const next = new URL(echoed(headers.location, echoes), entry.request.url).href;
    const body = `<script>location.replace(${JSON.stringify(next).replaceAll("<", "\\u003c")})</script>`;
    return route.fulfill({ headers: { "content-type": "text/html", ...(headers["set-cookie"] && { "set-cookie": headers["set-cookie"] }) }, body });
  }
  return route.fulfill({ status, headers, body: content.encoding ? bytes(content) : echoed(content.text ?? "", echoes) });
}

/** Answers from the code under test, and reports whether it has the file.
 * @param {Playwright} route @param {string} app a URL or a folder */
async function answerFromApp(route, app) {
  const request = route.request();
  const { pathname, search } = new URL(request.url());
  const isPage = request.resourceType() === "document";
  if (/^https?:\/\//.test(app)) {
    const response = await route.fetch({ url: new URL(pathname + search, app).href, headers: { accept: request.headers().accept ?? "*/*", cookie: "" } });
    // A dev server answers unknown paths with its page.
    if (!isPage && (response.status() === 404 || response.headers()["content-type"]?.includes("text/html"))) return false;
    await route.fulfill({ response });
    return true;
  }
  const path = decodeURIComponent(pathname);
  if (path.split(/[/\\]/).includes("..")) return false;
  for (const name of isPage ? [path, `${path}/index.html`, `${path}.html`, "/index.html"] : [path]) {
    try {
      await route.fulfill({ path: app + name });
      return true;
    } catch (error) {
      if (!/ENOENT|EISDIR|ENOTDIR/.test(String(error))) throw error;
    }
  }
  return false;
}

/** Sends the server's messages, each after the client's message that it followed.
 * @param {Playwright} socket @param {Entry} entry */
function playSocket(socket, entry) {
  const waiting = [...(entry._webSocketMessages ?? [])];
  /** @type {string[][]} */
  const echoes = [];
  const sendDue = () => {
    while (waiting[0]?.type === "receive") {
      const [{ opcode, data }] = waiting.splice(0, 1);
      const payload = opcode === 1 ? echoed(data, echoes) : Buffer.from(data, "base64");
      if (opcode === 8) socket.close({ code: payload.readUInt16BE(0), reason: payload.subarray(2).toString() });
      else socket.send(payload);
    }
  };
  socket.onMessage((/** @type {any} */ message) => {
    const sent = typeof message === "string" ? message : message.toString("base64");
    const at = waiting.findIndex(({ type, data }) => type === "send" && template(data, entry)(sent));
    if (at >= 0) echoes.push(...(template(waiting.splice(at, 1)[0].data, entry)(sent) ?? []));
    sendDue();
  });
  sendDue();
}

/** @param {string} pattern an optional method and a URL or a path; * stands for any text
 * @param {Playwright} request */
function fitsPattern(pattern, request) {
  const [target, method] = pattern.trim().split(/\s+/).reverse();
  const url = new URL(request.url());
  const start = target.startsWith("/") ? "" : target.includes("://") ? url.origin : url.host;
  const whole = /^[^/*]+(:\/\/[^/]+)?$/.test(target) ? `${target}/*` : target;
  return (!method || method.toUpperCase() === request.method())
    && new RegExp(`^${whole.split("*").map(escaped).join(".*")}$`).test(start + url.pathname + (target.includes("?") ? url.search : ""));
}

/** Playwright's storage state has no session storage.
 * @param {OriginState[]} origins */
function restoreSessionStorage(origins) {
  // A blank or sandboxed document throws on any use of its storage.
  const items = origins.find(({ origin }) => origin === globalThis.origin)?.sessionStorage;
  if (!items || sessionStorage.length) return;
  for (const { name, value } of items) sessionStorage.setItem(name, value);
}

/**
 * @param {Playwright} context
 * @param {{harPath: string, har: {log: {entries: Entry[]}}, storage: {origins: OriginState[]}, origin: string, app?: string}} card
 */
export async function replay(context, { harPath, har, storage, origin, app }) {
  const find = recording(har.log.entries);
  /** @type {Playwright[]} */
  const tabs = context.pages();
  /** @type {Playwright[]} */
  const requests = [];
  /** @type {string[]} */
  const pageErrors = [];
  context.on("page", (/** @type {Playwright} */ page) => tabs.push(page));
  context.on("request", (/** @type {Playwright} */ request) => requests.push(request));
  context.on("weberror", (/** @type {Playwright} */ event) => pageErrors.push(String(event.error())));

  const withSession = storage.origins.filter((saved) => saved.sessionStorage);
  if (withSession.length) await context.addInitScript(restoreSessionStorage, withSession);
  await context.routeFromHAR(harPath, { notFound: "abort" });
  await context.route("**/*", async (/** @type {Playwright} */ route) => {
    const request = route.request();
    const found = find(request.method(), request.url(), request.postData() ?? "");
    const isRedirect = Math.floor((found?.entry.response.status ?? 0) / 100) === 3;
    const isOwn = request.method() === "GET" && new URL(request.url()).origin === new URL(origin).origin;
    if (app && isOwn && !isRedirect && !dataKinds.includes(request.resourceType())) {
      if (await answerFromApp(route, app)) return undefined;
      // The old code must never stand in for missing new code.
      if (["document", "script", "stylesheet"].includes(request.resourceType())) return route.fulfill({ status: 404 });
    }
    if (found) return answer(route, found.entry, found.echoes);
    console.warn(`not in the HAR: ${request.method()} ${request.url()}`);
    return route.abort();
  });
  // A socket that is not in the HAR, such as a dev server's, stays open and silent.
  await context.routeWebSocket(/./, (/** @type {Playwright} */ socket) => {
    const found = find("GET", socket.url(), "");
    if (found) playSocket(socket, found.entry);
  });

  return {
    pageErrors,
    address,
    focus,
    paste,
    /** @param {string} pattern */
    count: (pattern) => requests.filter((request) => fitsPattern(pattern, request)).length,
    /** @param {number} index counts pages in the order they opened */
    async tab(index) {
      while (!tabs[index]) await context.waitForEvent("page");
      return tabs[index];
    },
  };
}

/**
 * The addresses that fit a check's url.
 * @param {string} pattern a path with its query, or a whole URL; * stands for any text
 */
function address(pattern) {
  const glob = encodeURI(pattern).replaceAll("%25", "%").replace(/[.+?^${}()|[\]\\]/g, "\\$&").replaceAll("*", ".*");
  const origin = pattern.startsWith("/") ? "[a-z]+://[^/]*" : "";
  const slash = !origin && pattern.split("/").length === 3 ? "/?" : "";
  return new RegExp(`^${origin}${glob}${slash}${pattern.includes("#") ? "" : "(#.*)?"}$`);
}

/**
 * Gives a field the focus, with the caret at its end, unless it has the focus already.
 * @param {Playwright} field
 */
async function focus(field) {
  if (await field.evaluate((/** @type {Element} */ element) => element.matches(":focus-within"))) return;
  await field.press("ControlOrMeta+End");
}

/** @param {Playwright} field @param {string} text */
async function paste(field, text) {
  await focus(field);
  const unhandled = await field.evaluate((/** @type {Element} */ element, /** @type {string} */ pasted) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", pasted);
    const focused = element.querySelector(":focus") ?? element;
    return focused.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true, composed: true }));
  }, text);
  if (unhandled) await field.page().keyboard.insertText(text);
}
