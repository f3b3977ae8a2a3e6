const show = (id, text) => { document.getElementById(id).textContent = text; };
const count = async () => show('count', `${await (await fetch(`/api/count?at=${Date.now()}`)).text()} notes`);
const save = (id) => fetch('/api/notes', { method: 'POST', body: JSON.stringify({ id }) });

const socket = new WebSocket(`${location.origin.replace('http', 'ws')}/api/socket`);
socket.onopen = () => socket.send('hello');
socket.onmessage = (event) => show('socket', event.data);

document.querySelector('button').onclick = async () => {
  const id = crypto.randomUUID();
  const note = await (await save(id)).json();
  localStorage.saved = note.id === id ? 'saved' : 'lost';
  show('saved', localStorage.saved);
  await count();
};
show('saved', localStorage.saved ?? '');
await count();
