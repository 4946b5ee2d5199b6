import fc from 'fast-check';
import { sql } from 'kysely';
import { afterAll, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import type { Database, Value, Write } from '../../src/store/database.ts';
import { openDatabase } from '../../src/store/open.ts';
import { DATABASE_KINDS, scratchDatabase } from '../support/databases.ts';
import { AWKWARD_TEXTS, insertRuns, openForTest, putSettings, setting, silent } from './fixtures.ts';

describe.each(DATABASE_KINDS)('%s', (kind) => {
  let db: Database;
  beforeAll(async () => {
    db = await openDatabase({ ...(await scratchDatabase(kind)), log: silent });
  });
  afterAll(() => db.close());
  beforeEach(async () => {
    for (const table of ['belfry_settings', 'belfry_runs', 'belfry_apps'] as const)
      await db.write.deleteFrom(table).execute();
  });

  const settings = () => db.read.selectFrom('belfry_settings').selectAll().orderBy('name').execute();
  const runs = () => db.read.selectFrom('belfry_runs').select(['id', 'message', 'ended_at']).orderBy('id').execute();
  const touchCounter = (name: string, expected: number): Write => ({
    kind: 'statement',
    query: db.write.updateTable('belfry_counters').set({ next_value: 1 }).where('name', '=', name).compile(),
    expect: expected,
  });

  test('starts its counters at 1', async () => {
    expect(await db.lookup.selectFrom('belfry_counters').selectAll().orderBy('name').execute()).toEqual([
      { name: 'job', next_value: 1 },
      { name: 'run', next_value: 1 },
    ]);
  });

  test('gives large integers, counts and sums as numbers', async () => {
    await db.commit([insertRuns(2 ** 51, 2)]);
    const totals = db.read
      .selectFrom('belfry_runs')
      .select(({ fn }) => [fn.countAll().as('count'), fn.sum('id').as('sum'), fn.max('id').as('max')]);
    expect(await totals.execute()).toEqual([{ count: 2, sum: 2 ** 52 + 1, max: 2 ** 51 + 1 }]);
  });

  test.each(AWKWARD_TEXTS)('keeps %j in a key and a value', async (text) => {
    await db.write.insertInto('belfry_settings').values({ name: text, value: text }).execute();
    await db.commit([
      putSettings([`${text}1`, text], [`${text}2`, text]),
      putSettings([`${text}3`, text], ['other', 'x']),
    ]);
    for (const suffix of ['', '1', '2', '3']) expect(await setting(db, text + suffix)).toBe(text);
  });

  test('keeps those texts in a long insert too', async () => {
    const message = (id: number) => AWKWARD_TEXTS[id % 10] ?? null;
    await db.commit([insertRuns(0, 100, message)]);
    expect((await runs()).map((run) => run.message)).toEqual(Array.from({ length: 100 }, (_, id) => message(id)));
  });

  test('stores a lone surrogate as the replacement character', async () => {
    await db.commit([putSettings(['a', 'x\ud83d'], ['b', '\udc00y'])]);
    expect((await settings()).map(({ value }) => value)).toEqual(['x\ufffd', '\ufffdy']);
  });

  test('tells names apart and sorts them by code point', async () => {
    const names = ['B', 'a', 'a\0', 'a\x01', 'a ', 'b', 'e', 'é', '\uffee', '🔔', '🔕'];
    await db.commit([putSettings(...names.toReversed().map((name) => [name, '']))]);
    expect((await settings()).map(({ name }) => name)).toEqual(names);
  });

  test('holds text of several megabytes, and writes larger than any one packet', async () => {
    const large = '铃'.repeat(1_500_000);
    const message = (id: number) => `${id}`.padEnd(10_000, 'x');
    await db.commit([
      putSettings(['large', large]),
      insertRuns(1, 1000, message),
      insertRuns(1001, 2000, () => message(0)),
    ]);
    expect((await setting(db, 'large')) === large).toBe(true);
    const characters = db.read.selectFrom('belfry_runs').select(sql`sum(length(message))`.as('total'));
    expect(await characters.execute()).toEqual([{ total: 30_000_000 }]);
  });

  test('bulk writes do what writing row by row would', async () => {
    const message = fc.oneof(fc.constantFrom(null, ...AWKWARD_TEXTS), fc.string({ unit: 'binary' }));
    const shape = fc.record({
      count: fc.integer({ min: 1, max: 1200 }),
      step: fc.constantFrom(1, 2, 7),
      messages: fc.array(message, { minLength: 1, maxLength: 4 }),
      times: fc.constantFrom(1, 3, 10_000),
    });
    const property = fc.asyncProperty(shape, async ({ count, step, messages, times }) => {
      await db.write.deleteFrom('belfry_runs').execute();
      const messageFor = (at: number) => messages[at % messages.length] as Value;
      const model = Array.from({ length: count }, (_, id) => ({
        id,
        message: messageFor(id),
        ended_at: null as Value,
      }));
      // Some ids come twice, and some name no row.
      const rows = model.map((_, at) => [(at * step) % (count + 4), messageFor(at + 1), at % times || null]);
      await db.commit([
        insertRuns(0, count, messageFor),
        { kind: 'update', table: 'belfry_runs', columns: ['id', 'message', 'ended_at'], rows },
      ]);
      for (const [id, message, ended_at] of rows) Object.assign(model[id as number] ?? {}, { message, ended_at });
      expect(await runs()).toEqual(model);
    });
    await fc.assert(property, { seed: 1, numRuns: 25 });
  });

  test('an upsert overwrites by key, and the last row wins', async () => {
    await db.commit([putSettings(['a', '1'], ['b', '1']), putSettings(['a', '2'], ['c', '2'], ['a', '3'])]);
    expect((await settings()).map(({ name, value }) => name + value)).toEqual(['a3', 'b1', 'c2']);
  });

  test('an upsert never overwrites a row that has another key', async () => {
    const columns = ['id', 'name', 'title', 'paused', 'created_at'];
    const putApp = (id: number, title: string) =>
      db.commit([{ kind: 'upsert', table: 'belfry_apps', keys: 1, columns, rows: [[id, 'pay', title, 0, 0]] }]);
    await putApp(1, 'first');
    await expect(putApp(2, 'second')).rejects.toMatchObject({ failure: 'duplicate' });
    expect(await db.read.selectFrom('belfry_apps').select(['id', 'title']).execute()).toEqual([
      { id: 1, title: 'first' },
    ]);
  });

  test('refuses a second scheduled run for an instant, and keeps nothing of that commit', async () => {
    await db.commit([insertRuns(1, 1)]);
    const again = insertRuns(1, 1) as Extract<Write, { kind: 'insert' }>;
    again.rows = again.rows.map(([id, ...rest]) => [Number(id) + 1, ...rest]);
    await expect(db.commit([putSettings(['a', '1']), again])).rejects.toMatchObject({
      failure: 'duplicate',
      inDoubt: false,
    });
    expect(await settings()).toEqual([]);
    expect(await runs()).toHaveLength(1);
  });

  test('counts the rows that a statement matched, changed or not', async () => {
    const query = db.write.selectFrom('belfry_counters').selectAll().compile();
    await db.commit([touchCounter('run', 1), { kind: 'statement', query, expect: 2 }, putSettings(['a', '1'])]);
    const result = await db.write.updateTable('belfry_settings').set({ value: '1' }).executeTakeFirst();
    expect(result.numUpdatedRows).toBe(1n);
  });

  test('an unmet expectation undoes the commit, and is reported before any later failure', async () => {
    const writes = [insertRuns(1, 1), touchCounter('none', 1)];
    await expect(db.commit(writes)).rejects.toMatchObject({ failure: 'unexpected' });
    await expect(db.commit([...writes, insertRuns(1, 1)])).rejects.toMatchObject({ failure: 'unexpected' });
    expect(await runs()).toEqual([]);
  });

  test('rejects bad statements, and writes by readers', async () => {
    const rejected = { failure: 'rejected', inDoubt: false };
    await expect(sql`select nothing from nowhere`.execute(db.read)).rejects.toMatchObject(rejected);
    await expect(db.commit([putSettings(['a', null])])).rejects.toMatchObject(rejected);
    for (const reader of [db.read, db.lookup]) {
      await expect(reader.deleteFrom('belfry_counters').execute()).rejects.toMatchObject(rejected);
    }
  });

  test('a failure fails its transaction even if it is caught', async () => {
    const transaction = db.write.transaction().execute(async (trx) => {
      const insert = trx.insertInto('belfry_settings').values({ name: 'a', value: '1' });
      await insert.execute();
      await insert.execute().catch(() => {});
    });
    await expect(transaction).rejects.toMatchObject({ failure: 'duplicate' });
    expect(await settings()).toEqual([]);
  });

  test('a reading transaction sees one moment', async () => {
    await db.read.transaction().execute(async (trx) => {
      const read = () => trx.selectFrom('belfry_settings').selectAll().execute();
      await read();
      await db.commit([putSettings(['a', '1'])]);
      expect(await read()).toEqual([]);
    });
    expect(await settings()).toHaveLength(1);
  });

  test('concurrent transactions lose no update', async () => {
    await db.commit([insertRuns(1, 1)]);
    const bump = db.write
      .updateTable('belfry_runs')
      .set((eb) => ({ version: eb('version', '+', 1) }))
      .compile();
    const ways = [
      () => db.commit([{ kind: 'statement', query: bump, expect: 1 }]),
      () => db.write.transaction().execute((trx) => trx.executeQuery(bump)),
      () => db.write.executeQuery(bump),
    ];
    await Promise.all(Array.from({ length: 30 }, (_, at) => ways[at % 3]?.()));
    expect(await db.lookup.selectFrom('belfry_runs').select('version').execute()).toEqual([{ version: 31 }]);
  });

  test('its clock is in epoch milliseconds, and moves within a transaction', async () => {
    await db.write.transaction().execute(async (trx) => {
      const now = async () => (await trx.selectNoFrom(db.clock.as('now')).executeTakeFirstOrThrow()).now;
      const before = Date.now();
      const first = await now();
      expect(Number.isInteger(first) && first >= before - 1 && first <= Date.now() + 1).toBe(true);
      await expect.poll(now).toBeGreaterThan(first);
    });
  });

  test('never gives out a generated id twice', async () => {
    const first = await db.insertReturningId(db.write, 'belfry_mailbox', { body: 'a' });
    expect(await db.lookup.selectFrom('belfry_mailbox').select('id').execute()).toEqual([{ id: first }]);
    await db.write.deleteFrom('belfry_mailbox').execute();
    const second = db.write.transaction().execute((trx) => db.insertReturningId(trx, 'belfry_mailbox', { body: 'b' }));
    expect(await second).toBeGreaterThan(first);
  });

  test.each(["state = 'failed'", "state in ('waiting', 'running')"])(
    'finds runs with %s by an index',
    async (condition) => {
      // A table of its own, since rows deleted a moment ago would sway the planner.
      const db = await openForTest(await scratchDatabase(kind));
      await db.commit([insertRuns(1, 5), insertRuns(6, 3000, () => null, 'succeeded')]);
      await sql.raw(`analyze ${db.kind === 'mysql' ? 'table' : ''} belfry_runs`).execute(db.write);
      const explain = kind === 'sqlite' ? 'explain query plan' : 'explain';
      const plan = sql.raw(`${explain} select * from belfry_runs where ${condition} and state <> 'succeeded'`);
      const { rows } = await plan.execute(db.read);
      expect(JSON.stringify(rows)).toMatch(/("key":"|INDEX |using |Scan on )belfry_runs_state/);
    },
  );
});
