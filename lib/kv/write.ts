import { encodeValue, textBytes } from "./values.ts";

/** The `denokv` server refuses more, though a local file and Deno Deploy take 100. */
const MAX_CHECKS = 10;

/** A long write is cut at these sizes, which leave room under KV's limits for one more step. */
const FULL = { mutations: 500, keyBytes: 72_000, valueBytes: 150_000 };

const MAX_STEP_BYTES = 795_000;

/** One atomic operation, which knows how close it is to KV's limits. */
export class Write {
  readonly #operation: Deno.AtomicOperation;
  #checks = 0;
  #keyBytes = 0;
  #valueBytes = 0;
  mutations = 0;

  constructor(operation: Deno.AtomicOperation) {
    this.#operation = operation;
  }

  /** Whether it is time to commit and start another. */
  get full(): boolean {
    return this.mutations >= FULL.mutations || this.#keyBytes >= FULL.keyBytes || this.#valueBytes >= FULL.valueBytes;
  }

  check({ key, versionstamp }: Deno.AtomicCheck): this {
    if (++this.#checks > MAX_CHECKS) throw new RangeError(`Cannot commit with more than ${MAX_CHECKS} checks`);
    this.#operation.check({ key, versionstamp });
    return this;
  }

  /** Whether values of this size, at most 790,000 bytes, can be added in one step. */
  hasRoomFor(bytes: number): boolean {
    return this.#keyBytes + this.#valueBytes + bytes <= MAX_STEP_BYTES;
  }

  /** `expireIn` is in ms, and is only the earliest time at which KV deletes the key. */
  set(key: Deno.KvKey, value: unknown, { expireIn }: { expireIn?: number } = {}): this {
    const bytes = encodeValue(value);
    this.#operation.set(key, bytes, {
      expireIn: expireIn === undefined ? undefined : Math.max(1, Math.ceil(expireIn)),
    });
    this.#valueBytes += bytes.length;
    return this.#added(key);
  }

  /** Adds to a counter. Counters wrap at 2^64, which is how a negative amount subtracts. */
  sum(key: Deno.KvKey, amount: number): this {
    this.#operation.sum(key, BigInt.asUintN(64, BigInt(amount)));
    return this.#added(key);
  }

  setCounter(key: Deno.KvKey, count: number): this {
    this.#operation.set(key, new Deno.KvU64(BigInt(count)));
    return this.#added(key);
  }

  delete(key: Deno.KvKey): this {
    this.#operation.delete(key);
    return this.#added(key);
  }

  /** For `Db.commit`, which adds the deadline. */
  send(): Promise<Deno.KvCommitResult | Deno.KvCommitError> {
    return this.#operation.commit();
  }

  #added(key: Deno.KvKey): this {
    this.mutations++;
    for (const part of key) this.#keyBytes += typeof part === "string" ? textBytes(part) : 9;
    return this;
  }
}
