import { sql } from 'kysely';
import type { AttemptRecord } from '../../engine/records.ts';
import { attemptFromRow } from '../run-rows.ts';
import type { RunRow } from '../tables.ts';
import type { Reader } from './reader.ts';

/** Small enough that firing goes on between the pages. */
const PAGE = 2000;

/** The latest attempt of each shard that has had one, without its message. */
export async function latestAttempts(db: Reader, run: RunRow): Promise<Map<number, AttemptRecord>> {
  const latest = new Map<number, AttemptRecord>();
  const note = (attempt: AttemptRecord | null): unknown => attempt && latest.set(attempt.shard, attempt);
  note(attemptFromRow(run));
  const ofRun = db.selectFrom('belfry_attempts').where('run_id', '=', run.id);
  // The upper bound keeps a planner that walks the primary key from going on through every later run.
  const { last } = await ofRun.select(sql<number | null>`max(id + 0)`.as('last')).executeTakeFirstOrThrow();
  for (let after = run.id; last !== null && after < last; ) {
    const rows = await ofRun
      .select(['id', 'run_id', 'attempt_state', 'executor', 'sent_at', 'attempt_ended_at', 'attempt_detail'])
      .where('id', '>', after)
      .where('id', '<=', last)
      .orderBy('id')
      .limit(PAGE)
      .execute();
    for (const row of rows) note(attemptFromRow({ ...row, message: null }));
    after = rows.at(-1)?.id ?? last;
  }
  return latest;
}

/** Oldest first. */
export async function attemptsOfShard(db: Reader, run: RunRow, shard: number): Promise<AttemptRecord[]> {
  const further = await db
    .selectFrom('belfry_attempts')
    .selectAll()
    .where('run_id', '=', run.id)
    .where((row) => row.or([row('attempt_detail', 'like', `{"shard":${shard},%`), row('attempt_detail', 'is', null)]))
    .execute();
  return [run, ...further]
    .flatMap((row) => attemptFromRow(row) ?? [])
    .filter((attempt) => attempt.shard === shard && attempt.state !== 'unsent')
    .sort((a, b) => a.number - b.number);
}
