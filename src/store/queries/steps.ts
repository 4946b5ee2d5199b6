import { sql } from 'kysely';
import type { StepRecord } from '../../engine/records.ts';
import { stepFromRow } from '../step-rows.ts';
import { among, type Reader } from './reader.ts';

/** The steps that these runs have reached, with only the first so many characters of each output. */
export async function readSteps(db: Reader, runIds: readonly number[], outputLength: number): Promise<StepRecord[]> {
  const rows = await db
    .selectFrom('belfry_steps')
    .select(['run_id', 'name', 'state', 'reason', 'step_run_id', 'tries', 'started_at', 'ended_at', 'message'])
    .select(sql<string | null>`substr(output, 1, ${sql.lit(outputLength)})`.as('output'))
    // What a retry inherits can be megabytes, and is of use only to the engine.
    .select(sql<string>`case when detail like '{"earlier":%' then '{}' else detail end`.as('detail'))
    .where(among(sql.ref('run_id'), runIds))
    .execute();
  return rows.map(stepFromRow);
}

export async function readStepOutput(db: Reader, runId: number, name: string): Promise<string | null> {
  const step = db.selectFrom('belfry_steps').select('output').where('run_id', '=', runId).where('name', '=', name);
  return (await step.executeTakeFirst())?.output ?? null;
}
