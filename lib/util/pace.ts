import { setImmediate } from "node:timers";

/** A ping takes several turns of the event loop, and waits about this many ms in each. */
const SLICE = 3;

let sliceEnds = 0;
let nextTurn: Promise<void> | undefined;

/**
 * Long work awaits this between its steps, so that pings go on. All such work shares one slice of each
 * turn of the event loop. Throws once `signal` is aborted.
 */
export function pace(signal?: AbortSignal): Promise<void> | undefined {
  signal?.throwIfAborted();
  if (performance.now() < sliceEnds) return undefined;
  return nextTurn ??= new Promise((resolve) =>
    setImmediate(() => {
      nextTurn = undefined;
      sliceEnds = performance.now() + SLICE;
      resolve();
    })
  );
}
