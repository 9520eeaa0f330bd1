/// <reference lib="esnext.disposable" preserve="true" />

import { addon, bigints, DriftflakeError, type Index, numbers, type Pairs } from "./addon.js";
import { kindOf } from "./options.js";

/** What a call that may wait takes. */
export interface WaitOptions {
  /** Gives up the wait: the call then rejects with the signal's reason. */
  signal?: AbortSignal | undefined;
}

/** A new ID, or how long to wait before asking again. */
export type Attempt =
  { id: bigint; retryAfterMs?: undefined } | { id?: undefined; retryAfterMs: number };

/** An async batch gives the event loop a turn after this many IDs: about a millisecond's work. */
const IDS_PER_TURN = 1 << 18;

const collected = new FinalizationRegistry(addon.freeSource);

/**
 * What a generator and a sequence have in common. When a call has to wait, a plain method blocks its
 * thread, and the `Async` form does not. All of them fail with a {@link DriftflakeError}.
 */
export abstract class Ids<Health = unknown> {
  readonly #index: Index;
  #waiting: Promise<BigInt64Array> | undefined;

  /** @internal */
  constructor(index: Index) {
    this.#index = index;
    collected.register(this, index);
  }

  /** Returns an ID greater than all that this gave before. */
  nextId(): bigint {
    addon.nextId(this.#index);
    return bigints[0];
  }

  /** Returns an ID as decimal text, which is how to put one in JSON. */
  nextString(): string {
    return addon.nextString(this.#index);
  }

  /**
   * Returns an ID as a number. A generator's layout must fit 53 bits, as `yitter` does. A sequence
   * fails once its IDs pass `Number.MAX_SAFE_INTEGER`.
   */
  nextNumber(): number {
    addon.nextNumber(this.#index);
    return numbers[0];
  }

  /** Returns `count` IDs in rising order. */
  nextIds(count: number): BigInt64Array {
    return this.fill(allocate(count));
  }

  /** Fills a buffer with IDs in rising order, and returns it. A failure may leave it part filled. */
  fill<Buffer extends BigInt64Array>(buffer: Buffer): Buffer {
    addon.fill(this.#index, buffer);
    return buffer;
  }

  /** Returns an ID, or says when to come back. Only a strict sequence waits, for its store. */
  tryNextId(): Attempt {
    const answer = addon.tryNextId(this.#index);
    return typeof answer === "bigint" ? { id: answer } : { retryAfterMs: answer };
  }

  /** As {@link nextId}, without blocking the event loop. */
  async nextIdAsync(options?: WaitOptions): Promise<bigint> {
    const signal = options?.signal;
    for (;;) {
      signal?.throwIfAborted();
      const id = addon.nextIdIfReady(this.#index);
      if (id !== undefined) return id;
      if (this.#waiting === undefined) return (await this.#takeOnPool(1, signal))[0];
      // Callers share one wait and its failure, so that they hold one thread of the pool at most.
      await abortable(this.#waiting, signal);
    }
  }

  /** As {@link nextString}, without blocking the event loop. */
  async nextStringAsync(options?: WaitOptions): Promise<string> {
    return String(await this.nextIdAsync(options));
  }

  /** As {@link nextNumber}, without blocking the event loop. */
  async nextNumberAsync(options?: WaitOptions): Promise<number> {
    addon.checkFitsFloat(this.#index);
    return addon.toNumber(await this.nextIdAsync(options));
  }

  /** As {@link nextIds}, without blocking the event loop. */
  async nextIdsAsync(count: number, options?: WaitOptions): Promise<BigInt64Array> {
    return this.fillAsync(allocate(count), options);
  }

  /** As {@link fill}, without blocking the event loop. */
  async fillAsync<Buffer extends BigInt64Array>(
    buffer: Buffer,
    options?: WaitOptions,
  ): Promise<Buffer> {
    // The plain form has the error for this.
    if (kindOf(buffer) !== "BigInt64Array") return this.fill(buffer);
    const [count, signal] = [buffer.length, options?.signal];
    addon.checkBatch(count);
    // Only this thread writes to the buffer, since its owner may transfer or shrink it meanwhile.
    for (let filled = 0; ;) {
      signal?.throwIfAborted();
      if (buffer.length !== count) {
        throw new DriftflakeError(
          "invalid_argument",
          "the buffer changed size while it was being filled",
        );
      }
      const ready = addon.fillReady(this.#index, buffer.subarray(filled, filled + IDS_PER_TURN));
      filled += ready;
      if (filled === count) return buffer;
      if (ready === IDS_PER_TURN) await new Promise(setImmediate);
      else if (this.#waiting) await abortable(this.#waiting, signal);
      else {
        const ids = await this.#takeOnPool(Math.min(count - filled, IDS_PER_TURN), signal);
        if (buffer.length === count) buffer.set(ids, filled);
        filled += ids.length;
      }
    }
  }

  #takeOnPool(most: number, signal: AbortSignal | undefined): Promise<BigInt64Array> {
    this.#waiting = addon.waitForIdsAsync(this.#index, most).finally(() => {
      this.#waiting = undefined;
    });
    return abortable(this.#waiting, signal);
  }

  /** Reports its health. */
  status(): Health {
    return toStatus(addon.status(this.#index));
  }

  /** As {@link status}, without blocking the event loop. */
  async statusAsync(): Promise<Health> {
    return toStatus(await addon.statusAsync(this.#index));
  }

  /** Whether it has been closed. */
  get closed(): boolean {
    return addon.isClosed(this.#index);
  }

  /** Makes waiting and later calls fail. Closing twice is harmless, and so is never closing. */
  close(): void {
    addon.close(this.#index);
  }

  /** As {@link close}, without blocking the event loop. */
  closeAsync(): Promise<void> {
    return addon.closeAsync(this.#index);
  }

  [Symbol.dispose](): void {
    this.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.closeAsync();
  }
}

function allocate(count: number): BigInt64Array {
  return new BigInt64Array(checkBatch(count));
}

/** @internal */
export function checkBatch(count: number): number {
  if (typeof count !== "number") {
    throw new DriftflakeError(
      "invalid_argument",
      `the size of a batch is a number, not ${kindOf(count)}`,
    );
  }
  addon.checkBatch(count);
  return count;
}

function toStatus<Health>(entries: Pairs<unknown>): Health {
  const camelCase = (name: string): string =>
    name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
  return Object.fromEntries(entries.map(([name, value]) => [camelCase(name), value])) as Health;
}

function abortable<T>(promise: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  if (!signal) return promise;
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    promise.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
    signal.addEventListener("abort", abort);
  });
}
