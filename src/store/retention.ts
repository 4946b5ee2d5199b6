/** Removing history, in batches small enough that the group commit hardly waits for one. */

import { setTimeout as sleep } from 'node:timers/promises';
import type { SelectQueryBuilder } from 'kysely';
import type { Actor } from '../engine/commands.ts';
import { auditRow } from './audit-rows.ts';
import { type Database, statement } from './database.ts';
import { BUCKET_SIZE } from './run-rows.ts';
import type { Tables } from './tables.ts';

const BATCH = 2000;
const BUCKETS_PER_QUERY = 256;

type RunIds = SelectQueryBuilder<Tables, 'belfry_runs', { id: number }>;

function endedRuns({ read }: Database): RunIds {
  return read.selectFrom('belfry_runs').select('id').where('ended_at', 'is not', null);
}

async function removeRuns(database: Database, runs: RunIds, signal?: AbortSignal): Promise<number> {
  const { write } = database;
  let removed = 0;
  while (!signal?.aborted) {
    const ids = (await runs.limit(BATCH).execute()).map(({ id }) => id);
    if (ids.length === 0) break;
    const started = performance.now();
    const deletions = [
      write.deleteFrom('belfry_logs').where('run_id', 'in', ids),
      write.deleteFrom('belfry_steps').where('run_id', 'in', ids),
      write.deleteFrom('belfry_attempts').where('run_id', 'in', ids),
      write.deleteFrom('belfry_runs').where('id', 'in', ids),
    ];
    await database.commit(deletions.map((query) => statement(query)));
    removed += ids.length;
    if (ids.length < BATCH) break;
    // Leaves the database free for at least half of the time.
    await sleep(performance.now() - started);
  }
  return removed;
}

export async function removeExpired(database: Database, before: number, signal: AbortSignal): Promise<void> {
  const { read, write } = database;
  const expired = endedRuns(database).where('listed_at', '<', before).where('ended_at', '<', before);
  await removeRuns(database, expired.orderBy('listed_at'), signal);

  const oldRequests = read.selectFrom('belfry_requests').select('created_at').where('created_at', '<', before);
  while (!signal.aborted) {
    const last = (await oldRequests.orderBy('created_at').limit(BATCH).execute()).at(-1);
    if (!last) break;
    await write.deleteFrom('belfry_requests').where('created_at', '<=', last.created_at).execute();
  }
}

/** The audit entry comes first, so that a purge which is cut short has one too. */
export async function purgeJob(
  database: Database,
  jobId: number,
  before: number,
  by: Actor,
  now: number,
): Promise<number> {
  const job = await database.read
    .selectFrom('belfry_jobs')
    .selectAll()
    .where('id', '=', jobId)
    .executeTakeFirstOrThrow();
  const entry = { at: now, by, action: 'job.purge', target: job.name, before: null, after: { before } };
  await database.write.insertInto('belfry_audit').values(auditRow(job.app_id, entry)).execute();

  const edge = async (order: 'asc' | 'desc'): Promise<number> => {
    const row = await database.read
      .selectFrom('belfry_runs')
      .select('id')
      .orderBy('id', order)
      .limit(1)
      .executeTakeFirst();
    return Math.floor((row?.id ?? 0) / BUCKET_SIZE);
  };
  let removed = 0;
  for (let first = await edge('asc'), last = await edge('desc'); first <= last; first += BUCKETS_PER_QUERY) {
    const buckets = Array.from({ length: BUCKETS_PER_QUERY }, (_, offset) => first + offset);
    const runs = endedRuns(database).where('bucket', 'in', buckets).where('job_id', '=', jobId);
    removed += await removeRuns(database, runs.where('ended_at', '<', before));
  }
  return removed;
}

export async function removeAppHistory(database: Database, appId: number): Promise<void> {
  await removeRuns(database, endedRuns(database).where('app_id', '=', appId));
}
