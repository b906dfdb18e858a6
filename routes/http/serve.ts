import type { ListenAddress } from "../../lib/settings/values.ts";
import type { Handler } from "./dispatch.ts";

export interface Server {
  port: number;
  /** Lets the requests under way finish, and closes the port. */
  stop(): Promise<void>;
}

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
  const underWay = new Set<Promise<Response>>();
  const server = listen(address, (request, { remoteAddr }) => {
    const answer = handler(request, remoteAddr.hostname);
    const forget = (): boolean => underWay.delete(answer);
    underWay.add(answer);
    answer.then(forget, forget);
    return answer;
  });
  return {
    port: server.addr.port,
    async stop(): Promise<void> {
      // Deno's own shutdown waits for answers, but cuts off a body that is still arriving.
      await Promise.allSettled(underWay);
      await server.shutdown();
    },
  };
}
