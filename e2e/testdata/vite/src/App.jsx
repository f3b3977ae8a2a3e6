import { lazy, Suspense, useEffect, useState } from "react";

const Balance = lazy(() => import("./Balance.jsx"));

export default function App() {
  const [invoices, setInvoices] = useState([]);
  const [payments, setPayments] = useState(0);

  // The same read has another answer after a payment, and strict mode sends the first one twice.
  useEffect(() => {
    const leaving = new AbortController();
    fetch(`/api/invoices?t=${Date.now()}`, { signal: leaving.signal })
      .then((response) => response.json())
      .then(setInvoices)
      .catch((error) => {
        if (error.name !== "AbortError") throw error;
      });
    return () => leaving.abort();
  }, [payments]);

  async function pay(id) {
    await fetch("/api/payments", { method: "POST", body: JSON.stringify({ invoice: id, key: crypto.randomUUID() }) });
    setPayments((count) => count + 1);
  }

  return (
    <main>
      <h1>Invoices</h1>
      <ul>
        {invoices.map(({ id, paid }) => (
          <li key={id} data-testid={id}>
            {id} {paid ? "paid" : <button onClick={() => pay(id)}>Pay {id}</button>}
          </li>
        ))}
      </ul>
      <Suspense>
        <Balance invoices={invoices} />
      </Suspense>
    </main>
  );
}
