/** Writes apps, jobs and history straight into an empty database, far faster than the API could. */
import { type JobSpec, jobSpec } from '../../src/engine/job-spec.ts';
import type { JobRecord } from '../../src/engine/records.ts';
import { findOrCreateApp } from '../../src/store/apps.ts';
import type { Database, Value } from '../../src/store/database.ts';
import { takeNumbers } from '../../src/store/installation.ts';
import { CURSOR_COLUMNS, cursorValues, JOB_COLUMNS, jobValues } from '../../src/store/job-rows.ts';
import { RUN_COLUMNS, runValues } from '../../src/store/run-rows.ts';
import { handlerOf } from '../load/arrivals.ts';
import type { Window } from '../load/window.ts';
import { appName, HUNG_APP, type JobFields, OLD_JOB, type Shape } from './shape.ts';

const ROWS_PER_COMMIT = 10_000;
const HOUR_MS = 3_600_000;
/** The server's default. */
const RETENTION_MS = 30 * 24 * HOUR_MS;
const FAILED_RUNS = 10;
const FAR_AHEAD = { schedule: { cron: '0 0 3 1 1 ? 2099', zone: 'UTC' }, nextAt: Date.UTC(2099, 0, 1, 3) };

interface JobSet {
  readonly count: number;
  readonly firstId: number;
  readonly appIds: readonly number[];
  readonly variants: readonly JobFields[];
  readonly schedule: JobFields['schedule'];
  readonly nextAt: number;
  nameOf(place: number): string;
}

export interface Seeded {
  readonly appIds: readonly number[];
  /** The measured jobs have the ids from here on. */
  readonly firstJobId: number;
}

/** Makes each part's rows while the part before is being written. */
async function inParts(count: number, write: (places: number[]) => Promise<void>): Promise<void> {
  let writing: Promise<unknown> = Promise.resolve();
  for (let from = 0; from < count; from += ROWS_PER_COMMIT) {
    const next = write(Array.from({ length: Math.min(ROWS_PER_COMMIT, count - from) }, (_, place) => from + place));
    next.catch(() => {});
    await writing;
    writing = next;
  }
  await writing;
}

async function addApp(database: Database, name: string): Promise<number> {
  const by = { name: 'bench', origin: null, reason: null };
  return (await findOrCreateApp(database, name, { nodeId: 'none', by, now: Date.now() })).id;
}

function addJobs(
  database: Database,
  { count, firstId, appIds, variants, schedule, nextAt, nameOf }: JobSet,
): Promise<void> {
  const specs = variants.map((fields) => jobSpec.parse({ handler: 'any', schedule, ...fields }));
  const savedAt = Math.min(Date.now(), nextAt - 1);
  return inParts(count, (places) => {
    const rows: Record<'jobs' | 'versions' | 'cursors', Value[][]> = { jobs: [], versions: [], cursors: [] };
    for (const place of places) {
      const name = nameOf(place);
      const spec = {
        ...(specs[place % specs.length] as JobSpec),
        handler: variants[place % specs.length]?.handler ?? name,
      };
      const cursor = {
        nextAt,
        wakeAt: nextAt,
        movedAt: savedAt,
        pausedFrom: null,
        spent: null,
        lingering: null,
        trouble: null,
      };
      const times = { anchorAt: savedAt, createdAt: savedAt, updatedAt: savedAt, archivedAt: null };
      const job: JobRecord = { id: firstId + place, name, version: 1, spec, paused: false, cursor, ...times };
      const appId = appIds[place % appIds.length] as number;
      rows.jobs.push(jobValues(appId, job));
      rows.cursors.push(cursorValues(appId, job));
      rows.versions.push([job.id, 1, JSON.stringify(spec), savedAt, 'bench']);
    }
    return database.commit([
      { kind: 'insert', table: 'belfry_jobs', columns: JOB_COLUMNS, rows: rows.jobs },
      { kind: 'insert', table: 'belfry_cursors', columns: CURSOR_COLUMNS, rows: rows.cursors },
      {
        kind: 'insert',
        table: 'belfry_job_versions',
        columns: ['job_id', 'version', 'spec', 'saved_at', 'saved_by'],
        rows: rows.versions,
      },
    ]);
  });
}

