import { type Kysely, sql } from 'kysely';
import { pino } from 'pino';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import type { Database } from '../../src/store/database.ts';
import type { Tables } from '../../src/store/tables.ts';
import { administer, DatabaseServer } from '../support/database-servers.ts';
import { SERVER_KINDS, scratchDatabase } from '../support/databases.ts';
import { startTcpProxy } from '../support/tcp-proxy.ts';
import { openForTest, putSettings, setting } from './fixtures.ts';

const IN_DOUBT = { failure: 'unavailable', inDoubt: true };
const NOT_DONE = { failure: 'unavailable', inDoubt: false };

const insert = (db: Kysely<Tables>, name: string) =>
  db.insertInto('belfry_settings').values({ name, value: '1' }).execute();
const lock = (db: Kysely<Tables>, name: string) =>
  db.updateTable('belfry_counters').set({ next_value: 2 }).where('name', '=', name).execute();
const commitsSoon = (db: Database, name: string) =>
  expect.poll(() => db.commit([putSettings([name, '1'])]).then(() => setting(db, name))).toBe('1');

describe.each(SERVER_KINDS)('%s', (kind) => {
  async function throughProxy() {
    const options = await scratchDatabase(kind);
    const proxy = await startTcpProxy(options.url as string);
    onTestFinished(proxy.close);
    return { options, proxy, db: await openForTest({ ...options, url: proxy.url }) };
  }

  test('a write whose answer is lost is in doubt', async () => {
    const { db, proxy } = await throughProxy();
    proxy.swallowNextAnswer();
    await expect(db.commit([putSettings(['a', '1'])])).rejects.toMatchObject(IN_DOUBT);
    proxy.swallowNextAnswer();
    await expect(db.write.transaction().execute((trx) => insert(trx, 'b'))).rejects.toMatchObject(IN_DOUBT);
    proxy.swallowNextAnswer(/insert into/);
    await expect(insert(db.write, 'c')).rejects.toMatchObject(IN_DOUBT);
    for (const name of ['a', 'b', 'c']) await expect.poll(() => setting(db, name)).toBe('1');
  });

  test('a connection lost before COMMIT leaves no doubt', async () => {
    const { db, proxy } = await throughProxy();
    proxy.swallowNextAnswer(/insert into/);
    await expect(db.commit([putSettings(['a', '1'])])).rejects.toMatchObject(NOT_DONE);
    proxy.swallowNextAnswer(/insert into/);
    await expect(db.write.transaction().execute((trx) => insert(trx, 'b'))).rejects.toMatchObject(NOT_DONE);
    proxy.swallowNextAnswer(/belfry_settings/);
    await expect(setting(db, 'a')).rejects.toMatchObject(NOT_DONE);
    expect(await db.read.selectFrom('belfry_settings').selectAll().execute()).toEqual([]);
    proxy.dropConnections();
    await commitsSoon(db, 'a');
  });

  test('a silent network meets a deadline, on calls and on connecting', async () => {
    const { db, proxy, options } = await throughProxy();
    await expect.poll(() => lock(db.lease, 'run')).toBeTruthy();
    proxy.blackHole();
    const opening = expect(openForTest({ ...options, url: proxy.url })).rejects.toThrow(/no answer within/);
    await expect(lock(db.lease, 'run')).rejects.toMatchObject(IN_DOUBT);
    await expect(lock(db.lease, 'run')).rejects.toMatchObject(NOT_DONE);
    await opening;
    proxy.heal();
    await expect.poll(() => lock(db.lease, 'run')).toBeTruthy();
  });

  test('the server ends an idle transaction, and leaves an idle connection alone', async () => {
    const options = await scratchDatabase(kind);
    const [frozen, other] = [await openForTest(options), await openForTest(options)];
    const sessionId = async (db: Kysely<Tables>) =>
      (await sql.raw(`select ${kind === 'postgres' ? 'pg_backend_pid' : 'connection_id'}()`).execute(db)).rows;
    const before = await frozen.lease.transaction().execute(sessionId);
    const transaction = frozen.write.transaction().execute(async (trx) => {
      await lock(trx, 'run');
      await insert(trx, 'a');
      await lock(other.write, 'run');
      await expect.poll(() => sessionId(trx).catch(() => 'ended')).toBe('ended');
    });
    await expect(transaction).rejects.toMatchObject(NOT_DONE);
    expect(await setting(other, 'a')).toBeUndefined();
    expect(await sessionId(frozen.lease)).toEqual(before);
  });

  test('a deadlock fails one side as unavailable', async () => {
    const db = await openForTest(await scratchDatabase(kind));
    const [one, two] = [await db.write.startTransaction().execute(), await db.write.startTransaction().execute()];
    await Promise.all([lock(one, 'run'), lock(two, 'job')]);
    const outcomes = await Promise.allSettled([lock(one, 'job'), lock(two, 'run')]);
    await Promise.all([one.rollback().execute(), two.rollback().execute()]);
    expect(outcomes.filter(({ status }) => status === 'rejected')).toMatchObject([{ reason: NOT_DONE }]);
  });

  test('a lock that is not granted is not taken for a missing row', async () => {
    const db = await openForTest(await scratchDatabase(kind));
    const counters = db.write.selectFrom('belfry_counters').selectAll().forUpdate().noWait().compile();
    await db.write.transaction().execute(async (trx) => {
      await lock(trx, 'run');
      const commit = db.commit([{ kind: 'statement', query: counters, expect: 2 }, putSettings(['a', '1'])]);
      await expect(commit).rejects.toMatchObject(NOT_DONE);
    });
  });

  describe('a server of its own', () => {
    let server: DatabaseServer;
    beforeAll(async () => {
      server = await DatabaseServer.launch(kind, { tls: false });
    });
    afterAll(() => server.dispose());
    const open = async (url: string, log?: pino.Logger) => openForTest({ url, dataDir: '', ...(log && { log }) });

    test('is refused for lacking TLS only when TLS is required', async () => {
      const url = await server.createDatabase();
      await commitsSoon(await open(url), 'a');
      await expect(open(`${url}?sslmode=require`)).rejects.toThrow(/does not support/);
    });

    test('keeps what was committed through a crash, and is used again', async () => {
      const db = await open(await server.createDatabase());
      await db.commit([putSettings(['before', '1'])]);
      await server.kill();
      await expect(db.commit([putSettings(['during', '1'])])).rejects.toMatchObject(NOT_DONE);
      await server.start();
      await commitsSoon(db, 'after');
      expect([await setting(db, 'before'), await setting(db, 'during')]).toEqual(['1', undefined]);
    });

    test('is left for the next host when it turns read-only, by readers too', async () => {
      const standby = new URL((await scratchDatabase(kind)).url as string);
      await open(standby.href);
      const url = await server.createDatabase(standby.pathname.slice(1));
      // An administrator's account, which MySQL would let write to a read-only server.
      const account = kind === 'postgres' ? 'belfry password' : "belfry@'%' identified by";
      await administer(server.address, `alter user ${account} '${standby.password}'`);
      server.address.password = standby.password;
      if (kind !== 'postgres') await administer(server.address, "grant all on *.* to belfry@'%'");
      const db = await open(standby.href.replace('@', `@${new URL(url).host},`));
      await commitsSoon(db, 'on the first');

      await server.setReadOnly(true);
      onTestFinished(() => server.setReadOnly(false));
      await expect.poll(() => db.commit([putSettings(['a', '1'])]).catch((error) => error)).toMatchObject(NOT_DONE);
      await commitsSoon(db, 'on the second');
      expect(await setting(db, 'on the first')).toBeUndefined();
    });

    test('draws a warning if it does not sync commits', async () => {
      const postgres = kind === 'postgres';
      await administer(
        server.address,
        postgres ? 'alter system set fsync = off' : 'set global innodb_flush_log_at_trx_commit = 2',
      );
      if (postgres) await server.stop().then(() => server.start());
      const lines: string[] = [];
      await open(await server.createDatabase(), pino({ level: 'warn' }, { write: (line) => lines.push(line) }));
      expect(lines).toEqual([expect.stringMatching(/fsync=off|trx_commit=2/)]);
    });
  });
});
