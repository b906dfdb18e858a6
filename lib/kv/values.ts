// Values are stored as the bytes of their JSON. KV's own encoding is V8's, and an older Deno cannot read
// what a newer one wrote: Deno Deploy could not read a store that was restored from a current laptop.

const encoder = new TextEncoder();
const decoder = new TextDecoder();

export function encodeValue(value: unknown): Uint8Array {
  return encoder.encode(JSON.stringify(value));
}

/** Decodes an entry's value in place. A counter stays the `KvU64` that it is. */
export function decodeEntry<E extends { value: unknown }>(entry: E): E {
  if (entry.value instanceof Uint8Array) entry.value = JSON.parse(decoder.decode(entry.value));
  return entry;
}

/** The most that clean text takes in a value: three bytes of UTF-8 for each UTF-16 unit. */
export function textBytes(text: string): number {
  return 3 * text.length + 3;
}