async function addIdleJobs(
  database: Database,
  appIds: readonly number[],
  count: number,
  nameOf: JobSet['nameOf'],
): Promise<number> {
  const firstId = await takeNumbers(database, 'job', count);
  await addJobs(database, { count, firstId, appIds, variants: [{}], nameOf, ...FAR_AHEAD });
  return firstId;
}

async function addHistory(database: Database, shape: Shape, { appIds, firstJobId }: Seeded): Promise<void> {
  const { history, jobs, expiredShare } = shape;
  const oldJobId = await addIdleJobs(database, appIds, 1, () => OLD_JOB);
  const firstId = await takeNumbers(database, 'run', history);
  const last = Date.now() - 1000;
  const step = (RETENTION_MS - HOUR_MS) / (1 - expiredShare) / history;
  const failEvery = Math.ceil(history / FAILED_RUNS);
  const rowAt = (place: number): Value[] => {
    const id = firstId + place;
    const at = Math.round(last - (history - place) * step);
    const [jobId, appId] =
      place % 10 === 5 ? [oldJobId, appIds[0]] : [firstJobId + (place % jobs), appIds[(place % jobs) % appIds.length]];
    const failed = (place + 1) % failEvery === 0;
    const [state, reason] = failed ? (['failed', 'handler'] as const) : (['succeeded', null] as const);
    const endedAt = at + 20;
    return runValues(
      appId as number,
      { id, jobId, version: 1, cause: 'schedule', plannedAt: at, listedAt: at, state, reason, endedAt, detail: null },
      {
        id,
        runId: id,
        shard: 0,
        number: 1,
        state,
        reason,
        // No log is ever asked of an address like this, as it would be of a URL.
        executor: 'dial-out:gone:1:00000000',
        sentAt: at,
        sends: 1,
        endedAt,
        message: null,
        final: false,
        late: null,
        unreported: false,
        repeated: false,
      },
    );
  };
  await inParts(history, (places) =>
    database.commit([{ kind: 'insert', table: 'belfry_runs', columns: RUN_COLUMNS, rows: places.map(rowAt) }]),
  );
}

/** All that does not depend on when the window starts. */
export async function seedBackground(database: Database, shape: Shape): Promise<Seeded> {
  const appIds: number[] = [];
  for (let place = 0; place < shape.apps; place++) appIds.push(await addApp(database, appName(place)));
  const seeded = { appIds, firstJobId: await takeNumbers(database, 'job', shape.jobs) };
  await addIdleJobs(database, appIds, shape.idle, (place) => `idle-${place}`);
  if (shape.history > 0) await addHistory(database, shape, seeded);
  return seeded;
}

/** The jobs that fire in the window, or without one, that are an hour overdue. */
export async function seedLoad(
  database: Database,
  shape: Shape,
  { appIds, firstJobId }: Seeded,
  window: Window | null,
): Promise<void> {
  const iso = (instant: number): string => new Date(instant).toISOString();
  const nextAt = window?.start ?? Math.floor((Date.now() - HOUR_MS) / 1000) * 1000;
  const schedule = window
    ? { cron: '* * * * * ?', start: iso(nextAt), end: iso(window.end - 1) }
    : { every: '39600s', from: iso(nextAt) };
  const common = { variants: shape.variants, schedule, nextAt };
  await addJobs(database, { ...common, count: shape.jobs, firstId: firstJobId, appIds, nameOf: handlerOf });
  if (shape.hungJobs === 0) return;
  const hung = {
    appIds: [await addApp(database, HUNG_APP)],
    firstId: await takeNumbers(database, 'job', shape.hungJobs),
  };
  await addJobs(database, { ...common, ...hung, count: shape.hungJobs, nameOf: (place) => `hung-${place}` });
}
