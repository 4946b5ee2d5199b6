import { describe, expect, test } from 'vitest';
import { openScratchDatabase, PASSWORD, startAccessNode } from '../support/access-node.ts';
import { DATABASE_KINDS } from '../support/databases.ts';

describe.each(DATABASE_KINDS)('on %s', (kind) => {
  test('of nodes that start together, one generates each secret, and it works on all', async () => {
    const database = await openScratchDatabase(kind);
    const nodes = await Promise.all([1, 2, 3].map(() => startAccessNode(database)));
    const passwords = nodes.flatMap(({ access }) => access.firstStartSecrets.adminPassword ?? []);
    const tokens = nodes.flatMap(({ access }) => access.firstStartSecrets.executorToken ?? []);
    expect([passwords.length, tokens.length]).toEqual([1, 1]);
    const later = await startAccessNode(database);
    expect(later.access.firstStartSecrets).toEqual({ adminPassword: null, executorToken: null });
    for (const node of [...nodes, later]) {
      expect((await node.trySignIn('admin', passwords[0])).status).toBe(200);
      expect(node.access.identifyExecutor(tokens[0] as string)).toMatchObject({ appId: null });
      expect(node.access.warnings()).toEqual([]);
    }
  });

  test('a supplied password is applied once for each value', async () => {
    const database = await openScratchDatabase(kind);
    const first = await startAccessNode(database, { adminPassword: '123456' });
    expect(first.access.firstStartSecrets.adminPassword).toBeNull();
    const session = await first.signIn('admin', '123456');
    expect(first.access.warnings()).toMatchObject([{ code: 'weak-admin-password' }]);
    expect((await session('POST /me/password', { current: '123456', password: PASSWORD })).status).toBe(204);

    const restarted = await startAccessNode(database, { adminPassword: '123456' });
    expect((await restarted.trySignIn('admin')).status).toBe(200);
    const changed = await startAccessNode(database, { adminPassword: 'another password' });
    expect((await changed.trySignIn('admin', 'another password')).status).toBe(200);
    expect((await session('GET /me')).status).toBe(401);
  });

  test('signing out, a new password and disabling each end sessions at once, on every node', async () => {
    const database = await openScratchDatabase(kind);
    const [one, two] = [await startAccessNode(database), await startAccessNode(database)];
    await one.admin('POST /users', { name: 'Kim', password: PASSWORD });
    const [a, b, c] = [await one.signIn(' KIM '), await one.signIn('ｋｉｍ'), await one.signIn('kim')];
    const token = two.withToken((await a('POST /tokens', { name: 'ci', rights: [] })).body.secret);
    const working = () =>
      Promise.all([a, b, c].map(async ({ cookie }) => (await two.client({ cookie })('GET /me')).status === 200));
    expect(await working()).toEqual([true, true, true]);

    expect((await c('DELETE /session')).headers['set-cookie']).toContain('Max-Age=0');
    expect(await working()).toEqual([true, true, false]);

    const wrong = await a('POST /me/password', { current: 'not it', password: 'a new password' });
    expect(wrong).toMatchObject({ status: 403, body: { field: 'current' } });
    await a('POST /me/password', { current: PASSWORD, password: 'a new password' });
    expect(await working()).toEqual([true, false, false]);

    await one.admin('PATCH /users/kim', { disabled: true });
    expect(await working()).toEqual([false, false, false]);
    expect((await token('GET /me')).status).toBe(401);
    expect((await two.trySignIn('kim', 'a new password')).body.code).toBe('wrong-password');

    await one.admin('PATCH /users/kim', { disabled: false });
    expect(await working()).toEqual([false, false, false]);
    expect((await token('GET /me')).body.name).toBe('kim/ci');
  });
});

