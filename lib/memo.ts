import { LRUCache } from "lru-cache";

const MAX_ENTRIES = 5000;
const MAX_KEY_LENGTH = 512;

/** Remembers recent results of a pure function of a string, in bounded memory. */
export function memo<T>(compute: (key: string) => T): (key: string) => T {
  const cache = new LRUCache<string, { result: T }>({ max: MAX_ENTRIES });
  return (key) => {
    if (key.length > MAX_KEY_LENGTH) return compute(key);
    let entry = cache.get(key);
    if (!entry) cache.set(key, entry = { result: compute(key) });
    return entry.result;
  };
}
