import { useState } from 'react';
import { redirect } from 'react-router';
import { orderTotal } from '../shared/backend.js';
import { oneMore } from '../shared/guests.js';

export async function loader({ request }) {
  const total = await orderTotal(request.headers.get('cookie')?.match(/session=([^;]*)/)?.[1]);
  return total ? { total } : redirect('/login');
}

export default function Order({ loaderData }) {
  const [guests, setGuests] = useState(2);
  return (
    <main>
      <p id="total">{loaderData.total}</p>
      <p><button onClick={() => setGuests(oneMore(guests))}>Add a guest</button> <output id="guests">{guests}</output></p>
    </main>
  );
}
