import { redirect } from '@sveltejs/kit';
import { orderTotal } from '$shared/backend.js';

export async function load({ cookies }) {
  return { total: (await orderTotal(cookies.get('session'))) ?? redirect(303, '/login') };
}
