import { sql } from 'kysely';
import { QUARTER_MS } from '../insights/tally.ts';
import { type AppScope, among, NOT_A_STEP, type Source } from './reader.ts';
import { inState } from './run-search.ts';

/** The runs that the roll-ups have yet to count because they have not ended, by the quarter of an hour they are listed in. */
export async function countUnfinished(source: Source, scope: AppScope): Promise<{ quarter: number; runs: number }[]> {
  const visible = scope ? sql`${NOT_A_STEP} and ${among(sql`app_id + 0`, scope)}` : NOT_A_STEP;
  const ofStates = (['waiting', 'running'] as const).map(
    (state) => sql`select listed_at - listed_at % ${sql.lit(QUARTER_MS)} as quarter
      from belfry_runs where ${inState(source, state)} and ${visible}`,
  );
  const { rows } = await sql<{ quarter: number; runs: number }>`
    select quarter, count(*) as runs from (${sql.join(ofStates, sql` union all `)}) as unfinished
    group by quarter`.execute(source.read);
  return rows;
}
