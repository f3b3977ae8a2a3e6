import { cookies } from 'next/headers';
import { redirect } from 'next/navigation';
import { signIn } from '../../shared/backend.js';

export default function Login() {
  async function submit(form) {
    'use server';
    (await cookies()).set('session', await signIn(form), { httpOnly: true });
    redirect('/');
  }
  return (
    <form action={submit}>
      <label>Email <input name="email" /></label>
      <label>Password <input name="password" type="password" /></label>
      <button>Sign in</button>
    </form>
  );
}
