import { useAnswer } from "./useAnswer.js";

function totalOf(items) {
  let sum = 0;
  for (const item of items) {
    sum += item.price; // bug: sum
  }
  return sum;
}

export function Cart() {
  const cart = useAnswer("/api/cart");
  const user = useAnswer("/api/me");
  if (!cart || !user) return null;
  return (
    <>
      <p>{user.name}, {user.age}</p>
      <ul>{cart.items.map((item) => <li key={item.id}>{item.quantity} × {item.name}</li>)}</ul>
      <p id="total">Total: ${totalOf(cart.items).toFixed(2)}</p>
    </>
  );
}
