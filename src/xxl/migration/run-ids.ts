/**
 * Keeps Belfry's attempt ids clear of XXL-JOB's. An executor files its logs by id, and a result that reaches the
 * wrong server must match nothing there.
 */
import type { Database } from '../../store/database.ts';
import { RUN_ID_FLOOR, raiseNumbers, readSettings, setting } from '../../store/installation.ts';
import type { Source } from './source/source.ts';

/** The old server goes on issuing its own. */
const HEADROOM = 100_000_000;
/** Forks with 19-digit ids are far above anything that Belfry will count to. */
const HIGHEST_FOLLOWED = 2 ** 50;
const GAP = 'imported-run-ids';

/** Ids that no node has ever held, so that imported history can have them. A log row's id plus `offset` lies within. */
export interface Gap {
  readonly first: number;
  readonly last: number;
  readonly offset: number;
}

export async function readGap(database: Database): Promise<Gap | null> {
  return JSON.parse((await readSettings(database, [GAP]))[GAP] ?? 'null');
}

export function floorFor(logIds: Source['logIds']): number {
  return (logIds && logIds.last < HIGHEST_FOLLOWED ? logIds.last : 0) + HEADROOM;
}

export async function raiseRunIds(database: Database, logIds: Source['logIds']): Promise<void> {
  const floor = floorFor(logIds);
  const first = await raiseNumbers(database, 'run', floor);
  const { [GAP]: gap, [RUN_ID_FLOOR]: before = 0 } = await readSettings(database, [GAP, RUN_ID_FLOOR]);
  if (floor > Number(before)) await database.commit([setting(RUN_ID_FLOOR, String(floor))]);
  // Where it can, history keeps its ids, under which the executors still have its logs.
  const offset = (logIds?.first ?? 1) >= first ? 0 : first;
  if (gap === undefined) await database.commit([setting(GAP, JSON.stringify({ first, last: floor, offset }))]);
}
