import { LRUCache } from 'lru-cache';

const MAX_KEYS = 50_000;

/** Lets each key spend a burst, and then one more per interval. Memory is bounded. */
export class Allowance {
  /** When each key's allowance is whole again, on the monotonic clock. */
  readonly #wholeAt = new LRUCache<string, number>({ maxSize: MAX_KEYS, sizeCalculation: () => 1 });
  readonly #burst: number;
  readonly #intervalMs: number;

  constructor(burst: number, intervalMs: number) {
    this.#burst = burst;
    this.#intervalMs = intervalMs;
  }

  /** How long until the key may spend again. 0 means now. */
  waitMs(key: string): number {
    return Math.max(0, this.#owedMs(key) - (this.#burst - 1) * this.#intervalMs);
  }

  spend(key: string): void {
    this.#wholeAt.set(key, performance.now() + this.#owedMs(key) + this.#intervalMs);
  }

  #owedMs(key: string): number {
    return Math.max(0, (this.#wholeAt.get(key) ?? 0) - performance.now());
  }
}
