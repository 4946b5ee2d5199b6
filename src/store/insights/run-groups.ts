/** Has the database sum up runs, so that one row comes back for each kind of run and not for each run. */
import { type Expression, type SqlBool, sql } from 'kysely';
import { reasonsOf } from '../../engine/records.ts';
import type { Reader } from '../queries/reader.ts';
import { BAND_NAMES, BANDS, type Band, OUTCOME_OF_FAILURE, type Outcome, type Tally } from './tables.ts';
import { QUARTER_MS } from './tally.ts';

export interface RunGroup {
  app_id: number;
  job_id: number;
  quarter: number;
  /** Set for a run that has not ended, which is then a group of its own. */
  open_id: number | null;
  outcome: Outcome;
  scheduled: number;
  /** Null for runs that were never sent. */
  band: Band | null;
  /** The detail of a missed or skipped record, which says how many instants it stands for. */
  stretch: string | null;
  runs: number;
  total_ms: number | null;
  longest_ms: number | null;
}

/** A workflow has no attempt of its own, so it counts from when it was due. */
const BEGAN = `case when attempt_state <> 'unsent' then sent_at
  when state = 'succeeded' or reason = 'step' then listed_at end`;
const DURATION = `case when ended_at > (${BEGAN}) then ended_at - (${BEGAN}) when (${BEGAN}) is not null then 0 end`;
const FAILED_OUTCOMES = (['delivery', 'lost'] as const).map((failure) => {
  const reasons = sql.join(reasonsOf(failure).map((reason) => sql.lit(reason)));
  return sql`when reason in (${reasons}) then ${sql.lit(OUTCOME_OF_FAILURE[failure])}`;
});
const BOUNDED_BANDS = BAND_NAMES.slice(0, -1).map((band) => `when ms < ${BANDS[band]} then '${band}'`);

/**
 * One statement, and so one snapshot: a run that ends meanwhile is either open or summed, never both.
 * A workflow's steps are stored under its job, and are left out so that it counts once.
 */
export async function groupRuns(db: Reader, which: Expression<SqlBool>): Promise<RunGroup[]> {
  const quarter = sql.lit(QUARTER_MS);
  const { rows } = await sql<RunGroup>`
    select app_id, job_id, quarter, open_id, outcome, scheduled, stretch,
      case ${sql.raw(BOUNDED_BANDS.join(' '))} when ms is not null then 'longer' end as band,
      count(*) as runs, sum(ms) as total_ms, max(ms) as longest_ms
    from (
      select app_id, job_id, listed_at - listed_at % ${quarter} as quarter,
        case when ended_at is null then id end as open_id,
        case when state <> 'failed' then state ${sql.join(FAILED_OUTCOMES, sql` `)} else 'failed' end as outcome,
        case when serial = 0 then 1 else 0 end as scheduled,
        case when state in ('missed', 'skipped') then detail end as stretch,
        ${sql.raw(DURATION)} as ms
      from belfry_runs where ${which} and cause <> 'step'
    ) as run
    group by job_id, app_id, quarter, open_id, outcome, scheduled, stretch, band`.execute(db);
  return rows;
}

export function countGroup(into: Tally, group: RunGroup): void {
  const instants = group.runs * (group.stretch === null ? 1 : (JSON.parse(group.stretch).count ?? 1));
  into[group.outcome] += instants;
  if (group.scheduled) into.planned += instants;
  if (group.band === null) return;
  if (group.scheduled) into.planned_ran += group.runs;
  into[group.band] += group.runs;
  into.total_ms += group.total_ms ?? 0;
  into.longest_ms = Math.max(into.longest_ms, group.longest_ms ?? 0);
}