describe('session cookies', () => {
  async function signedIn(flags = {}) {
    const node = await startAccessNode(await openScratchDatabase(), flags);
    const password = node.access.firstStartSecrets.adminPassword as string;
    return { ...node, password, session: await node.signIn('admin', password) };
  }

  test('are opaque, hidden from scripts, and no use as a token', async () => {
    const node = await signedIn({ publicUrl: 'https://ops.example.com/belfry/' });
    expect((await node.trySignIn('admin', node.password)).headers['set-cookie']).toMatch(
      /^belfry_session=bfs_[\da-f]{48}; Max-Age=43\d{3}; Path=\/belfry; HttpOnly; Secure; SameSite=Strict$/,
    );
    expect((await node.withToken(node.session.cookie.split('=')[1] as string)('GET /me')).status).toBe(401);
  });

  test('expire on the server', async () => {
    const { session } = await signedIn({ sessionLifetime: '1s' });
    await expect.poll(async () => (await session('GET /me')).status).toBe(401);
  });

  test('last longer when asked to remember, and still end at sign-out', async () => {
    const { client, password } = await signedIn({ rememberLifetime: '3d' });
    const { body, headers } = await client({})('POST /session', { name: 'admin', password, remember: true });
    expect((Date.parse(body.expiresAt) - Date.now()) / 86_400_000).toBeCloseTo(3, 1);
    const remembered = client({ cookie: String(headers['set-cookie']).split(';')[0] });
    expect((await remembered('GET /me')).status).toBe(200);
    await remembered('DELETE /session');
    expect((await remembered('GET /me')).status).toBe(401);
  });

  test('are refused from other origins, even of the same site', async () => {
    const { session, client, admin, password, audited } = await signedIn({ publicUrl: 'https://ops.example.com' });
    const elsewhere: Record<string, string>[] = [
      { origin: 'http://localhost:3000' },
      { origin: 'null' },
      { origin: 'https://ops.example.com.example.org' },
      { 'sec-fetch-site': 'same-site' },
      { 'sec-fetch-site': 'cross-site' },
    ];
    for (const headers of elsewhere) {
      expect((await session('POST /users', { name: 'forged' }, headers)).body.code).toBe('cross-origin');
      expect((await session('GET /me', undefined, headers)).body.code).toBe('cross-origin');
      expect((await client(headers)('POST /session', { name: 'admin', password })).body.code).toBe('cross-origin');
      expect((await admin('GET /me', undefined, headers)).status).toBe(200);
    }
    expect((await admin('GET /users/forged')).status).toBe(404);
    await expect.poll(() => audited('action=refusal')).toHaveLength(3 * elsewhere.length);

    const here: Record<string, string>[] = [
      { origin: 'http://localhost:8080', host: 'localhost:8080' },
      { origin: 'https://ops.example.com' },
      { 'sec-fetch-site': 'same-origin' },
    ];
    for (const headers of here) expect((await session('GET /me', undefined, headers)).status).toBe(200);
  });
});

describe('guessing', () => {
  test('is slowed even when guesses arrive at once, and keeps no one else out', async () => {
    const node = await startAccessNode(await openScratchDatabase());
    const password = node.access.firstStartSecrets.adminPassword as string;
    const guess = async (text: string, from: string) => (await node.trySignIn('admin', text, from)).status;
    const burst = await Promise.all(Array.from({ length: 30 }, (_, n) => guess(`guess ${n}`, '192.0.2.1')));
    expect(burst.filter((status) => status === 401)).toHaveLength(5);
    expect(burst.filter((status) => status === 429)).toHaveLength(25);
    expect(await guess(password, '192.0.2.1')).toBe(429);
    expect(await guess(password, '192.0.2.2')).toBe(200);

    const fromMany = await Promise.all(Array.from({ length: 40 }, (_, n) => guess('guess', `198.51.100.${n}`)));
    expect(fromMany).toContain(429);
    expect(await guess(password, '192.0.2.2')).toBe(200);

    await node.admin('PATCH /users/admin', { password: PASSWORD });
    expect(await guess(PASSWORD, '192.0.2.1')).toBe(200);
  });

  test('does not tell which users exist, or record what was typed', async () => {
    const node = await startAccessNode(await openScratchDatabase());
    await node.admin('POST /users', { name: 'robot' });
    const tries = [
      ['admin', '123456'],
      ['admin', ''],
      ['robot', '123456'],
      ['my secret phrase', '123456'],
      ['\0', 'x'],
    ];
    const expected = (await node.trySignIn('admin', 'admin')).body;
    expect(expected).toMatchObject({ status: 401, code: 'wrong-password' });
    for (const [name = '', password] of tries) expect((await node.trySignIn(name, password)).body).toEqual(expected);
    await expect.poll(() => node.audited('action=refusal')).toHaveLength(tries.length + 1);
    expect(JSON.stringify([await node.audited(), node.logged])).not.toMatch(/secret phrase|"123456"/);
  });
});
