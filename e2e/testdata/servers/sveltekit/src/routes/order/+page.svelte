<script>
  import { oneMore } from '$shared/guests.js';

  const { data } = $props();
  let guests = $state(2);
</script>

<p id="total">{data.total}</p>
<p><button onclick={() => (guests = oneMore(guests))}>Add a guest</button> <output id="guests">{guests}</output></p>
