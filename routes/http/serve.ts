import { setTimeout as sleep } from "node:timers/promises";
import type { ListenAddress } from "../../lib/settings/values.ts";
import type { Handler } from "./dispatch.ts";

export interface Server {
  port: number;
  /** Lets the requests under way finish, and closes the port. */
  stop(): Promise<void>;
}

/** A busy server is never idle, so a stop waits at most this long for that. */
const IDLE_WAIT = 2000;

/** An address with no host is every interface, on IPv6 too where the machine has it. */
function listen(
  { hostname, port }: ListenAddress,
  handler: Deno.ServeHandler<Deno.NetAddr>,
): Deno.HttpServer<Deno.NetAddr> {
  try {
    return Deno.serve({ hostname: hostname ?? "::", port, onListen(): void {} }, handler);
  } catch (cause) {
    if (hostname === undefined) return listen({ hostname: "0.0.0.0", port }, handler);
    throw new Error(`LISTEN_ADDR: cannot listen on ${hostname}:${port}`, { cause });
  }
}

export function serve(handler: Handler, address: ListenAddress): Server {
  let underWay = 0;
  let onIdle: (() => void) | undefined;
  function ended(): void {
    if (--underWay === 0) onIdle?.();
  }
  const server = listen(address, (request, { remoteAddr }) => {
    const answer = handler(request, remoteAddr.hostname);
    underWay++;
    answer.then(ended, ended);
    return answer;
  });
  return {
    port: server.addr.port,
    async stop(): Promise<void> {
      // Deno's own shutdown waits for answers, but cuts off a body that is still arriving.
      if (underWay > 0) await Promise.race([new Promise<void>((resolve) => onIdle = resolve), sleep(IDLE_WAIT)]);
      await server.shutdown();
    },
  };
}
