fetch(`/answer?id=${crypto.randomUUID()}`).then((r) => r.text()).then(postMessage);
