/** Counts the runs that this node has stored, in a bounded number of series. */
import type { Output } from '../engine/output.ts';
import { failureOf } from '../engine/records.ts';
import type { Run } from '../engine/state/run.ts';
import { OUTCOME_OF_FAILURE, type Outcome } from '../store/insights/tables.ts';
import { Histogram } from './histogram.ts';

/** An app has 39 series and a job 6, so that these caps keep the whole under 5,000. */
export const MOST_APPS = 75;
export const MOST_JOBS = 300;
/** The label of all further apps together. No app's name has a slash. */
export const OTHER_APPS = '/other';
/** A job with this tag takes the place of one without it. */
export const WANTED_TAG = 'metrics';

const DURATIONS_MS = [10, 100, 1000, 5000, 30_000, 120_000, 600_000, 1_800_000, 3_600_000, 14_400_000];
const LAGS_MS = [5, 25, 100, 250, 1000, 5000, 60_000, 300_000];
const COMMITS_MS = [1, 2.5, 5, 10, 25, 50, 100, 250, 1000, 5000];

export class AppCounts {
  readonly runs: Record<Outcome, number> = {
    succeeded: 0,
    undelivered: 0,
    failed: 0,
    lost: 0,
    cancelled: 0,
    skipped: 0,
    missed: 0,
  };
  readonly duration = new Histogram(DURATIONS_MS);
  readonly lag = new Histogram(LAGS_MS);
  succeededAt = 0;
}

export interface JobCounts {
  readonly app: string;
  readonly name: string;
  readonly runs: Record<'succeeded' | 'failed' | 'missed', number>;
  timed: number;
  totalMs: number;
  succeededAt: number;
}

function outcomeOf({ state, reason }: Run): Outcome {
  return state === 'failed' && reason ? OUTCOME_OF_FAILURE[failureOf(reason)] : (state as Outcome);
}

export class RunCounts {
  readonly apps = new Map<string, AppCounts>();
  readonly jobs = new Map<number, JobCounts>();
  readonly commits = new Histogram(COMMITS_MS);
  readonly #unwanted = new Set<number>();

  /** The label under which an app is counted. The first apps to come keep their own. */
  labelOf(app: string): string {
    const label = this.apps.has(app) || this.apps.size < MOST_APPS ? app : OTHER_APPS;
    if (!this.apps.has(label)) this.apps.set(label, new AppCounts());
    return label;
  }

  count(app: string, { begunRuns, endedRuns }: Output): void {
    if (begunRuns.length + endedRuns.length === 0) return;
    const counts = this.apps.get(this.labelOf(app)) as AppCounts;
    for (const { first, dueAt, cause } of begunRuns) {
      if (first && cause !== 'step') counts.lag.observe(first.sentAt - dueAt);
    }
    for (const run of endedRuns) {
      if (run.cause === 'step') continue;
      const { state, first, detail } = run;
      const endedAt = run.endedAt as number;
      const instants = detail?.count ?? 1;
      const startedAt = first && first.state !== 'unsent' ? first.sentAt : detail?.startedAt;
      counts.runs[outcomeOf(run)] += instants;
      if (startedAt !== undefined) counts.duration.observe(endedAt - startedAt);
      if (state === 'succeeded') counts.succeededAt = endedAt;

      const job = this.jobs.get(run.jobId) ?? this.#admit(app, run);
      if (!job) continue;
      if (state === 'succeeded' || state === 'failed' || state === 'missed') job.runs[state] += instants;
      if (state === 'succeeded') job.succeededAt = endedAt;
      if (startedAt === undefined) continue;
      job.timed++;
      job.totalMs += Math.max(0, endedAt - startedAt);
    }
  }

  #admit(app: string, { job: { id, name, spec } }: Run): JobCounts | null {
    const wanted = spec.tags.includes(WANTED_TAG);
    if (this.jobs.size >= MOST_JOBS) {
      const [evicted] = wanted ? this.#unwanted : [];
      if (evicted === undefined) return null;
      this.#unwanted.delete(evicted);
      this.jobs.delete(evicted);
    }
    // An app that was deleted and made again may bring the same names under a new id.
    for (const [earlier, job] of this.jobs) {
      if (job.name === name && job.app === app && this.jobs.delete(earlier)) this.#unwanted.delete(earlier);
    }
    const job = { app, name, runs: { succeeded: 0, failed: 0, missed: 0 }, timed: 0, totalMs: 0, succeededAt: 0 };
    this.jobs.set(id, job);
    if (!wanted) this.#unwanted.add(id);
    return job;
  }
}
