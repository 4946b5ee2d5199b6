import type { FastifyError, FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { nameSpec } from '../../engine/job-spec.ts';
import { hasTooManyValues } from '../../json-size.ts';
import { addressSpec } from '../../links/address.ts';
import {
  type AdmittedApps,
  type ExecutorIdentity,
  type IdentifyExecutor,
  NO_TOKEN,
  type Scheduler,
} from '../../node/scheduler.ts';
import { Problem } from '../../problem.ts';
import { encodeResponse, peekRequest } from '../hessian/rpc.ts';
import { readServerCall } from '../hessian/server-calls.ts';
import { PREFIXES } from '../prefix.ts';
import { FAILURE, parseJson, SUCCESS } from './answers.ts';
import { readCallback } from './callbacks.ts';
import { APP_HEADER, TOKEN_HEADER } from './requests.ts';
import type { XxlLink } from './xxl-link.ts';

export interface ExecutorRouteDependencies {
  readonly scheduler: Pick<Scheduler, 'register' | 'deregister' | 'report'>;
  readonly identify: IdentifyExecutor;
  readonly link: XxlLink;
  /** Which apps admit an executor with no token from this IP address. None by default. */
  readonly appsAdmitting?: (address: string) => AdmittedApps;
  /** Hears of each call refused for its token: one that is not valid, or is another app's. */
  readonly onRefused?: (request: FastifyRequest, identity: ExecutorIdentity | null) => void;
}

/** Known by its token, or else by its network. */
type Caller = ExecutorIdentity | AdmittedApps;
type Envelope = { code: number; msg: string };

const TOKEN_HEADERS = [TOKEN_HEADER.toLowerCase(), 'xxl-rpc-access-token'];
const MAX_REGISTRY_BYTES = 16 * 1024;
/** Java puts every waiting result in one batch, and resends a refused batch for ever. */
const MAX_CALLBACK_BYTES = 128 * 1024 * 1024;
/** Enough for 250,000 results. So many bytes could hold 40 million values, which would exhaust the heap. */
const MAX_CALLBACK_VALUES = 2_000_000;
/** A Hessian call has its token in its body, so anyone can make the server hold this much. */
const MAX_HESSIAN_BYTES = 8 * 1024 * 1024;
const HESSIAN = 'application/x-hessian';
const OK: Envelope = { code: SUCCESS, msg: 'ok' };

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
  const { scheduler, identify, link, appsAdmitting, onRefused } = dependencies;
  const callers = new WeakMap<FastifyRequest, Caller>();

  function recordRefusal(request: FastifyRequest): void {
    const caller = callers.get(request);
    onRefused?.(request, caller && 'tokenId' in caller ? caller : null);
  }

  function refuse(request: FastifyRequest, problem: Problem): never {
    recordRefusal(request);
    throw problem;
  }

  function admit(request: FastifyRequest, token: string | undefined): void {
    const caller = token ? identify(token) : byNetwork(request);
    if (caller === null) {
      const message = token
        ? 'The access token is wrong'
        : `The access token is missing: set one on the executor, or have its app admit ${request.ip} without one`;
      refuse(request, new Problem('unauthenticated', 'bad-executor-token', message));
    }
    callers.set(request, caller);
  }

  function byNetwork(request: FastifyRequest): AdmittedApps | null {
    // Any web page could make a browser in an admitted network send these calls. Browsers say so; executors never do.
    const apps = request.headers.origin === undefined ? appsAdmitting?.(request.ip) : undefined;
    return apps?.ids.size ? apps : null;
  }

  /** Runs before the body is read, so that only a known caller can make the server hold a large one. */
  async function authenticate(request: FastifyRequest): Promise<void> {
    admit(request, TOKEN_HEADERS.map((name) => request.headers[name]).find(Boolean) as string | undefined);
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
    const caller = callers.get(request) as Caller;
    if ('names' in caller) {
      if (caller.names.has(app)) return { app, address, tokenId: NO_TOKEN };
      const message = `The access token is missing, and the app ${app} does not admit ${request.ip} without one`;
      refuse(request, new Problem('forbidden', 'wrong-app', message));
    }
    if (caller.appId !== null && caller.appName !== app) {
      refuse(request, new Problem('forbidden', 'wrong-app', `The access token is not for the app ${app}`));
    }
    return { app, address, tokenId: caller.tokenId };
  }

  async function register(request: FastifyRequest): Promise<Envelope> {
    const { app, address, tokenId } = readRegistry(request);
    if (request.headers[APP_HEADER.toLowerCase()]) link.expectTriggerAt(address);
    await scheduler.register(app, { address, tokenId });
    return OK;
  }

  async function deregister(request: FastifyRequest): Promise<Envelope> {
    const { app, address } = readRegistry(request);
    await scheduler.deregister(app, address);
    return OK;
  }

  async function report(request: FastifyRequest): Promise<Envelope> {
    const results = readCallback(request.body);
    if (results === null) throw new Problem('invalid', 'bad-callback', 'The body must be a JSON list of results');
    const caller = callers.get(request) as Caller;
    const only = 'ids' in caller ? caller.ids : caller.appId;
    // Another app's results are answered like unknown ones, since a refused batch comes back for ever.
    if (results.length > 0 && (await scheduler.report(results, only)) > 0) recordRefusal(request);
    return OK;
  }

  const byMethod = new Map<unknown, typeof report>(
    Object.entries({ registry: register, registryRemove: deregister, callback: report }),
  );

  /** Up to 2.1.0, all three come to one path. */
  async function serveHessian(request: FastifyRequest, reply: FastifyReply): Promise<Envelope | Buffer> {
    const bytes = (request.body as Buffer | undefined) ?? Buffer.alloc(0);
    const head = peekRequest(bytes);
    const serve = async (): Promise<Envelope> => {
      admit(request, head?.token);
      const { method, body } = head ? readServerCall(bytes) : { method: null, body: null };
      const call = byMethod.get(method);
      if (!call) throw new Problem('invalid', 'bad-call', 'This path takes the Hessian calls of XXL-JOB 2.0 and 2.1');
      request.body = body;
      return call(request);
    };
    const envelope = await serve().catch((error) => failure(error, request));
    if (!head) return envelope;
    reply.type('application/octet-stream');
    return encodeResponse(head.requestId, envelope);
  }

  server.register(async (scope) => {
    const decoder = new TextDecoder();
    scope.removeAllContentTypeParsers();
    scope.addContentTypeParser('application/json', { parseAs: 'buffer' }, (_request, body, done) => {
      const json = decoder.decode(body as Buffer);
      if (!hasTooManyValues(json, MAX_CALLBACK_VALUES)) done(null, parseJson(json));
      else
        done(new Problem('too-large', 'too-large', `The body is over the limit of ${MAX_CALLBACK_VALUES} JSON values`));
    });
    scope.addContentTypeParser(HESSIAN, { parseAs: 'buffer' }, (_request, body, done) => done(null, body));
    // Refusals are HTTP 200 too: Java shows the reason for no other status, and Node's executor exits on one.
    scope.setErrorHandler((error: FastifyError, request, reply) => reply.code(200).send(failure(error, request)));
    const options = { config: { right: 'executor' as const }, schema: { hide: true }, onRequest: authenticate };
    const hessian = { ...options, onRequest: labelAsHessian, bodyLimit: MAX_HESSIAN_BYTES };
    for (const prefix of PREFIXES) {
      scope.post(`${prefix}/api/registry`, { ...options, bodyLimit: MAX_REGISTRY_BYTES }, register);
      scope.post(`${prefix}/api/registryRemove`, { ...options, bodyLimit: MAX_REGISTRY_BYTES }, deregister);
      scope.post(`${prefix}/api/callback`, { ...options, bodyLimit: MAX_CALLBACK_BYTES }, report);
      scope.post(`${prefix}/api`, hessian, serveHessian);
    }
  });
}

async function labelAsHessian(request: FastifyRequest): Promise<void> {
  request.raw.headers['content-type'] = HESSIAN;
}

function failure(error: FastifyError, request: FastifyRequest): Envelope {
  const expected = error instanceof Problem || (error.statusCode ?? 500) < 500;
  if (expected) request.log.warn({ url: request.url, from: request.ip, reason: error.message }, 'executor refused');
  else request.log.error({ err: error }, 'executor call failed');
  return { code: FAILURE, msg: expected ? error.message : 'The server failed: see its log' };
}
