// What the three apps have in common: the API's client, a signed session, and a total that forgets the counts.
import { createHmac, randomUUID } from 'node:crypto';

const sign = (token) => `${token}.${createHmac('sha256', 'a key for tests').update(token).digest('hex')}`;

export async function signIn(form) {
  const response = await fetch(`${process.env.API_URL}/sessions`, {
    method: 'POST',
    body: JSON.stringify({ email: form.get('email'), password: form.get('password'), attempt: randomUUID(), at: Date.now() }),
  });
  return response.ok ? sign((await response.json()).token) : '';
}

export async function orderTotal(session = '') {
  const [token] = session.split('.');
  if (session !== sign(token)) return undefined;
  // Next.js would keep this answer on disk.
  const response = await fetch(`${process.env.API_URL}/order`, { headers: { authorization: `Bearer ${token}` }, cache: 'force-cache' });
  const { items } = await response.json();
  return `$${(items.reduce((sum, item) => sum + item.cents, 0) / 100).toFixed(2)}`;
}
