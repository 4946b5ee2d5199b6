import { pino } from 'pino';
import { onTestFinished } from 'vitest';
import type { Database, Value, Write } from '../../src/store/database.ts';
import { type OpenOptions, openDatabase } from '../../src/store/open.ts';

export const silent = pino({ level: 'silent' });

/** Opens a database that is closed when the test ends. */
export async function openForTest(options: Omit<OpenOptions, 'log'> & Partial<OpenOptions>) {
  const db = await openDatabase({ log: silent, ...options });
  onTestFinished(() => db.close());
  return db;
}

export const putSettings = (...rows: Value[][]): Write => ({
  kind: 'upsert',
  table: 'belfry_settings',
  keys: 1,
  columns: ['name', 'value'],
  rows,
});

export async function setting(db: Database, name: string) {
  return (await db.lookup.selectFrom('belfry_settings').select('value').where('name', '=', name).executeTakeFirst())
    ?.value;
}

/** Runs with the ids from `first` on, each with the message that `message` gives for its id. */
export const insertRuns = (
  first: number,
  count: number,
  message = (_id: number): Value => null,
  state = 'running',
): Write => ({
  kind: 'insert',
  table: 'belfry_runs',
  columns: 'id app_id job_id bucket listed_at serial version cause planned_at state message'.split(' '),
  rows: Array.from({ length: count }, (_, at) => first + at).map((id) => {
    return [id, 1, id, 0, 1_800_000_000_000, 0, 1, 'schedule', 1_800_000_000_000, state, message(id)];
  }),
});

export const AWKWARD_TEXTS = [
  '',
  'nul\0in\0\0side',
  '\x01\x01\x02\0\x01',
  '结算 🔔',
  `it's "quoted" \\ \\' ? $1 $& ; -- /* {a,b}`,
  'NULL',
  ' padded ',
  'line\r\n\x1a',
  '007',
];
