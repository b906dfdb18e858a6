interface Waiter {
  due: number;
  expire(): void;
}

const TICK = 50;

/** A timer for each request and each read costs a tenth of a ping's time, so one timer watches them all. */
const waiting = new Set<Waiter>();
let timer: ReturnType<typeof setTimeout> | undefined;

function tick(): void {
  const now = performance.now();
  for (const waiter of waiting) {
    if (waiter.due > now) continue;
    waiting.delete(waiter);
    waiter.expire();
  }
  timer = waiting.size > 0 ? setTimeout(tick, TICK) : undefined;
}

/** Settles as `work` does, or rejects with `late()` soon after `ms`. The work itself goes on. */
export function withDeadline<T>(work: Promise<T>, ms: number, late: () => Error): Promise<T> {
  return new Promise((resolve, reject) => {
    const waiter: Waiter = { due: performance.now() + ms, expire: () => reject(late()) };
    waiting.add(waiter);
    timer ??= setTimeout(tick, TICK);
    work.then((value) => {
      waiting.delete(waiter);
      resolve(value);
    }, (error: unknown) => {
      waiting.delete(waiter);
      reject(error);
    });
  });
}
