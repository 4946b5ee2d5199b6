/** Random jobs. A new kind of job is one more entry in `ACTIONS`, and its rules are one more file in checks/. */

import { ROUTES } from '../../src/engine/action-spec.ts';
import { type JobSpec, jobSpec } from '../../src/engine/job-spec.ts';
import type { Random } from './world/random.ts';
import { EPOCH } from './world/time.ts';

export interface JobSetting {
  readonly random: Random;
  /** How many seconds the job's unit of time is: 1 or 60, or a multiple of 60 that keeps crons within the hour. */
  readonly unit: number;
  /** An interval with no `from` is anchored anew when a clock is corrected, which no oracle could follow. */
  readonly anchorsIntervals: boolean;
  /** References to the jobs that it may start. */
  readonly others: readonly string[];
}

const ACTIONS: readonly ((setting: JobSetting) => object)[] = [({ random }) => ({ handler: `h${random.int(1, 6)}` })];

function randomSchedule({ random, unit, anchorsIntervals }: JobSetting): object | undefined {
  const units = (least: number, most: number): string => `${random.spread(least, most) * unit}s`;
  const ahead = (): string => new Date(Date.now() + random.int(5, 90) * unit * 1000).toISOString();
  const extras = {
    jitter: random.chance(0.15) ? units(1, 5) : undefined,
    end: random.chance(0.1) ? ahead() : undefined,
  };
  const from = anchorsIntervals || random.chance(0.3) ? new Date(EPOCH - random.int(0, 9999)).toISOString() : undefined;
  const step = random.pick([1, 2, 3, 5, 10, 30]);
  return random.pick([
    { cron: unit === 1 ? `0/${step} * * * * ?` : `0 0/${Math.max(step, 10)} * * * ?`, ...extras },
    { every: units(1, 8), from, ...extras },
    { every: units(2, 200), from, ...extras },
    { delay: units(1, 8), ...extras },
    random.pick([{ at: ahead() }, undefined]),
  ]);
}

export function randomJob(setting: JobSetting): JobSpec {
  const { random, unit, others } = setting;
  const units = (least: number, most: number): string => `${random.spread(least, most) * unit}s`;
  const route = random.pick([...ROUTES, 'broadcast']);
  return jobSpec.parse({
    ...random.pick(ACTIONS)(setting),
    schedule: randomSchedule(setting),
    route,
    shards: route !== 'broadcast' && random.chance(0.25) ? random.int(2, 4) : 1,
    concurrency: random.pick([1, 1, 1, 2, 3, 'per-executor', 'per-executor']),
    overlap: random.pick(['queue', 'skip', 'replace']),
    queue: random.pick([0, 2, 10]),
    misfire: random.pick(['once', 'skip', 'all']),
    grace: units(1, 20),
    timeout: random.chance(0.4) ? units(1, 6) : undefined,
    retry: random.chance(0.5)
      ? { times: random.int(1, 3), delay: units(1, 3), backoff: random.int(1, 2), lost: random.chance(0.5) }
      : undefined,
    // biome-ignore lint/suspicious/noThenProperty: the job's own field
    then: others.length > 0 && random.chance(0.25) ? [random.pick(others)] : [],
  });
}

/** The job with a few of its settings drawn anew. */
export function randomEdit(spec: JobSpec, setting: JobSetting): JobSpec {
  const { random } = setting;
  const drawn = randomJob(setting);
  const { schedule, route, shards, overlap, retry, timeout, then, concurrency, handler } = drawn;
  const changes = [
    { schedule },
    { schedule },
    { enabled: !spec.enabled },
    { route, shards },
    { overlap, retry, timeout },
    { then },
    { concurrency },
    { handler },
  ];
  return { ...spec, ...random.pick<Partial<JobSpec>>(changes) };
}
