import { cookies } from 'next/headers';
import { redirect } from 'next/navigation';
import { orderTotal } from '../../shared/backend.js';
import Guests from './guests.jsx';

export default async function Order() {
  const total = await orderTotal((await cookies()).get('session')?.value);
  if (!total) redirect('/login');
  return <main><p id="total">{total}</p><Guests /></main>;
}
