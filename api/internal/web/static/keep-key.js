// Moves the session's key from the page's address into this origin's storage. Only a page that the
// server has opened for that key loads this. It is a classic script, so nobody can leave the page before it runs.
{
  const pairs = location.search.slice(1).split("&");
  const given = pairs.find((pair) => pair.startsWith("session_key="));
  if (given) {
    localStorage.setItem("session key", given.slice("session_key=".length));
    const query = pairs.filter((pair) => pair !== given).join("&");
    history.replaceState(null, "", location.pathname + (query && `?${query}`) + location.hash);
  }
}
