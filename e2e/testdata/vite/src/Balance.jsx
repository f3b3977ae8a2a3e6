export default function Balance({ invoices }) {
  const due = invoices.reduce((sum, invoice) => sum + invoice.due, 0);
  if (typeof due !== "number") console.error("The balance is not a number");
  return <p data-testid="balance">Balance: ${due}</p>;
}
