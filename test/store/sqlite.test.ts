import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { sql } from 'kysely';
import { expect, onTestFinished, test } from 'vitest';
import { LOG_BYTES } from '../../src/store/sqlite/checkpoints.ts';
import { scratchDatabase } from '../support/databases.ts';
import { insertRuns, openForTest, putSettings, setting } from './fixtures.ts';

test('the data folder is private, and commits are synced', async () => {
  const dataDir = join((await scratchDatabase('sqlite')).dataDir, 'new');
  const db = await openForTest({ dataDir });
  const modes = ['', 'belfry.db', 'belfry.db-wal'].map((name) => statSync(join(dataDir, name)).mode & 0o777);
  expect(modes).toEqual([0o700, 0o600, 0o600]);
  const { rows } = await sql`select * from pragma_synchronous, pragma_journal_mode`.execute(db.write);
  expect(rows).toEqual([{ synchronous: 2, journal_mode: 'wal' }]);
});

test('a second server is refused until the first is killed, and a visitor is not', async () => {
  const { dataDir } = await scratchDatabase('sqlite');
  const server = `
    const { openDatabase } = await import('./dist/src/store/open.js');
    globalThis.db = await openDatabase({ dataDir: process.argv[1], log: { info() {} } });
    await db.commit([${JSON.stringify(putSettings(['a', '1']))}]);
    console.log('committed');`;
  const child = spawn(process.execPath, ['--input-type=module', '-e', server, dataDir], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  await once(child.stdout, 'data');

  await expect(openForTest({ dataDir })).rejects.toMatchObject({ code: 'data-folder-in-use' });
  const visitor = await openForTest({ dataDir, exclusive: false });
  await visitor.commit([putSettings(['b', '2'])]);
  await visitor.close();

  child.kill('SIGKILL');
  await once(child, 'exit');
  const db = await openForTest({ dataDir });
  expect([await setting(db, 'a'), await setting(db, 'b')]).toEqual(['1', '2']);
});

test('a file that is no database is refused in one line', async () => {
  const { dataDir } = await scratchDatabase('sqlite');
  writeFileSync(join(dataDir, 'belfry.db'), 'not SQLite'.repeat(100));
  await expect(openForTest({ dataDir })).rejects.toThrow('Cannot open the database: file is not a database');
});

test('a full database is unavailable, and takes writes again once there is room', async () => {
  const db = await openForTest(await scratchDatabase('sqlite'));
  // The limit gives the same error as a full disk.
  await sql`pragma max_page_count = 1`.execute(db.write);
  const writes = [putSettings(['a', '1']), insertRuns(1, 5000)];
  await expect(db.commit(writes)).rejects.toMatchObject({ failure: 'unavailable', inDoubt: false });
  expect(await setting(db, 'a')).toBeUndefined();
  await sql`pragma max_page_count = 1000000`.execute(db.write);
  await db.commit(writes);
  expect(await setting(db, 'a')).toBe('1');
});

test('the log starts over under unbroken commits and overlapping reads', async () => {
  const { dataDir } = await scratchDatabase('sqlite');
  const db = await openForTest({ dataDir });
  let commits = 0;
  let largest = 0;
  let shrunk = false;
  const done = () => shrunk || largest > 20 * LOG_BYTES;
  // Each read lasts for several commits, and another is always under way when it ends.
  async function keepReading(span: number) {
    while (!done()) {
      await db.read.transaction().execute(async (trx) => {
        const until = commits + span;
        while (commits < until && !done()) await trx.selectFrom('belfry_counters').selectAll().execute();
      });
    }
  }
  const readers = Promise.all([keepReading(5), keepReading(7)]);
  while (!done()) {
    await db.commit([putSettings(['large', `${commits++ % 10}`.repeat(2 ** 20)])]);
    const { size } = statSync(join(dataDir, 'belfry.db-wal'));
    shrunk = size < largest;
    largest = Math.max(largest, size);
  }
  await readers;
  expect(shrunk).toBe(true);
});

test("people's queries, however many, leave lookups and commits free", async () => {
  const db = await openForTest(await scratchDatabase('sqlite'));
  const busy = Promise.all([1, 2, 3].map(() => db.read.startTransaction().execute()));
  const waiting = db.read.selectFrom('belfry_settings').select('value').execute();
  await db.commit([putSettings(['a', '1'])]);
  expect(await setting(db, 'a')).toBe('1');
  for (const transaction of await busy) await transaction.rollback().execute();
  expect(await waiting).toEqual([{ value: '1' }]);
});
