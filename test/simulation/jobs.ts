/** Random jobs. A new kind of job is one more case in `randomWork`, and its rules are one more file in checks/. */
import { ROUTES } from '../../src/engine/action-spec.ts';
import { type JobSpec, jobSpec } from '../../src/engine/job-spec.ts';
import type { Random } from './world/random.ts';
import { EPOCH } from './world/time.ts';

export const STEP_NAMES = ['a', 'b', 'c', 'd'];

export interface JobSetting {
  readonly random: Random;
  /** The seconds in a unit of time: 1, or a multiple of 60. */
  readonly unit: number;
  /** An interval with no `from` is anchored anew when a clock is corrected, which no oracle could follow. */
  readonly anchorsIntervals: boolean;
  /** References to the jobs that it may start. */
  readonly others: readonly string[];
}

function duration({ random, unit }: JobSetting, leastUnits: number, mostUnits: number): string {
  return `${random.spread(leastUnits, mostUnits) * unit}s`;
}

function randomSchedule(setting: JobSetting): object | undefined {
  const { random, unit, anchorsIntervals } = setting;
  const ahead = (): string => new Date(Date.now() + random.int(5, 90) * unit * 1000).toISOString();
  const extras = {
    jitter: random.chance(0.15) ? duration(setting, 1, 5) : undefined,
    end: random.chance(0.1) ? ahead() : undefined,
  };
  const from = anchorsIntervals || random.chance(0.3) ? new Date(EPOCH - random.int(0, 9999)).toISOString() : undefined;
  const step = random.pick([1, 2, 3, 5, 10, 30]);
  return random.pick([
    { cron: unit === 1 ? `0/${step} * * * * ?` : '0 0/30 * * * ?', ...extras },
    { every: duration(setting, 1, 8), from, ...extras },
    { every: duration(setting, 2, 200), from, ...extras },
    { delay: duration(setting, 1, 8), ...extras },
    random.pick([{ at: ahead() }, undefined]),
  ]);
}

function randomAction(setting: JobSetting): object {
  const { random } = setting;
  const route = random.pick([...ROUTES, 'broadcast']);
  const retry = { times: random.int(1, 3), delay: duration(setting, 1, 3), backoff: 2, lost: random.chance(0.5) };
  return {
    handler: `h${random.int(1, 6)}`,
    route,
    shards: route !== 'broadcast' && random.chance(0.25) ? random.int(2, 4) : 1,
    parallel: random.chance(0.1) ? random.int(1, 2) : undefined,
    timeout: random.chance(0.4) ? duration(setting, 1, 6) : undefined,
    retry: random.chance(0.5) ? retry : undefined,
  };
}

function randomStep(setting: JobSetting, earlier: string[]): object {
  const { random, others } = setting;
  const needs = earlier.filter(() => random.chance(0.6));
  const action = random.pick([
    randomAction(setting),
    randomAction(setting),
    randomAction(setting),
    others.length > 0 ? { job: random.pick(others) } : randomAction(setting),
    random.pick([{ wait: duration(setting, 1, 3) }, { wait: 'approval', timeout: duration(setting, 1, 4) }]),
  ]);
  return {
    ...action,
    needs,
    when: needs.length > 0 && random.chance(0.3) ? random.pick(['failure', 'always']) : 'success',
  };
}

function randomWork(setting: JobSetting): object {
  const { random } = setting;
  if (random.chance(0.75)) {
    return { ...randomAction(setting), concurrency: random.pick([1, 1, 1, 2, 3, 'per-executor', 'per-executor']) };
  }
  const names = STEP_NAMES.slice(0, random.int(1, STEP_NAMES.length));
  return {
    steps: Object.fromEntries(names.map((name, place) => [name, randomStep(setting, names.slice(0, place))])),
    concurrency: random.pick([1, 1, 2]),
    timeout: random.chance(0.3) ? duration(setting, 2, 10) : undefined,
  };
}

export function randomJob(setting: JobSetting): JobSpec {
  const { random, others } = setting;
  return jobSpec.parse({
    ...randomWork(setting),
    schedule: randomSchedule(setting),
    overlap: random.pick(['queue', 'skip', 'replace']),
    queue: random.pick([0, 2, 5]),
    misfire: random.pick(['once', 'skip', 'all']),
    grace: duration(setting, 1, 20),
    // biome-ignore lint/suspicious/noThenProperty: the job's own field
    then: others.length > 0 && random.chance(0.25) ? [random.pick(others)] : [],
  });
}

/** The job with some of its settings drawn anew. */
export function randomEdit(spec: JobSpec, setting: JobSetting): JobSpec {
  const drawn = randomJob(setting);
  const { schedule, overlap, then, misfire } = drawn;
  const allButTheSchedule = { ...drawn, schedule: spec.schedule };
  const changes = [{ schedule }, { schedule }, { enabled: !spec.enabled }, { overlap, misfire }, { then }];
  return setting.random.pick([allButTheSchedule, ...changes.map((change) => ({ ...spec, ...change }))]);
}
