import { sql } from 'kysely';
import type { RunState } from '../../engine/records.ts';
import type { RunRow } from '../tables.ts';
import { type Buckets, bucketsOfApp, MAX_BUCKETS_AT_ONCE, newestOf, ofJob } from './job-buckets.ts';
import type { Reader } from './reader.ts';

export type RecentRun = Pick<RunRow, 'id' | 'job_id' | 'planned_at' | 'ended_at'> & { state: RunState };

/** Busy jobs are done after the first few buckets. Runs older than all these windows are left out. */
const WINDOWS = [8, MAX_BUCKETS_AT_ONCE];
const JOBS_AT_ONCE = 25;

interface Strip {
  jobId: number;
  unread: Buckets | null;
  runs: RecentRun[];
}

/** The latest `count` runs of each job, newest first. */
export async function recentRuns(
  db: Reader,
  jobs: readonly { id: number; appId: number }[],
  count: number,
): Promise<Map<number, RecentRun[]>> {
  if (count === 0) return new Map();
  const appIds = [...new Set(jobs.map((job) => job.appId))];
  const buckets = new Map(await Promise.all(appIds.map(async (id) => [id, await bucketsOfApp(db, id)] as const)));
  const strips = jobs.map((job): Strip => ({ jobId: job.id, unread: buckets.get(job.appId) ?? null, runs: [] }));
  for (let start = 0; start < strips.length; start += JOBS_AT_ONCE) {
    for (const size of WINDOWS) await extend(db, strips.slice(start, start + JOBS_AT_ONCE), size, count);
  }
  return new Map(strips.map(({ jobId, runs }) => [jobId, runs]));
}

async function extend(db: Reader, strips: Strip[], size: number, count: number): Promise<void> {
  const selects = [];
  for (const strip of strips) {
    if (!strip.unread || strip.runs.length === count) continue;
    const window = newestOf(strip.unread, size);
    strip.unread = window.oldest > strip.unread.oldest ? { ...strip.unread, newest: window.oldest - 1 } : null;
    selects.push(sql`select * from (
      select id from belfry_runs where ${ofJob(strip.jobId, window)}
      order by bucket desc, job_id desc, id desc limit ${sql.lit(count - strip.runs.length)}
    ) as strip`);
  }
  if (selects.length === 0) return;
  // The probes read the index alone: asked for more columns, MariaDB fetches a row for each empty bucket too.
  const { rows } = await sql<RecentRun>`
    select run.id, job_id, state, planned_at, ended_at
    from (${sql.join(selects, sql` union all `)}) as found join belfry_runs as run on run.id = found.id
    order by run.id desc`.execute(db);
  for (const strip of strips) strip.runs.push(...rows.filter((run) => run.job_id === strip.jobId));
}
