import { useEffect, useState } from "react";

export function useAnswer(path) {
  const [answer, setAnswer] = useState(null);
  useEffect(() => {
    fetch(path).then((response) => response.json()).then(setAnswer);
  }, [path]);
  return answer;
}
