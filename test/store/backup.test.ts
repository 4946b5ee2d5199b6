import { readdir, readFile, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { Command } from 'commander';
import { sql } from 'kysely';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { addBackupCommands } from '../../src/cli/backup.ts';
import { backUp } from '../../src/store/backup/back-up.ts';
import { restore } from '../../src/store/backup/restore.ts';
import type { Database, Write } from '../../src/store/database.ts';
import { TABLES } from '../../src/store/migrations/catalog.ts';
import { DATABASE_KINDS, type DatabaseKind, scratchDatabase } from '../support/databases.ts';
import { AWKWARD_TEXTS, insertRuns, openForTest, putSettings, setting, silent } from './fixtures.ts';

const scratch = async (kind: DatabaseKind) => ({ ...(await scratchDatabase(kind)), log: silent });

/** A few rows for every table, whatever tables there are. Composite keys share their first part. */
const someOfEverything = (): Write[] =>
  [...TABLES].map(([table, { columns, key }]) => ({
    kind: 'upsert',
    keys: key.length,
    table,
    columns: Object.keys(columns),
    rows: AWKWARD_TEXTS.map((text, at) =>
      Object.entries(columns).map(([name, { type, nullable }]) => {
        if (nullable && at % 2 === 0) return null;
        if (type === 'text') return text;
        return key.length > 1 && name === key[0] ? 1 : at + 1;
      }),
    ),
  })) as Write[];

async function contents(db: Database) {
  const tables: Record<string, Record<string, unknown>[]> = {};
  for (const [table, { key }] of TABLES) {
    const query = sql<Record<string, unknown>>`select * from ${sql.table(table)} order by ${sql.raw(key.join())}`;
    tables[table] = (await query.execute(db.read)).rows;
  }
  return tables;
}

async function smallBackup() {
  const source = await scratch('sqlite');
  await (await openForTest(source)).commit([putSettings(['zone', 'UTC']), insertRuns(1, 5000)]);
  const file = join(source.dataDir, 'backup.gz');
  await backUp(file, source);
  return { source, file };
}

const rewrite = async (file: string, change: (text: string) => string) =>
  writeFile(file, gzipSync(change(gunzipSync(await readFile(file)).toString())));

// The file is the same whichever database wrote it, so a ring tries each database at both ends.
const PAIRS = DATABASE_KINDS.map(
  (from, at) => [from, DATABASE_KINDS[(at + 1) % DATABASE_KINDS.length] ?? from] as const,
);

test.each(PAIRS)('moves everything from %s to %s', async (from, to) => {
  const [source, target] = [await scratch(from), await scratch(to)];
  const original = await openForTest(source);
  const logs = Array.from({ length: 5000 }, (_, at) => [
    2 + (at % 3),
    at,
    1,
    1,
    at === 4500 ? '铃'.repeat(2.7e6) : '\u2028',
  ]);
  await original.commit([
    ...someOfEverything(),
    insertRuns(100, 5000, (id) => AWKWARD_TEXTS[id % 10] ?? null),
    {
      kind: 'insert',
      table: 'belfry_logs',
      columns: ['attempt_id', 'first_line', 'run_id', 'line_count', 'content'],
      rows: logs,
    },
  ]);
  const file = join(source.dataDir, 'backup.gz');
  const { takenAt } = await backUp(file, source);
  expect((await stat(file)).mode & 0o777).toBe(0o600);

  await restore(file, target);
  const copy = await openForTest(target);
  expect(await setting(copy, 'hold')).toBe(String(takenAt));
  await copy.write.deleteFrom('belfry_settings').where('name', '=', 'hold').execute();
  const before = await contents(original);
  expect(await contents(copy)).toEqual({
    ...before,
    belfry_nodes: [],
    belfry_leases: before.belfry_leases?.map((row) => ({ ...row, node_id: null })),
    belfry_mailbox: before.belfry_mailbox?.filter((row) => row.node_id === null),
    belfry_counters: before.belfry_counters?.map((row) =>
      row.name === 'run' ? { ...row, next_value: 100_000_001 } : row,
    ),
  });
  const app = { name: 'new', title: '', paused: 0, created_at: 0 };
  expect(await copy.insertReturningId(copy.write, 'belfry_apps', app)).toBeGreaterThan(AWKWARD_TEXTS.length);
});

describe.each(DATABASE_KINDS)('%s', (kind) => {
  test('a backup shows one moment while commits go on', async () => {
    const [source, target] = [await scratch(kind), await scratch('sqlite')];
    const db = await openForTest(source);
    let count = 5000;
    await db.commit([putSettings(['runs', `${count}`]), insertRuns(0, count)]);
    const file = join(source.dataDir, 'backup.gz');
    let copying = true;
    const backup = backUp(file, source).finally(() => {
      copying = false;
    });
    for (; copying; count++) await db.commit([putSettings(['runs', `${count + 1}`]), insertRuns(count, 1)]);
    await backup;
    await restore(file, target);
    const copy = await openForTest(target);
    expect((await contents(copy)).belfry_runs).toHaveLength(Number(await setting(copy, 'runs')));
  });

  test('no server starts on a restore that failed half-way, and it can be done again', async () => {
    const { file } = await smallBackup();
    const target = await scratch(kind);
    const good = await readFile(file);
    await rewrite(file, (text) => text.replace('[5000,1,5000,', '[1,1,5000,'));
    await expect(restore(file, target)).rejects.toMatchObject({ failure: 'duplicate' });
    await expect(openForTest(target)).rejects.toMatchObject({ code: 'restore-unfinished' });
    await expect(backUp(`${file}.2`, target)).rejects.toMatchObject({ code: 'restore-unfinished' });

    await writeFile(file, good);
    await restore(file, target);
    await expect(restore(file, target)).rejects.toMatchObject({ code: 'database-not-empty' });
    expect((await contents(await openForTest(target))).belfry_runs).toHaveLength(5000);
  });

  test('there is no backup of a database that Belfry never used', async () => {
    const source = await scratch(kind);
    await expect(backUp(join(source.dataDir, 'backup.gz'), source)).rejects.toThrow(/no Belfry/);
    expect(await readdir(source.dataDir)).toEqual([]);
  });
});

const editBytes = (change: (bytes: Buffer) => Buffer) => async (file: string) =>
  writeFile(file, change(await readFile(file)));
const editText = (from: string | RegExp, to: string) => (file: string) =>
  rewrite(file, (text) => text.replace(from, to));

test.each([
  ['is cut short', editBytes((bytes) => bytes.subarray(0, -5)), 'backup-damaged'],
  ['has a wrong checksum', editBytes((bytes) => bytes.fill(0, bytes.length - 8, bytes.length - 4)), 'backup-damaged'],
  ['is empty', editBytes(() => Buffer.alloc(0)), 'backup-damaged'],
  ['is something else', editBytes(() => Buffer.from('create table')), 'backup-damaged'],
  ['lacks a page', editText(/^.*belfry_runs.*\n/m, ''), 'backup-damaged'],
  ["names another program's table", editText('belfry_settings', 'xxl_job_info'), 'backup-damaged'],
  ['has text for a number', editText('[5000,', '["5000",'), 'backup-damaged'],
  ['is newer', editText(/"schema":\d+/, '"schema":999'), 'backup-too-new'],
])('refuses a file that %s, and touches nothing', async (_, spoil, code) => {
  const { file } = await smallBackup();
  await spoil(file);
  const target = await scratch('sqlite');
  await expect(restore(file, target)).rejects.toMatchObject({ code });
  expect(await readdir(target.dataDir)).toEqual([]);
});

test('the commands back up, restore, and say how to release the hold', async () => {
  const printed = vi.spyOn(console, 'log').mockImplementation(() => {});
  vi.stubEnv('BELFRY_DATABASE', '');
  onTestFinished(() => {
    printed.mockRestore();
    vi.unstubAllEnvs();
  });
  const belfry = (...args: string[]) => {
    const program = new Command().exitOverride();
    addBackupCommands(program);
    return program.parseAsync(args, { from: 'user' });
  };
  const [{ source, file }, target] = [await smallBackup(), await scratch('sqlite')];
  await expect(belfry('backup', file, '--data', source.dataDir)).rejects.toMatchObject({ code: 'backup-exists' });
  await expect(belfry('backup', `${file}.no/where`, '--data', source.dataDir)).rejects.toMatchObject({
    code: 'backup-failed',
  });
  await expect(belfry('restore', `${file}.2`, '--data', target.dataDir)).rejects.toMatchObject({
    code: 'restore-failed',
  });
  await belfry('backup', `${file}.2`, '--data', source.dataDir);
  await writeFile(`${file}.yaml`, `data: ${target.dataDir}`);
  await belfry('restore', `${file}.2`, '--config', `${file}.yaml`);
  expect(await setting(await openForTest(target), 'zone')).toBe('UTC');
  expect(printed).toHaveBeenLastCalledWith(expect.stringMatching(/^Restored 500\d rows.*belfry release --from now/s));
});
