import type { Window } from './window.ts';

/** What one job is to deliver. */
export interface Expected {
  /** How long after each instant of the window it is planned. */
  readonly phaseMs: number;
  /** Deliveries for each instant: more than one for shards and retries. */
  readonly deliveries: number;
}

export interface Verdict {
  expected: number;
  delivered: number;
  missing: number;
  extra: number;
  early: number;
  /** Deliveries under an id that had arrived before. */
  repeated: number;
  lateMs: Record<'p50' | 'p99' | 'max', number | null>;
}

export const handlerOf = (place: number): string => `h${place}`;
export const placeOf = (handler: string): number => Number(handler.slice(1));

/** Every delivery that the executors saw. */
export class Arrivals {
  readonly ids = new Set<number>();
  readonly expected: number;
  readonly #window: Window;
  readonly #jobs: (Expected & { times: number[] })[];
  #repeated = 0;

  constructor(window: Window, jobs: readonly Expected[]) {
    this.#window = window;
    this.#jobs = jobs.map((job) => ({ ...job, times: [] }));
    this.expected = jobs.reduce((sum, { deliveries }) => sum + deliveries * window.fires, 0);
  }

  /** Returns how many the job has had. Those of jobs that are not measured are passed over. */
  note(place: number, attemptId: number): number {
    const job = this.#jobs[place];
    if (!job) return 0;
    if (this.ids.size < this.ids.add(attemptId).size) return job.times.push(Date.now());
    this.#repeated++;
    return job.times.length;
  }

  /**
   * Pairs each job's arrivals with its instants in order. Once a job has lost a run, its later ones
   * therefore count as late: read the lateness only where nothing is missing.
   */
  judge(): Verdict {
    const { start, every, fires, measuredFrom } = this.#window;
    const tally = { expected: this.expected, delivered: this.ids.size, missing: 0, extra: 0, early: 0 };
    const lateness: number[] = [];
    for (const { phaseMs, deliveries, times } of this.#jobs) {
      const due = fires * deliveries;
      tally.missing += Math.max(0, due - times.length);
      tally.extra += Math.max(0, times.length - due);
      for (const [count, time] of times.slice(0, due).entries()) {
        const planned = start + phaseMs + Math.floor(count / deliveries) * every;
        if (time < planned) tally.early++;
        if (planned >= measuredFrom) lateness.push(time - planned);
      }
    }
    const sorted = Float64Array.from(lateness).sort();
    const at = (share: number): number | null =>
      sorted[Math.min(sorted.length - 1, Math.floor(share * sorted.length))] ?? null;
    return { ...tally, repeated: this.#repeated, lateMs: { p50: at(0.5), p99: at(0.99), max: at(1) } };
  }
}
