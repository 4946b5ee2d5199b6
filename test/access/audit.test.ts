import { parse } from 'csv-parse/sync';
import { sql } from 'kysely';
import { describe, expect, test } from 'vitest';
import { openScratchDatabase, startAccessNode } from '../support/access-node.ts';
import { DATABASE_KINDS } from '../support/databases.ts';

const DAY = 86_400_000;

describe.each(DATABASE_KINDS)('on %s', (kind) => {
  async function start() {
    const database = await openScratchDatabase(kind);
    const add = (entries: object[]) =>
      database.write
        .insertInto('belfry_audit')
        .values(entries.map((entry) => ({ at: Date.now(), actor: 'kim', action: 'job.edit', ...entry })))
        .execute();
    return { ...(await startAccessNode(database)), database, add };
  }

  test('entries are searched, and owners see only their app', async () => {
    const { add, addApp, addUser, audited } = await start();
    const [pay, shop] = [await addApp('pay'), await addApp('shop')];
    const at = Date.now() - DAY;
    await add([
      { app_id: pay, target: 'settle', reason: 'Ticket 100%', at },
      { app_id: pay, target: 'refund', reason: 'ticket 1000', action: 'job.pause' },
      { app_id: shop, target: '对账', action: 'jobless.save' },
    ]);
    const targets = async (query: string) => (await audited(`actor=kim&${query}`)).map((entry) => entry.target);
    expect(await targets('')).toEqual(['对账', 'refund', 'settle']);
    expect(await targets('action=job')).toEqual(['refund', 'settle']);
    expect(await targets('action=job.pause')).toEqual(['refund']);
    expect(await targets('text=TICKET')).toEqual(['refund', 'settle']);
    expect(await targets('text=100%25')).toEqual(['settle']);
    expect(await targets('text=账&app=shop')).toEqual(['对账']);
    expect(await targets(`from=${new Date(at).toISOString()}&to=${new Date(at + 1).toISOString()}`)).toEqual([
      'settle',
    ]);

    const owner = await addUser('owner', { shop: 'owner' });
    expect((await owner('GET /apps/shop/audit?actor=kim')).body.items).toMatchObject([{ target: '对账' }]);
    expect((await owner('GET /apps/shop/audit?app=pay')).body.items).toEqual([]);
    expect((await owner('GET /apps/shop/audit.csv')).body).not.toContain('settle');
    expect((await owner('GET /audit')).status).toBe(403);
  });

  test('the export is whole, and its cells stay text', async () => {
    const { add, admin } = await start();
    const reasons = ['=1+1', '+1', '-1', '@SUM(A1)', '\t=1', 'a,"b"\r\n=2', '对账'];
    await add(Array.from({ length: 250 }, (_, n) => ({ reason: reasons[n] ?? null })));
    const { body } = await admin('GET /audit.csv?actor=kim');
    expect(body[0]).toBe('\ufeff');
    const rows = parse<Record<string, string>>(body, { bom: true, columns: true }).reverse();
    expect(new Set(rows.map((row) => row.id)).size).toBe(250);
    const shown = rows.slice(0, reasons.length).map((row) => row.reason);
    expect(shown).toEqual(["'=1+1", "'+1", "'-1", "'@SUM(A1)", "'\t=1", 'a,"b"\r\n=2', '对账']);
  });

  test('entries leave after their own retention', async () => {
    const { add, audited, database } = await start();
    await add(Array.from({ length: 700 }, (_, n) => ({ at: Date.now() - (n === 0 ? 40 : 60) * DAY })));
    await startAccessNode(database, { retention: '1d', auditRetention: '50d' });
    await expect.poll(() => audited('actor=kim')).toHaveLength(1);
  });

  test('a change that cannot be audited is not made', async () => {
    const { admin, database } = await start();
    await sql`alter table belfry_audit rename to belfry_elsewhere`.execute(database.write);
    expect((await admin('POST /users', { name: 'kim' })).status).toBe(500);
    expect((await admin('GET /users/kim')).status).toBe(404);
  });

  test('a flood of refusals is counted, and hides no one else', async () => {
    const { access, audited } = await start();
    const refusal = { actor: 'anonymous', origin: '192.0.2.1', target: `GET /${'\0x'.repeat(500)}`, code: 'bad-token' };
    for (let n = 0; n < 5000; n++) access.recordRefusal(refusal);
    access.recordRefusal({ ...refusal, actor: 'kim' });
    await expect.poll(() => audited('action=refusal.more')).toMatchObject([{ after: { count: 4900 } }]);
    expect(await audited('actor=anonymous')).toHaveLength(100);
    expect(await audited('actor=kim')).toHaveLength(1);
  });
});
