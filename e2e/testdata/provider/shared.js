self.onconnect = async ({ ports }) => ports[0].postMessage(`${self.name} ${await (await fetch('/answer')).text()}`);
