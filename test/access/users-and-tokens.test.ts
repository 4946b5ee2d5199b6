import { describe, expect, test } from 'vitest';
import { openScratchDatabase, PASSWORD, startAccessNode } from '../support/access-node.ts';
import { DATABASE_KINDS } from '../support/databases.ts';

describe.each(DATABASE_KINDS)('on %s', (kind) => {
  async function start() {
    const database = await openScratchDatabase(kind);
    const node = await startAccessNode(database);
    await node.addApp('pay');
    await node.addApp('shop');
    return { ...node, database };
  }

  test('users are created, listed, changed and deleted', async () => {
    const { admin, addUser, audited } = await start();
    const user = await addUser('运维', { pay: 'viewer' });
    expect((await admin('POST /users', { name: '运维' })).body.code).toBe('user-exists');
    expect((await admin('POST /users', { name: 'belfry:server' })).body.field).toBe('name');
    expect((await admin('POST /users', { name: 'kim', password: '123456' })).body.field).toBe('password');
    const first = (await admin('GET /users?limit=1')).body;
    const second = (await admin(`GET /users?limit=1&cursor=${first.next}`)).body;
    expect([first, second]).toMatchObject([{ items: [{ name: 'admin' }] }, { items: [{ name: '运维' }], next: null }]);

    expect((await user('GET /users')).status).toBe(403);
    await admin('PATCH /users/运维', { role: 'auditor' }, { 'belfry-reason': encodeURIComponent('年度审计 100%') });
    expect((await user('GET /users/运维')).body.apps).toMatchObject([{ app: 'pay', role: 'viewer' }]);
    expect((await user('GET /me')).body.rights).toEqual(['view', 'audit']);
    expect((await user('PATCH /users/运维', { role: 'admin' })).status).toBe(403);
    expect(await audited('action=user.update')).toMatchObject([
      {
        origin: '127.0.0.1',
        target: '运维',
        reason: '年度审计 100%',
        before: { role: null },
        after: { role: 'auditor' },
      },
    ]);

    await admin('PATCH /users/运维', { role: 'admin' });
    expect((await user('PATCH /users/运维', { role: null })).body.code).toBe('own-user');
    expect((await user('DELETE /users/运维')).body.code).toBe('own-user');
    expect((await user('DELETE /users/admin')).body.code).toBe('built-in-user');
    expect((await admin('DELETE /users/运维')).status).toBe(204);
    expect((await user('GET /me')).status).toBe(401);
    expect((await admin('GET /apps/pay/members')).body.items).toEqual([]);
  });

  test('owners give roles, but not a right to scripts that they lack', async () => {
    const { admin, addUser, audited } = await start();
    const [owner, kim] = [await addUser('owner', { pay: 'owner' }), await addUser('kim')];
    const rights = async () => (await kim('GET /me')).body.apps;
    expect((await owner('PUT /apps/pay/members/kim', { role: 'operator' })).status).toBe(200);
    expect(await rights()).toEqual([{ app: 'pay', rights: ['view', 'operate'] }]);
    expect((await kim('PUT /apps/pay/members/kim', { role: 'owner' })).status).toBe(403);
    expect((await owner('PUT /apps/pay/members/owner', { role: 'owner', scripts: true })).status).toBe(403);
    await expect.poll(() => audited('action=refusal&app=pay')).toHaveLength(2);

    await admin('PUT /apps/pay/members/kim', { role: 'editor', scripts: true });
    expect(await rights()).toEqual([{ app: 'pay', rights: ['view', 'operate', 'edit', 'edit-scripts'] }]);
    const { items, next } = (await kim('GET /apps/pay/members?limit=1')).body;
    const rest = (await kim(`GET /apps/pay/members?cursor=${next}`)).body.items;
    expect([...items, ...rest].map((member) => member.user)).toEqual(['kim', 'owner']);

    await owner('DELETE /apps/pay/members/kim');
    expect(await rights()).toEqual([]);
    expect(await audited('action=member&target=kim')).toMatchObject([
      { actor: 'owner/all', before: { role: 'editor', scripts: true }, after: null },
      { before: { role: 'operator' }, after: { role: 'editor' } },
      { before: null, after: { role: 'operator' } },
    ]);

    const atOnce = await Promise.all([1, 2, 3, 4].map(() => owner('PUT /apps/pay/members/kim', { role: 'viewer' })));
    expect(atOnce.map(({ status }) => status)).toEqual([200, 200, 200, 200]);
    expect(await audited('action=member&target=kim')).toHaveLength(4);
  });

  test('an API token has what both its scope and its user allow', async () => {
    const { admin, signIn, withToken, addApp, database } = await start();
    await addApp('hidden');
    await admin('POST /users', { name: 'kim', password: PASSWORD });
    for (const app of ['pay', 'shop']) await admin(`PUT /apps/${app}/members/kim`, { role: 'editor' });
    const kim = await signIn('kim');
    const made = (await kim('POST /tokens', { name: 'ci', rights: ['operate', 'own'], apps: ['pay'] })).body;
    const token = withToken(made.secret);
    expect((await token('GET /me')).body).toMatchObject({
      rights: [],
      apps: [{ app: 'pay', rights: ['view', 'operate'] }],
    });
    expect((await token('GET /apps/shop/members')).status).toBe(404);
    expect((await token('POST /tokens', { name: 'wider', rights: ['edit'] })).body.code).toBe('session-needed');
    expect((await kim('POST /tokens', { name: 'x', rights: [], user: 'admin' })).status).toBe(403);
    for (const app of ['hidden', 'unknown']) {
      expect((await kim('POST /tokens', { name: 'x', rights: [], apps: [app] })).body.code).toBe('app-not-found');
    }
    for (const expiresIn of [0, 'soon']) {
      expect((await kim('POST /tokens', { name: 'x', rights: [], expiresIn })).body.field).toBe('expiresIn');
    }
    await admin('PUT /apps/pay/members/kim', { role: 'viewer' });
    expect((await token('GET /me')).body.apps).toEqual([{ app: 'pay', rights: ['view'] }]);

    const brief = (await admin('POST /tokens', { name: 'brief', rights: [], expiresIn: '200ms' })).body;
    await expect.poll(async () => (await withToken(brief.secret)('GET /me')).status).toBe(401);
    const listed = (await kim('GET /tokens')).body.items;
    expect(listed).toEqual([{ ...made, secret: undefined }]);
    expect((await kim(`DELETE /tokens/${brief.id}`)).body).toEqual((await kim('DELETE /tokens/99999')).body);

    const tables = ['belfry_users', 'belfry_credentials', 'belfry_audit'] as const;
    const rows = await Promise.all(tables.map((table) => database.read.selectFrom(table).selectAll().execute()));
    for (const secret of [made.secret, kim.cookie.split('=')[1], PASSWORD]) {
      expect(JSON.stringify(rows)).not.toContain(secret);
    }
    expect((await kim(`DELETE /tokens/${made.id}`)).status).toBe(204);
    expect((await token('GET /me')).status).toBe(401);
  });
});
