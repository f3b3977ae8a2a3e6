// The cookie alone opens no page, so this asks again with the session's key. It is
// a classic script, which runs before anything is drawn.
{
  const key = localStorage.getItem("session key");
  const pairs = location.search.slice(1).split("&").filter(Boolean);
  const others = pairs.filter((pair) => !pair.startsWith("session_key="));
  const shown = `session_key=${key}`;
  const page = location.pathname + (others.length ? `?${others.join("&")}` : "");
  if (key && !pairs.includes(shown)) location.replace(`${location.pathname}?${[shown, ...others].join("&")}${location.hash}`);
  else location.replace(`/signin?${new URLSearchParams({ next: page })}`);
}
