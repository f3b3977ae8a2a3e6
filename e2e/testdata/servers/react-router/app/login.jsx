import { Form, redirect } from 'react-router';
import { signIn } from '../shared/backend.js';

export async function action({ request }) {
  return redirect('/', { headers: { 'set-cookie': `session=${await signIn(await request.formData())}; Path=/; HttpOnly` } });
}

export default function Login() {
  return (
    <Form method="post">
      <label>Email <input name="email" /></label>
      <label>Password <input name="password" type="password" /></label>
      <button>Sign in</button>
    </Form>
  );
}
