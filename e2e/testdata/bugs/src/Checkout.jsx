import { useState } from "react";

export function Checkout() {
  const [paid, setPaid] = useState(false);
  return (
    <>
      <button className="pay" onClick={() => setPaid(true)}>Pay</button>
      <p id="state">{paid ? "Paid" : "Open"}</p>
      <div className="notice">Prices include tax</div>
    </>
  );
}
