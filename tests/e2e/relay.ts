import { connect, createServer } from "node:net";

/**
 * A TCP relay to a real server on loopback, which adds `delay` ms to each round trip. `onRequest` sees what the client
 * sends, and may give `"refuse"`.
 */
export async function startRelay(port, { delay = 0 } = {}) {
  const sockets = new Set();
  const relay = { onRequest: () => {} };
  const server = createServer((client) => {
    const target = connect(port, "127.0.0.1");
    const cut = () => [client, target].forEach((socket) => socket.destroy());
    const pass = (bytes) => delay > 0 ? setTimeout(() => target.write(bytes), delay) : target.write(bytes);
    client.on("data", (bytes) => relay.onRequest(bytes.toString("latin1")) === "refuse" ? cut() : pass(bytes));
    target.pipe(client);
    for (const socket of [client, target]) sockets.add(socket.setNoDelay().on("error", cut).on("close", cut));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  return Object.assign(relay, {
    url: `http://127.0.0.1:${server.address().port}`,
    [Symbol.dispose]() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  });
}
