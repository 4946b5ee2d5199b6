/** What is wrong now, read from the index of runs that have not succeeded. */
import { sql } from 'kysely';
import type { RunState } from '../../engine/records.ts';
import { type AppScope, among, inScope, NOT_A_STEP, type Reader } from '../queries/reader.ts';
import { recentRuns } from '../queries/recent-runs.ts';
import { type DescribedRun, describeRuns } from '../queries/runs.ts';

export const CONCERNS = ['failing', 'stuck', 'late', 'missed', 'waiting', 'running'] as const;
export type ConcernKind = (typeof CONCERNS)[number];

/** No more runs of one kind are looked at, so that a bad day costs the same as a good one. */
export const MOST_LOOKED_AT = 5000;
const JOBS_SHOWN = 8;
const LATE_MS = 60_000;
const STUCK_MS = 3_600_000;
const WAITS_ASKED_FOR = `'delayed', 'retry-delay', 'backfill', 'timer', 'approval', 'signal'`;
const RECENT_MS = 86_400_000;

export interface Concern {
  runs: number;
  jobs: number;
  /** For each of the latest jobs: its newest such run, how many it has, and whether it has succeeded since. */
  examples: { run: DescribedRun; runs: number; recovered: boolean }[];
}

interface JobCount {
  run_id: number;
  runs: number;
  all_runs: number;
  all_jobs: number;
}

export async function readConcerns(db: Reader, scope: AppScope, now: number): Promise<Record<ConcernKind, Concern>> {
  const find = (state: RunState, condition = '1 = 1'): Promise<JobCount[]> => countByJob(db, scope, state, condition);
  const [failing, missed, stuck, late, waiting, running] = await Promise.all([
    find('failed', `listed_at >= ${now - RECENT_MS}`),
    find('missed', `listed_at >= ${now - RECENT_MS}`),
    find('running', `listed_at < ${now - STUCK_MS} and sent_at < ${now - STUCK_MS}`),
    find('waiting', `listed_at < ${now - LATE_MS} and coalesce(reason, '') not in (${WAITS_ASKED_FOR})`),
    find('waiting'),
    find('running'),
  ]);
  const ids = [failing, missed, stuck, late, waiting, running].flat().map((job) => job.run_id);
  const rows = await db
    .selectFrom('belfry_runs')
    .selectAll()
    .where(among(sql.ref('id'), ids))
    .execute();
  const runs = new Map((await describeRuns(db, rows)).map((run) => [run.id, run]));
  const recovered = await recoveredAmong(
    db,
    failing.flatMap((job) => runs.get(job.run_id) ?? []),
  );

  const concern = (jobs: JobCount[]): Concern => ({
    runs: jobs[0]?.all_runs ?? 0,
    jobs: jobs[0]?.all_jobs ?? 0,
    examples: jobs.flatMap((job) => {
      const run = runs.get(job.run_id);
      return run ? { run, runs: job.runs, recovered: recovered.has(run.id) } : [];
    }),
  });
  return {
    failing: concern(failing),
    stuck: concern(stuck),
    late: concern(late),
    missed: concern(missed),
    waiting: concern(waiting),
    running: concern(running),
  };
}

async function countByJob(db: Reader, scope: AppScope, state: RunState, condition: string): Promise<JobCount[]> {
  // The partial index serves only if its own condition is spelt out. `+ 0` keeps planners off the app's index.
  const inApps = scope ? among(sql`app_id + 0`, scope) : sql`1 = 1`;
  const { rows } = await sql<JobCount>`
    select max(id) as run_id, count(*) as runs, sum(count(*)) over () as all_runs, count(*) over () as all_jobs
    from (
      select id, job_id from belfry_runs
      where state = ${sql.lit(state)} and state <> 'succeeded' and ${sql.raw(condition)} and ${inApps}
        and ${NOT_A_STEP}
      order by listed_at desc limit ${sql.lit(MOST_LOOKED_AT)}
    ) as latest
    group by job_id order by run_id desc limit ${sql.lit(JOBS_SHOWN)}`.execute(db);
  return rows;
}

/** The ids of the failed runs whose job's latest result is a success. */
async function recoveredAmong(db: Reader, failed: readonly DescribedRun[]): Promise<Set<number>> {
  const jobs = failed.map(({ jobId, appId }) => ({ id: jobId, appId }));
  const recent = await recentRuns(db, jobs, 10);
  const latestResult = (jobId: number): RunState | undefined =>
    recent.get(jobId)?.find(({ state }) => state === 'succeeded' || state === 'failed')?.state;
  return new Set(failed.filter((run) => latestResult(run.jobId) === 'succeeded').map((run) => run.id));
}

export async function countJobs(db: Reader, scope: AppScope): Promise<number> {
  const { jobs } = await db
    .selectFrom('belfry_jobs')
    .select(({ fn }) => fn.countAll<number>().as('jobs'))
    .where(inScope('app_id', scope))
    .where('archived_at', 'is', null)
    .executeTakeFirstOrThrow();
  return jobs;
}
