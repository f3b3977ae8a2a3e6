import { useCallback, useState } from "react";

export function Votes() {
  const [votes, setVotes] = useState(0);
  const vote = useCallback(() => setVotes(votes + 1), []); // bug: stale
  return (
    <>
      <button onClick={vote}>Vote</button>
      <p id="votes">{votes} votes</p>
    </>
  );
}
