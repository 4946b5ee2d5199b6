import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { get } from 'node:https';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { actorOf, NEW_APP } from '../../src/api/http/guard.ts';
import { pageOf, readCursor } from '../../src/api/http/paging.ts';
import { MAX_SCRIPT_BYTES } from '../../src/engine/action-spec.ts';
import { jobSpec } from '../../src/engine/job-spec.ts';
import { Problem } from '../../src/problem.ts';
import { StoreError } from '../../src/store/database.ts';
import { ADMIN_TOKEN, openScratchDatabase, startAccessNode } from '../support/access-node.ts';
import { ensureProgram } from '../support/system-programs.ts';

const start = async (flags = {}) => startAccessNode(await openScratchDatabase(), flags);
const authorization = `Bearer ${ADMIN_TOKEN}`;
const hasOpenssl = await ensureProgram({ command: 'openssl', apt: 'openssl' });

describe('the guard', () => {
  test('refuses routes that declare too little', async () => {
    const { server } = await start();
    expect(() => server.get('/a', () => 1)).toThrow('GET /a declares no right');
    expect(() => server.get('/b/:id', { config: { right: 'view' } }, () => 1)).toThrow('needs :app');
    expect(() => server.get('/c/:app', { config: { right: 'signed-in' } }, () => 1)).toThrow('needs a right in it');
  });

  test("answers for another app's ids as for unknown ones, and audits it", async () => {
    const { server, addApp, addUser, admin, audited } = await start();
    const owner = { of: 'run', appId: async ({ params }) => ({ 1: pay, 2: shop })[params.id] };
    server.post('/api/v1/runs/:id', { config: { right: 'operate', owner } }, ({ appId }) => ({ appId }));
    server.put('/api/v1/apps/:app', { config: { right: 'own', orNewApp: true } }, ({ appId }) => ({ appId }));
    const [pay, shop] = [await addApp('pay'), await addApp('shop')];
    const [kim, viewer] = [await addUser('kim', { pay: 'owner' }), await addUser('lee', { pay: 'viewer' })];

    expect((await kim('POST /runs/1')).body).toEqual({ appId: pay });
    expect((await viewer('POST /runs/1')).body).toMatchObject({ status: 403, code: 'missing-right' });
    expect((await kim('POST /runs/3')).body).toMatchObject({ status: 404, code: 'run-not-found' });
    expect((await kim('POST /runs/2')).body).toEqual((await kim('POST /runs/3')).body);
    expect((await kim('PUT /apps/shop')).body).toEqual((await kim('PUT /apps/new')).body);
    expect((await admin('PUT /apps/new')).body).toEqual({ appId: NEW_APP });
    await expect
      .poll(() => audited('actor=kim/all'))
      .toMatchObject([
        { action: 'refusal', app: 'shop', target: 'PUT /api/v1/apps/shop', after: { code: 'other-app' } },
        { action: 'refusal', app: 'shop', target: 'POST /api/v1/runs/2' },
      ]);
  });

  test('lets a route have its own cookies and envelope', async () => {
    const { server, signIn, access } = await start();
    const renderProblem = (problem, _request, reply) => void reply.send({ failed: problem.code });
    server.get('/old', { config: { right: 'signed-in', sessionCookies: ['old'], renderProblem } }, () => ({ ok: 1 }));
    const { cookie } = await signIn('admin', access.firstStartSecrets.adminPassword as string);
    const call = async (cookie: string) => (await server.inject({ url: '/old', headers: { cookie } })).json();
    expect(await call(cookie)).toEqual({ failed: 'unauthenticated' });
    expect(await call(cookie.replace('belfry_session', 'old'))).toEqual({ ok: 1 });
  });

  test('believes forwarded addresses from trusted proxies only, and reads any reason', async () => {
    const { server } = await start({ trustedProxies: '10.0.0.0/8, ::1' });
    server.get('/who', { config: { right: 'signed-in' } }, actorOf);
    const who = async (remoteAddress: string, reason = '') => {
      const headers = { authorization, 'x-forwarded-for': '192.0.2.66, 192.0.2.7', 'belfry-reason': reason };
      return (await server.inject({ url: '/who', remoteAddress, headers })).json();
    };
    expect(await who('10.1.2.3')).toMatchObject({ origin: '192.0.2.7', reason: null });
    expect(await who('192.0.2.9', '50% off')).toMatchObject({ origin: '192.0.2.9', reason: '50% off' });
    expect((await who('::1', Buffer.from('补跑').toString('latin1'))).reason).toBe('补跑');
    expect((await who('::1', 'x'.repeat(1001))).status).toBe(413);
  });
});

