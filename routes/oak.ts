// All that knows Oak. Its npm build believes that it runs on Node, so it gets neither the listener nor
// the responses: its `listen` reports the server's own address as the peer, its `fetch` trusts a header
// for it, and Deno.serve refuses its Response. Its import also warns about `send()`, which is not used.
import { METHODS } from "node:http";
import type { RouterContext } from "@oak/oak";

const { warn } = console;
console.warn = (): void => {};
const { Application, Router } = await import("@oak/oak");
console.warn = warn;

export interface Match<T> {
  /** Undefined if no path fits. */
  target: T | undefined;
  url: URL;
  params: Record<string, string | undefined>;
}

/** Gives a function that routes a request by Oak's path patterns. It gives undefined for a malformed URL. */
export function oakRouter<T>(targets: ReadonlyMap<string, T>): (request: Request) => Promise<Match<T> | undefined> {
  const matches = new Map<unknown, Match<T>>();
  const router = new Router();
  for (const [path, target] of targets) {
    router.add(METHODS as Parameters<typeof router.add>[0], path, ({ request, params }) => {
      matches.set(request.source, { target, url: request.url, params });
    });
  }
  const dispatch = router.routes();
  const app = new Application({ contextState: "empty", logErrors: false });
  app.use((context) => {
    context.respond = false;
    const { url, source } = context.request;
    // Left to itself, Oak decodes the path and then each parameter again.
    (context as RouterContext<string>).routerPath = url.pathname;
    return dispatch(context, () => Promise.resolve(matches.set(source, { target: undefined, url, params: {} })));
  });

  return async (request) => {
    await app.handle(request as unknown as Parameters<typeof app.handle>[0]);
    const match = matches.get(request);
    matches.delete(request);
    return match;
  };
}
