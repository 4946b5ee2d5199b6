/** A series of instants in epoch milliseconds, before start and end dates apply. See `Schedule`. */
export interface Series {
  /** Infinity if there is none. */
  next(after: number): number;
  count(after: number, through: number): number;
  /** Minus infinity if there is none. */
  last(after: number, through: number): number;
  isDoubtful?(at: number): boolean;
}

/** `first`, and every `period` after it. */
export class Interval implements Series {
  readonly #first: number;
  readonly #period: number;

  constructor(first: number, period: number) {
    this.#first = first;
    this.#period = period;
  }

  next(after: number): number {
    return this.#first + this.#countThrough(after) * this.#period;
  }

  count(after: number, through: number): number {
    return Math.max(0, this.#countThrough(through) - this.#countThrough(after));
  }

  last(after: number, through: number): number {
    return this.count(after, through) > 0 ? this.next(through) - this.#period : Number.NEGATIVE_INFINITY;
  }

  #countThrough(instant: number): number {
    return instant < this.#first ? 0 : Math.floor((instant - this.#first) / this.#period) + 1;
  }
}
