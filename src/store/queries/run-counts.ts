import { sql } from 'kysely';
import { RUN_STATES, type RunState } from '../../engine/records.ts';
import { type AppScope, among, NOT_A_STEP, type Source } from './reader.ts';
import { inState } from './run-search.ts';

/**
 * How many runs of each state are listed from one instant up to another. The cost grows with their number. Succeeded
 * runs are in no index by state, so they are what is left of the total.
 */
export async function countRuns(
  source: Source,
  scope: AppScope,
  from: number,
  before: number,
): Promise<Record<RunState, number>> {
  const range = sql`listed_at >= ${sql.lit(from)} and listed_at < ${sql.lit(before)} and ${NOT_A_STEP}`;
  const visible = scope ? sql`${range} and ${among(sql`app_id + 0`, scope)}` : range;
  const counts = RUN_STATES.map((state) => {
    const ofState = state === 'succeeded' ? sql`` : sql`and ${inState(source, state)}`;
    return sql`(select count(*) from belfry_runs where ${visible} ${ofState}) as ${sql.id(state)}`;
  });
  const { rows } = await sql<Record<RunState, number>>`select ${sql.join(counts)}`.execute(source.read);
  const { succeeded: total, ...others } = rows[0] as Record<RunState, number>;
  return { ...others, succeeded: Object.values(others).reduce((left, count) => left - count, total) };
}
