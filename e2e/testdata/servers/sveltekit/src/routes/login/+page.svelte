<script>
  import { enhance } from '$app/forms';
</script>

<form method="post" use:enhance>
  <label>Email <input name="email" /></label>
  <label>Password <input name="password" type="password" /></label>
  <button>Sign in</button>
</form>
