/** One sample, as the Prometheus client takes it. */
export interface Sample {
  readonly labels: Record<string, string | number>;
  readonly value: number;
  /** `_bucket`, `_sum` or `_count`. */
  readonly suffix?: string;
}

/** Plain counters, since a client library hashes its labels on each of the 60,000 observations of a busy second. */
export class Histogram {
  readonly #bounds: readonly number[];
  readonly #counts: Float64Array;
  #sumMs = 0;

  /** The bounds are milliseconds. Samples are in seconds. */
  constructor(bounds: readonly number[]) {
    this.#bounds = [...bounds, Infinity];
    this.#counts = new Float64Array(this.#bounds.length);
  }

  observe(ms: number): void {
    let place = 0;
    while (ms > (this.#bounds[place] as number)) place++;
    (this.#counts[place] as number)++;
    this.#sumMs += Math.max(0, ms);
  }

  samples(labels: Sample['labels']): Sample[] {
    let count = 0;
    const buckets = this.#bounds.map((bound, place) => {
      count += this.#counts[place] as number;
      return { suffix: '_bucket', labels: { ...labels, le: bound === Infinity ? '+Inf' : bound / 1000 }, value: count };
    });
    return [
      ...buckets,
      { suffix: '_sum', labels, value: this.#sumMs / 1000 },
      { suffix: '_count', labels, value: count },
    ];
  }
}
