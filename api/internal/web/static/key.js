// The session's key. A browser sends the cookie to every port of a host, and keeps this for one origin alone.

const signedIn = "role" in document.body.dataset;

// Another tab may sign in anew, so it is read each time.
const key = () => (signedIn && localStorage.getItem("session key")) || "";

/** @returns {Record<string, string>} */
export const keyHeader = () => (key() ? { "Reprobox-Session-Key": key() } : {});

/**
 * Adds the key to the address of a request that can have no header.
 * @param {string} address
 */
export function withKey(address) {
  const url = new URL(address, location.href);
  if (key()) url.searchParams.set("session_key", key());
  return url.href;
}
