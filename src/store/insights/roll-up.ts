/**
 * Adds each ended run to the roll-ups exactly once, without the scheduler's help.
 *
 * - An app's runs are committed in the order of their ids, so one mark per app divides the seen from the new. Their
 *   times would not do: a missed or paused stretch is recorded long after the instant under which it is listed.
 * - A run that has not ended when the mark passes is noted as open, and is counted by a later pass.
 * - A pass commits its sums, marks and open runs together, and only if the turn is still the one that it took.
 *   The turn's time limit merely keeps nodes from doing the same work; nothing is wrong if it runs out.
 */

import { type Expression, sql } from 'kysely';
import type { Zone } from '../../schedule/zone.ts';
import { type Database, statement } from '../database.ts';
import { among, type Reader } from '../queries/reader.ts';
import { Additions } from './additions.ts';
import { groupRuns } from './run-groups.ts';
import { QUARTER_MS, QUARTERS_KEPT_MS } from './tally.ts';

const TURN_MS = 60_000;

/**
 * These keep each query, and the pass's one commit, short enough that firing never waits long for them. Runs that
 * came close together are mostly the same jobs again, so far more of them can be summed into as few rows.
 */
export const PASS_LIMITS = {
  runsPerQuery: 20_000,
  denseRunsPerQuery: 500_000,
  runsPerPass: 2_000_000,
  rowsPerPass: 50_000,
};
type PassLimits = typeof PASS_LIMITS;

interface Slice {
  first_id: number;
  last_id: number;
  runs: number;
}

interface Mark {
  app_id: number;
  run_id: number;
}

/** One pass. Resolves to whether it left runs for the next. When nothing has happened it only reads. */
export async function rollUp(database: Database, zone: Zone, limits: PassLimits = PASS_LIMITS): Promise<boolean> {
  const { read: db, clock } = database;
  const free = await db.selectFrom('belfry_tally_turn').select('turn').where('taken_until', '<', clock).execute();
  const turn = free[0]?.turn;
  if (turn === undefined) return false;
  const [behind, closed] = await Promise.all([marksBehind(db), closedRuns(db, limits.runsPerQuery)]);
  if (behind.length === 0 && closed.length === 0) return false;

  const turnRow = database.write.updateTable('belfry_tally_turn');
  const claim = turnRow.set({ turn: turn + 1, taken_until: sql`${clock} + ${sql.lit(TURN_MS)}` });
  if (!(await claim.where('turn', '=', turn).executeTakeFirst()).numUpdatedRows) return false;

  const additions = new Additions(zone);
  if (closed.length > 0) {
    for (const group of await groupRuns(db, among(sql.ref('id'), closed))) additions.count(group);
  }
  const { open, more } = await advance(db, behind, additions, limits);
  const marks = behind.map((mark) => [mark.app_id, mark.run_id]);
  await database.commit([
    statement(turnRow.set({ turn: turn + 2, taken_until: 0 }).where('turn', '=', turn + 1), 1),
    ...additions.writes(database.kind),
    { kind: 'upsert', table: 'belfry_tally_marks', keys: 1, columns: ['app_id', 'run_id'], rows: marks },
    statement(db.deleteFrom('belfry_tally_open').where(among(sql.ref('run_id'), closed))),
    { kind: 'insert', table: 'belfry_tally_open', columns: ['run_id'], rows: open.map((id) => [id]) },
    statement(db.deleteFrom('belfry_app_quarters').where('starts_at', '<', Date.now() - QUARTERS_KEPT_MS)),
  ]);
  return more || closed.length === limits.runsPerQuery;
}

/** The marks of the apps that have new runs, those longest unread first. */
async function marksBehind(db: Reader): Promise<Mark[]> {
  const { rows } = await sql<Mark>`
    select app.id as app_id, coalesce(mark.run_id, 0) as run_id
    from belfry_apps as app left join belfry_tally_marks as mark on mark.app_id = app.id
    where (select id from belfry_runs where app_id = app.id order by app_id desc, id desc limit 1)
      > coalesce(mark.run_id, 0)
    order by 2`.execute(db);
  return rows;
}

/** Open runs that have ended since, or are gone with their app. */
async function closedRuns(db: Reader, limit: number): Promise<number[]> {
  const rows = await db
    .selectFrom('belfry_tally_open as noted')
    .leftJoin('belfry_runs as run', 'run.id', 'noted.run_id')
    .select('noted.run_id')
    .where((eb) => eb.or([eb('run.id', 'is', null), eb('run.ended_at', 'is not', null)]))
    .limit(limit)
    .execute();
  return rows.map((row) => row.run_id);
}

/** Moves the marks on, taking the apps in turn, until they have caught up or the pass is full. */
async function advance(
  db: Reader,
  marks: readonly Mark[],
  additions: Additions,
  limits: PassLimits,
): Promise<{ open: number[]; more: boolean }> {
  const open: number[] = [];
  const queue = [...marks];
  for (let read = 0; read < limits.runsPerPass && additions.size + open.length < limits.rowsPerPass; ) {
    const mark = queue.shift();
    if (!mark) break;
    const ahead = aheadOf(mark);
    let size = limits.runsPerQuery;
    let slice = await sliceOf(db, ahead, size);
    if (slice?.runs === size && limits.denseRunsPerQuery > size) {
      const dense = await sliceOf(db, ahead, limits.denseRunsPerQuery);
      if (dense && (await spanOf(db, dense)) < QUARTER_MS) [size, slice] = [limits.denseRunsPerQuery, dense];
    }
    if (!slice?.runs) continue;
    for (const group of await groupRuns(db, sql`${ahead} and id <= ${sql.lit(slice.last_id)}`)) {
      if (group.open_id === null) additions.count(group);
      else open.push(group.open_id);
    }
    mark.run_id = slice.last_id;
    read += slice.runs;
    if (slice.runs === size) queue.push(mark);
  }
  return { open, more: queue.length > 0 };
}

async function sliceOf(db: Reader, ahead: Expression<boolean>, size: number): Promise<Slice | undefined> {
  const { rows } = await sql<Slice>`
    select min(id) as first_id, max(id) as last_id, count(*) as runs from (
      select id from belfry_runs where ${ahead} order by app_id, id limit ${sql.lit(size)}
    ) as slice`.execute(db);
  return rows[0];
}

async function spanOf(db: Reader, { first_id, last_id }: Slice): Promise<number> {
  const [first, last] = await db
    .selectFrom('belfry_runs')
    .select('listed_at')
    .where('id', 'in', [first_id, last_id])
    .execute();
  return Math.abs((last?.listed_at ?? Infinity) - (first?.listed_at ?? 0));
}

/** How many runs are yet to be summed, counting no further than `most`. */
export async function backlog(db: Reader, most: number): Promise<number> {
  let runs = 0;
  for (const mark of await marksBehind(db)) {
    if (runs < most) runs += (await sliceOf(db, aheadOf(mark), most - runs))?.runs ?? 0;
  }
  return runs;
}

function aheadOf(mark: Mark): Expression<boolean> {
  return sql<boolean>`app_id = ${sql.lit(mark.app_id)} and id > ${sql.lit(mark.run_id)}`;
}
