import { useEffect, useState } from "react";

export function Search() {
  const [query, setQuery] = useState("");
  const [best, setBest] = useState("");
  useEffect(() => {
    if (!query) return;
    fetch(`/api/search?q=${query}`)
      .then((response) => response.json())
      .then((found) => setBest(found.best)); // bug: race
  }, [query]);
  useEffect(() => {
    if (best) navigator.sendBeacon("/api/shown");
  }, [best]);
  return (
    <>
      <input aria-label="Search" value={query} onChange={(event) => setQuery(event.target.value)} />
      <p id="best">{best}</p>
    </>
  );
}
