import { useAnswer } from "./useAnswer.js";

export function Profile() {
  const user = useAnswer("/api/me");
  if (!user) return null;
  const city = user.address.city; // bug: throw
  return <p id="city" title={city}>{user.name} lives in {city}</p>;
}
