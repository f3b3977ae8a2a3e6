import { redirect } from '@sveltejs/kit';
import { signIn } from '$shared/backend.js';

export const actions = {
  async default({ request, cookies }) {
    cookies.set('session', await signIn(await request.formData()), { path: '/', secure: false });
    redirect(303, '/');
  },
};
