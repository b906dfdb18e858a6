import type { ListenAddress } from "../lib/settings/values.ts";
import type { Handler } from "./dispatch.ts";

/** Listens at `address`. One with no host is every interface, on IPv6 too where the machine has it. */
export function serve(handler: Handler, { hostname, port }: ListenAddress): Deno.HttpServer<Deno.NetAddr> {
  const listen = (hostname: string): Deno.HttpServer<Deno.NetAddr> =>
    Deno.serve(
      { hostname, port, onListen(): void {} },
      (request, { remoteAddr }) => handler(request, remoteAddr.hostname),
    );
  try {
    try {
      return listen(hostname ?? "::");
    } catch (error) {
      if (hostname !== undefined) throw error;
      return listen("0.0.0.0");
    }
  } catch (cause) {
    throw new Error(`LISTEN_ADDR: cannot listen on ${hostname ?? ""}:${port}`, { cause });
  }
}
