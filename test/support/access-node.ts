/** Access control and its routes on a real database, in the test's own process and without a scheduler. */
import type { InjectOptions } from 'fastify';
import { pino } from 'pino';
import { onTestFinished } from 'vitest';
import { openAccess } from '../../src/access/access.ts';
import { addAccessRoutes } from '../../src/api/access/routes.ts';
import { createHttpServer } from '../../src/api/http/http-server.ts';
import { readSettings } from '../../src/settings.ts';
import type { Database } from '../../src/store/database.ts';
import { openDatabase } from '../../src/store/open.ts';
import { type DatabaseKind, scratchDatabase } from './databases.ts';

export const ADMIN_TOKEN = 'an-admin-token-for-tests-0123456789';
export const PASSWORD = 'correct horse battery';

export async function openScratchDatabase(kind: DatabaseKind = 'sqlite') {
  const place = await scratchDatabase(kind);
  const database = await openDatabase({ ...place, log: pino({ level: 'silent' }) });
  onTestFinished(() => database.close());
  return Object.assign(database, { place });
}

/** Several nodes may be given one database. `flags` may hold secrets too. */
export async function startAccessNode(database: Database, flags: Record<string, unknown> = {}) {
  const logged: string[] = [];
  const log = pino({ level: 'debug' }, { write: (line) => logged.push(line) });
  const settings = readSettings({ adminToken: ADMIN_TOKEN, ...flags }, {});
  const access = await openAccess({ database, settings, log });
  onTestFinished(() => access.close());
  const server = await createHttpServer({ access, database, settings, log });
  onTestFinished(() => server.close());
  addAccessRoutes(server);

  /** Calls such as `admin('POST /users', { name: 'kim' })`, under /api/v1. */
  function client(headers: Record<string, string> = {}, remoteAddress?: string) {
    return async (call: string, payload?: object, more: Record<string, string> = {}) => {
      const [method, path] = call.split(' ') as [InjectOptions['method'], string];
      const request = { method, url: `/api/v1${path}`, payload, remoteAddress, headers: { ...headers, ...more } };
      const response = await server.inject(request);
      const body = /json/.test(String(response.headers['content-type'])) ? response.json() : response.body;
      return { status: response.statusCode, headers: response.headers, body };
    };
  }
  const withToken = (token: string) => client({ authorization: `Bearer ${token}` });
  const admin = withToken(ADMIN_TOKEN);
  const trySignIn = (name: string, password = PASSWORD, from?: string) =>
    client({}, from)('POST /session', { name, password });

  async function signIn(name: string, password = PASSWORD) {
    const { headers, body } = await trySignIn(name, password);
    if (!headers['set-cookie']) throw new Error(`${name} could not sign in: ${body.detail}`);
    const cookie = String(headers['set-cookie']).split(';')[0] as string;
    return Object.assign(client({ cookie }), { cookie });
  }

  async function addApp(name: string) {
    const app = { name, title: name, paused: 0, created_at: Date.now() };
    await database.write.insertInto('belfry_apps').values(app).execute();
    const named = database.read.selectFrom('belfry_apps').select('id').where('name', '=', name);
    return (await named.executeTakeFirstOrThrow()).id;
  }

  /** A user with roles by app, and a client that calls with a token of theirs. It costs no password hash. */
  async function addUser(name: string, roles: Record<string, string> = {}) {
    await admin('POST /users', { name });
    for (const [app, role] of Object.entries(roles)) await admin(`PUT /apps/${app}/members/${name}`, { role });
    const rights = ['operate', 'edit', 'edit-scripts', 'own', 'audit', 'admin'];
    const { secret } = (await admin('POST /tokens', { user: name, name: 'all', rights })).body;
    return Object.assign(withToken(secret), { secret });
  }

  const audited = async (query = '') => (await admin(`GET /audit?limit=200&${query}`)).body.items;

  return { access, server, logged, client, withToken, admin, trySignIn, signIn, addApp, addUser, audited };
}
