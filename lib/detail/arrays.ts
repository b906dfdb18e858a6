/** Whole numbers, in the narrowest array that holds them. */
export type Ints = Uint8Array | Uint16Array | Uint32Array;

/** `array` if it has `length` places, or else a longer copy. */
export function withRoom<T extends Ints | Int32Array | Float64Array>(array: T, length: number): T {
  if (length <= array.length) return array;
  const longer = new (array.constructor as new (length: number) => T)(Math.max(length, 2 * array.length));
  longer.set(array);
  return longer;
}

/** Their width in bytes, then all their lowest bytes, all their next, and so on: like bytes compress better. */
export function packInts(ints: Uint32Array): Uint8Array {
  const { length } = ints;
  let bits = 0;
  for (let at = 0; at < length; at++) bits |= ints[at]!;
  const width = bits >>> 8 === 0 ? 1 : bits >>> 16 === 0 ? 2 : 4;
  const bytes = new Uint8Array(1 + width * length);
  bytes[0] = width;
  for (let plane = 0; plane < width; plane++) {
    for (let at = 0, to = 1 + plane * length; at < length; at++) bytes[to + at] = ints[at]! >>> 8 * plane;
  }
  return bytes;
}

export function unpackInts(bytes: Uint8Array): Ints {
  const width = bytes[0]!;
  if (width === 1) return bytes.subarray(1);
  const length = (bytes.length - 1) / width | 0;
  if (width === 2) {
    const ints = new Uint16Array(length);
    for (let at = 0; at < length; at++) ints[at] = bytes[1 + at]! | bytes[1 + length + at]! << 8;
    return ints;
  }
  const ints = new Uint32Array(length);
  for (let plane = 0; plane < width; plane++) {
    for (let at = 0, from = 1 + plane * length; at < length; at++) ints[at]! |= bytes[from + at]! << 8 * plane;
  }
  return ints;
}

/** Two runs of bytes as one, after the first's length. */
export function joinTwo(first: Uint8Array, second: Uint8Array): Uint8Array {
  const bytes = new Uint8Array(4 + first.length + second.length);
  new DataView(bytes.buffer).setUint32(0, first.length, true);
  bytes.set(first, 4);
  bytes.set(second, 4 + first.length);
  return bytes;
}

export function splitTwo(bytes: Uint8Array): [first: Uint8Array, second: Uint8Array] {
  const end = 4 + (bytes[0]! | bytes[1]! << 8 | bytes[2]! << 16 | bytes[3]! << 24);
  return [bytes.subarray(4, end), bytes.subarray(end)];
}
