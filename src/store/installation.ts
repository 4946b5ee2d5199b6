/** Facts that belong to the whole installation: its sequences, its zone, and the hold after a restore. */

import { randomUUID } from 'node:crypto';
import { sql } from 'kysely';
import type { Actor } from '../engine/commands.ts';
import type { Hold } from '../engine/records.ts';
import { Problem } from '../problem.ts';
import { auditRow } from './audit-rows.ts';
import { type Database, StoreError, statement, type Write } from './database.ts';

/** Takes `count` consecutive numbers and returns the first. No lock is held between statements. */
export async function takeNumbers({ lookup, write }: Database, name: 'run' | 'job', count: number): Promise<number> {
  for (;;) {
    const counter = lookup.selectFrom('belfry_counters').select('next_value').where('name', '=', name);
    const { next_value: first } = await counter.executeTakeFirstOrThrow();
    const taken = await write
      .updateTable('belfry_counters')
      .set({ next_value: sql`next_value + ${count}` })
      .where('name', '=', name)
      .where('next_value', '=', first)
      .executeTakeFirst();
    if (taken.numUpdatedRows > 0) return first;
  }
}

/** Makes every number taken from now on greater than `floor`, and says what the next would have been. */
export async function raiseNumbers(database: Database, name: 'run' | 'job', floor: number): Promise<number> {
  const counter = database.lookup.selectFrom('belfry_counters').select('next_value').where('name', '=', name);
  for (;;) {
    const { next_value: next } = await counter.executeTakeFirstOrThrow();
    if (next > floor) return next;
    const raise = database.write.updateTable('belfry_counters').set({ next_value: floor + 1 });
    if ((await raise.where('name', '=', name).where('next_value', '=', next).executeTakeFirst()).numUpdatedRows) {
      return next;
    }
  }
}

/** Nodes hold run ids in blocks. They drop those up to this one when they load an app, or its shadow begins or ends. */
export async function readRunIdFloor(database: Database): Promise<number> {
  return Number((await readSettings(database, [RUN_ID_FLOOR]))[RUN_ID_FLOOR] ?? 0);
}

export const RUN_ID_FLOOR = 'run-id-floor';

export function setting(name: string, value: string): Write {
  return { kind: 'upsert', table: 'belfry_settings', keys: 1, columns: ['name', 'value'], rows: [[name, value]] };
}

export async function readSettings({ lookup }: Database, names: string[]): Promise<Record<string, string | undefined>> {
  const rows = await lookup.selectFrom('belfry_settings').selectAll().where('name', 'in', names).execute();
  return Object.fromEntries(rows.map(({ name, value }) => [name, value]));
}

/** The zone that the operator gives is stored. Otherwise the stored one holds, so that hosts need not agree. */
export async function settleZone(database: Database, given: string | undefined, hostZone: string): Promise<string> {
  const { zone: stored } = await readSettings(database, ['zone']);
  if (given !== undefined && given !== stored) await database.commit([setting('zone', given)]);
  return given ?? stored ?? settleOnce(database, 'zone', hostZone);
}

/** Tells this installation from others, whose run ids start at 1 too. */
export function installationId(database: Database): Promise<string> {
  return settleOnce(database, 'id', randomUUID());
}

/** The first value that any node offers holds for all. */
async function settleOnce(database: Database, name: string, value: string): Promise<string> {
  const { [name]: stored } = await readSettings(database, [name]);
  if (stored !== undefined) return stored;
  try {
    await database.write.insertInto('belfry_settings').values({ name, value }).execute();
    return value;
  } catch (error) {
    if (error instanceof StoreError && error.failure === 'duplicate') return settleOnce(database, name, value);
    throw error;
  }
}

export async function readHold(database: Database): Promise<Hold | null> {
  const { hold, released } = await readSettings(database, ['hold', 'released']);
  if (hold !== undefined) return { backupAt: Number(hold), resumeFrom: null };
  return released === undefined ? null : JSON.parse(released);
}

export async function releaseHold(database: Database, resumeFrom: number, by: Actor, now: number): Promise<void> {
  const hold = await readHold(database);
  if (hold === null || hold.resumeFrom !== null) throw new Problem('conflict', 'not-held', 'Schedules are not held.');
  if (resumeFrom > now) throw new Problem('invalid', 'invalid-input', 'from: must not be in the future', 'from');
  const { write } = database;
  const released = { ...hold, resumeFrom };
  const entry = auditRow(null, {
    at: now,
    by,
    action: 'hold.release',
    target: 'schedules',
    before: hold,
    after: released,
  });
  await database.commit([
    statement(write.deleteFrom('belfry_settings').where('name', '=', 'hold'), 1),
    setting('released', JSON.stringify(released)),
    statement(write.insertInto('belfry_audit').values(entry)),
  ]);
}
