/** @typedef {{access_token: string, name: string}} Session */
/** @typedef {{id: string, name: string, note: string, cents: number}} Product */

/** @returns {Session | null} */
export function session() {
  return JSON.parse(localStorage.getItem("session") ?? "null");
}

/**
 * @param {string} path
 * @param {object} [body] makes the request a POST
 */
export async function call(path, body) {
  const headers = new Headers();
  const token = session()?.access_token;
  if (token) headers.set("Authorization", `Bearer ${token}`);
  if (body) headers.set("Content-Type", "application/json");
  const response = await fetch(`/api/${path}`, { method: body ? "POST" : "GET", headers, body: JSON.stringify(body) });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.message);
  return answer;
}

/** @param {FormData} form */
export async function signIn(form) {
  localStorage.setItem("session", JSON.stringify(await call("login", Object.fromEntries(form))));
}
