import type { FastifyError, FastifyInstance, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { nameSpec } from '../../engine/job-spec.ts';
import type { ExecutorIdentity, IdentifyExecutor, Scheduler } from '../../node/scheduler.ts';
import { Problem } from '../../problem.ts';
import { PREFIXES } from '../prefix.ts';
import { addressSpec } from './address.ts';
import { FAILURE, parseJson, SUCCESS } from './answers.ts';
import { readCallback } from './callbacks.ts';
import { APP_HEADER, TOKEN_HEADER } from './requests.ts';
import type { XxlLink } from './xxl-link.ts';

export interface ExecutorRouteDependencies {
  readonly scheduler: Pick<Scheduler, 'register' | 'deregister' | 'report'>;
  readonly identify: IdentifyExecutor;
  readonly link: XxlLink;
  /** Hears of each call refused for its token: one that is not valid, or is another app's. */
  readonly onRefused?: (request: FastifyRequest, identity: ExecutorIdentity | null) => void;
}

const TOKEN_HEADERS = [TOKEN_HEADER.toLowerCase(), 'xxl-rpc-access-token'];
const MAX_REGISTRY_BYTES = 16 * 1024;
/** Java puts every waiting result in one batch, and resends a refused batch for ever. */
const MAX_CALLBACK_BYTES = 128 * 1024 * 1024;
const OK = { code: SUCCESS, msg: 'ok' };

const registrySpec = z.object({
  registryGroup: z.literal('EXECUTOR'),
  registryKey: z.string().trim().pipe(nameSpec),
  registryValue: addressSpec,
});

/** For Fastify's `rewriteUrl`: executors join their configured address and a path with little care. */
export function normalizeXxlUrl(url: string): string {
  if (url.startsWith('/api/v1/')) return url;
  const queryAt = url.indexOf('?');
  const written = queryAt < 0 ? url : url.slice(0, queryAt);
  const path = written.includes('//') && written.startsWith('/') ? written.replace(/\/{2,}/g, '/') : written;
  const call = /(\/api\/(?:callback|registry|registryRemove))\/?$/.exec(path)?.[1];
  return (call ?? path) + url.slice(written.length);
}

/** The three calls that XXL-JOB's executors make to a server. */
export function xxlExecutorRoutes(server: FastifyInstance, dependencies: ExecutorRouteDependencies): void {
  const { scheduler, identify, link, onRefused } = dependencies;
  const identities = new WeakMap<FastifyRequest, ExecutorIdentity>();

  function refuse(request: FastifyRequest, problem: Problem): never {
    onRefused?.(request, identities.get(request) ?? null);
    throw problem;
  }

  /** Runs before the body is read, so that only a valid token can make the server hold a large one. */
  async function authenticate(request: FastifyRequest): Promise<void> {
    const token = TOKEN_HEADERS.map((name) => request.headers[name]).find(Boolean);
    const identity = typeof token === 'string' ? identify(token) : null;
    if (identity === null) {
      const message = token ? 'The access token is wrong' : 'The access token is missing: set one on the executor';
      refuse(request, new Problem('unauthenticated', 'bad-executor-token', message));
    }
    identities.set(request, identity);
    // The body is JSON however it is labelled, and Fastify would refuse a label that it cannot parse.
    request.raw.headers['content-type'] = 'application/json';
  }

  function readRegistry(request: FastifyRequest): { app: string; address: string; tokenId: number } {
    const parsed = registrySpec.safeParse(request.body);
    if (!parsed.success) {
      const faults = parsed.error.issues.map(({ path, message }) => `${path.join('.') || 'body'}: ${message}`);
      throw new Problem('invalid', 'bad-registration', faults.join('; '));
    }
    const { registryKey: app, registryValue: address } = parsed.data;
    const { tokenId, appId, appName } = identities.get(request) as ExecutorIdentity;
    if (appId !== null && appName !== app) {
      refuse(request, new Problem('forbidden', 'wrong-app', `The access token is not for the app ${app}`));
    }
    return { app, address, tokenId };
  }

  async function register(request: FastifyRequest): Promise<object> {
    const { app, address, tokenId } = readRegistry(request);
    if (request.headers[APP_HEADER.toLowerCase()]) link.expectTriggerAt(address);
    await scheduler.register(app, { address, tokenId });
    return OK;
  }

  async function deregister(request: FastifyRequest): Promise<object> {
    const { app, address } = readRegistry(request);
    await scheduler.deregister(app, address);
    return OK;
  }

  async function report(request: FastifyRequest): Promise<object> {
    const results = readCallback(request.body);
    if (results === null) throw new Problem('invalid', 'bad-callback', 'The body must be a JSON list of results');
    const identity = identities.get(request) as ExecutorIdentity;
    // Another app's results are answered like unknown ones, since a refused batch comes back for ever.
    if (results.length > 0 && (await scheduler.report(results, identity.appId)) > 0) onRefused?.(request, identity);
    return OK;
  }

  server.register(async (scope) => {
    const decoder = new TextDecoder();
    scope.removeAllContentTypeParsers();
    scope.addContentTypeParser('application/json', { parseAs: 'buffer' }, (_request, body, done) =>
      done(null, parseJson(decoder.decode(body as Buffer))),
    );
    // Refusals are HTTP 200 too: Java shows the reason for no other status, and Node's executor exits on one.
    scope.setErrorHandler((error: FastifyError, request, reply) => {
      const expected = error instanceof Problem || (error.statusCode ?? 500) < 500;
      if (expected) request.log.warn({ url: request.url, from: request.ip, reason: error.message }, 'executor refused');
      else request.log.error({ err: error }, 'executor call failed');
      return reply.code(200).send({ code: FAILURE, msg: expected ? error.message : 'The server failed: see its log' });
    });
    const options = { config: { right: 'executor' as const }, schema: { hide: true }, onRequest: authenticate };
    for (const prefix of PREFIXES) {
      scope.post(`${prefix}/api/registry`, { ...options, bodyLimit: MAX_REGISTRY_BYTES }, register);
      scope.post(`${prefix}/api/registryRemove`, { ...options, bodyLimit: MAX_REGISTRY_BYTES }, deregister);
      scope.post(`${prefix}/api/callback`, { ...options, bodyLimit: MAX_CALLBACK_BYTES }, report);
    }
  });
}