describe('input and errors', () => {
  async function withJobRoute() {
    const node = await start();
    node.server.post('/job', { config: { right: 'admin' }, schema: { body: jobSpec } }, ({ body }) => body);
    const post = async (payload: string, type = 'application/json', url = '/job') => {
      const headers = { authorization, 'content-type': type };
      return (await node.server.inject({ method: 'POST', url, payload, headers })).json();
    };
    return { ...node, post };
  }

  test('the largest script arrives whole however it is escaped, and a larger one is refused', async () => {
    const { post } = await withJobRoute();
    const job = (source: string) => JSON.stringify({ script: { language: 'shell', source } });
    for (const source of ['\x01'.repeat(MAX_SCRIPT_BYTES), '",[\\'.repeat(MAX_SCRIPT_BYTES / 4)]) {
      expect((await post(job(source))).script.source === source).toBe(true);
    }
    const tooLarge = { status: 413, code: 'too-large' };
    expect(await post(job('x'.repeat(MAX_SCRIPT_BYTES + 1)))).toMatchObject({ ...tooLarge, field: 'script.source' });
    expect(await post(job('x'.repeat(9 * MAX_SCRIPT_BYTES)))).toMatchObject(tooLarge);
    expect(await post('['.repeat(1e6))).toMatchObject(tooLarge);
    expect(await post(`{"tags":[${'1,'.repeat(1e6)}1]}`)).toMatchObject(tooLarge);
    expect(await post(job('x'.repeat(20_000)), undefined, '/api/v1/session')).toMatchObject(tooLarge);
  });

  test('bad input is named', async () => {
    const { post } = await withJobRoute();
    expect(await post('{"handler":"a","retry":{"times":-1}}')).toMatchObject({ status: 400, field: 'retry.times' });
    expect(await post('{"handler":"a","rout":"first"}')).toMatchObject({ code: 'invalid-input', field: 'rout' });
    expect(await post('{"handler":')).toMatchObject({ status: 400, code: 'malformed-request' });
    expect(await post('{"__proto__":{}}')).toMatchObject({ status: 400, code: 'malformed-request' });
    expect(await post('handler=a', 'text/plain')).toMatchObject({ status: 415 });
    expect(await post('{', undefined, '/nowhere')).toMatchObject({ status: 404, code: 'route-not-found' });
    expect(await post('\ufeff{"handler":"a"}', 'Application/JSON; charset=UTF-8')).toMatchObject({ handler: 'a' });
    for (const type of ['application/json', 'application/x-www-form-urlencoded']) {
      expect((await post('', type)).detail).toContain('a job needs exactly one of');
    }
  });

  test('failures keep their causes in the log', async () => {
    const { server, logged } = await start();
    const failures = [new StoreError('unavailable', 'db-7 is down'), new Error('db-7 broke')];
    server.get<{ Params: { n: number } }>('/fail/:n', { config: { right: 'public' } }, ({ params }) => {
      throw failures[params.n];
    });
    const answers = [await server.inject('/fail/0'), await server.inject('/fail/1')];
    expect(answers.map((answer) => answer.json())).toMatchObject([
      { status: 503, code: 'database-unavailable' },
      { status: 500, code: 'internal-error' },
    ]);
    for (const { body, headers } of answers) {
      expect(body).not.toContain('db-7');
      expect(headers['content-type']).toContain('application/problem+json');
      expect(headers['content-security-policy']).toContain("frame-ancestors 'none'");
    }
    expect(logged.filter((line) => line.includes('db-7'))).toHaveLength(2);
  });

  test('a cursor gives back its key, and any other text is refused', () => {
    const key = z.tuple([z.string(), z.int()]);
    const same = <T>(value: T) => value;
    fc.assert(
      fc.property(fc.tuple(fc.string({ unit: 'binary' }), fc.nat()), fc.string({ minLength: 1 }), (row, text) => {
        expect(readCursor(pageOf([row, row], 1, same, same).next as string, key)).toEqual(row);
        expect(() => readCursor(text, key)).toThrow(Problem);
      }),
      { seed: 1 },
    );
  });
});

describe('exposure', () => {
  test('the path prefix is optional, and OpenAPI names it', async () => {
    const { server } = await start({ publicUrl: 'https://ops.example.com/belfry' });
    const status = async (url: string) => (await server.inject({ url, headers: { authorization } })).statusCode;
    const urls = ['/belfry/api/v1/me', '/api/v1/me', '/belfryapi/v1/me'];
    expect(await Promise.all(urls.map(status))).toEqual([200, 200, 404]);
    const document = (await server.inject('/api/v1/openapi.json')).json();
    expect(document.servers).toEqual([{ url: '/belfry' }]);
    expect(document.paths['/api/v1/users'].post).toMatchObject({
      'x-right': 'admin',
      requestBody: { content: { 'application/json': { schema: { required: ['name'] } } } },
    });
  });

  test('listening beyond loopback in clear draws a warning', async () => {
    expect((await start({ host: '0.0.0.0' })).access.warnings()).toMatchObject([{ code: 'no-tls' }]);
  });

  test.runIf(hasOpenssl)('TLS is served from a certificate and key', async () => {
    const database = await openScratchDatabase();
    const [tlsCert, tlsKey] = [join(database.place.dataDir, 'cert.pem'), join(database.place.dataDir, 'key.pem')];
    const request = 'req -x509 -newkey rsa:2048 -nodes -subj /CN=belfry -addext subjectAltName=IP:127.0.0.1';
    execFileSync('openssl', [...request.split(' '), '-out', tlsCert, '-keyout', tlsKey], { stdio: 'ignore' });
    const { server } = await startAccessNode(database, { tlsCert, tlsKey });
    const url = await server.listen({ host: '127.0.0.1', port: 0 });
    const [response] = await once(get(`${url}/api/v1/sign-in-methods`, { ca: readFileSync(tlsCert) }), 'response');
    expect(response.resume().statusCode).toBe(200);
    expect(response.headers['strict-transport-security']).toContain('max-age');
    await expect(startAccessNode(database, { tlsCert, tlsKey: tlsCert })).rejects.toThrow('cannot use tls-cert');
  });
});
