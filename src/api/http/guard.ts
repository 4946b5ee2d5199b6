/**
 * The one access check. Every route declares `config: { right }`, or the server refuses to start.
 *
 * ```ts
 * server.get('/api/v1/apps', { config: { right: 'signed-in' } }, (request) => list(request.principal.visibleApps));
 * server.post('/api/v1/apps/:app/pause', { config: { right: 'operate' } }, (request) => pause(request.appId));
 * server.get('/api/v1/runs/:id', { config: { right: 'view', owner: { of: 'run', appId: appOfRun } } }, showRun);
 * ```
 *
 * All is checked before the body is read, except that an `owner` is asked once the input is validated.
 */
import type { FastifyInstance, FastifyReply, FastifyRequest, RouteOptions } from 'fastify';
import type { Access } from '../../access/access.ts';
import { isAppRight, type Principal, RIGHTS, type Right } from '../../access/rights.ts';
import type { Actor } from '../../engine/commands.ts';
import { Problem } from '../../problem.ts';
import type { Settings } from '../../settings.ts';
import type { Database } from '../../store/database.ts';
import type { ProblemDetails } from './problems.ts';
import { isCrossOrigin, sessionSecretOf } from './sessions.ts';

/** `executor` routes check tokens and record refusals themselves. `signed-in` ones filter by `visibleApps`. */
export type RouteRight = 'public' | 'executor' | 'signed-in' | Right;

/** How a route without `:app` in its path finds the app that it acts on. */
export interface Owner {
  /** What the request names, such as `run`. An unknown one is refused with the code `run-not-found`. */
  readonly of: string;
  /** The app that it belongs to, or nothing if it does not exist. The request's input is already validated. */
  appId(request: FastifyRequest): Promise<number | null | undefined>;
}

export interface DeclaredRoute {
  readonly method: string;
  readonly url: string;
  readonly right: RouteRight;
  readonly owner: Owner | undefined;
}

/** `request.appId` on a route with `orNewApp`, when the app does not exist yet. */
export const NEW_APP = 0;

declare module 'fastify' {
  interface FastifyContextConfig {
    right?: RouteRight;
    owner?: Owner;
    /** Lets an administrator through when the app does not exist, with `request.appId` set to `NEW_APP`. */
    orNewApp?: boolean;
    /** The cookies that carry this route's session, in place of the console's. */
    sessionCookies?: readonly string[];
    /** A header that carries this route's token, besides `Authorization`. */
    tokenHeader?: string;
    /** Who a token in that header is, if it is no API token. */
    otherPrincipal?: (request: FastifyRequest, token: string) => Principal | null;
    /** Sends this route's refusals and errors, in place of RFC 9457 JSON. */
    renderProblem?: (problem: ProblemDetails, request: FastifyRequest, reply: FastifyReply) => void;
  }
  interface FastifyRequest {
    /** Set on all but `public` and `executor` routes. */
    principal: Principal;
    /** Set on routes that declare a right in an app. */
    appId: number;
    /** Its refusal is already in the audit trail. */
    refused: boolean;
  }
  interface FastifyInstance {
    readonly access: Access;
    readonly settings: Settings;
    readonly declaredRoutes: readonly DeclaredRoute[];
  }
}

/** Why a change is made, for the audit trail. Percent-encode what is not ASCII. */
const REASON_HEADER = 'belfry-reason';
const MAX_REASON = 1000;
const ROUTE_RIGHTS: readonly unknown[] = ['public', 'executor', 'signed-in', ...RIGHTS];

export function actorOf(request: FastifyRequest): Actor {
  const header = request.headers[REASON_HEADER];
  // Node reads headers as Latin-1, so this undoes raw UTF-8 and percent-encoding alike.
  const bytes = String(header ?? '').replace(/%([\da-f]{2})/gi, (_, hex) => String.fromCharCode(parseInt(hex, 16)));
  const reason = Buffer.from(bytes, 'latin1').toString();
  if (reason.length > MAX_REASON) {
    throw new Problem('too-large', 'too-large', `The reason is over the limit of ${MAX_REASON} characters.`);
  }
  return { name: request.principal.name, origin: request.ip, reason: reason || null };
}

/** What the guard answers for something that does not exist, and for what the caller may not see. */
export function notFound(what: string): Problem {
  return new Problem('not-found', `${what}-not-found`, `There is no such ${what}.`);
}

/**
 * Checks a right that depends on the input, such as `edit-scripts`, or `operate` in the app of a child job.
 * A refusal is audited and thrown: as `notFound(what)` if the caller may not even see the app.
 */
export function demand(request: FastifyRequest, right: Right, appId?: number, what = 'app'): void {
  const { principal } = request;
  if (principal.can(right, appId)) return;
  const hidden = appId !== undefined && !principal.can('view', appId);
  const missing = new Problem('forbidden', 'missing-right', `This needs the right "${right}".`);
  refuse(request, hidden ? notFound(what) : missing, appId, hidden ? 'other-app' : `needs-${right}`);
}

/** Adds a refusal to the audit trail, and throws it. */
export function refuse(request: FastifyRequest, problem: Problem, appId?: number, code = problem.code): never {
  audit(request, code, appId);
  throw problem;
}

function audit(request: FastifyRequest, code: string, appId: number | undefined): void {
  request.refused = true;
  request.server.access.recordRefusal({
    actor: request.principal?.name ?? 'anonymous',
    origin: request.ip,
    target: `${request.method} ${request.url}`,
    code,
    appId,
  });
}

export function addGuard(server: FastifyInstance, database: Database): void {
  const routes: DeclaredRoute[] = [];
  server.decorate('declaredRoutes', routes);
  server.decorateRequest('principal');
  server.decorateRequest('appId');
  server.decorateRequest('refused', false);
  server.addHook('onError', (request, _reply, error, done) => {
    const forbidden = error instanceof Problem && error.kind === 'forbidden';
    const recorded = request.refused || request.routeOptions.config.right === 'executor';
    if (forbidden && !recorded) audit(request, error.code, request.appId || undefined);
    done();
  });
  server.addHook('onRoute', (route) => {
    routes.push(...declarationsOf(route));
  });

  const appInPath: Owner = {
    of: 'app',
    async appId(request) {
      const { app } = request.params as { app: string };
      return (await database.read.selectFrom('belfry_apps').select('id').where('name', '=', app).executeTakeFirst())
        ?.id;
    },
  };

  // Both hooks take callbacks, so that executors' requests pass without a promise.
  server.addHook('onRequest', (request, _reply, done) => {
    if (request.routeOptions.config.right === 'executor') done();
    else admit(request, appInPath).then(() => done(), done);
  });
  server.addHook('preHandler', (request, _reply, done) => {
    const { right, owner } = request.routeOptions.config;
    if (owner && right && isAppRight(right)) admitToApp(request, right, owner).then(() => done(), done);
    else done();
  });
}

function declarationsOf({ method, url, config }: RouteOptions): DeclaredRoute[] {
  const { right, owner } = config ?? {};
  if (!right || !ROUTE_RIGHTS.includes(right)) throw new Error(`${method} ${url} declares no right`);
  const namesApp = owner !== undefined || /\/:app(\/|$)/.test(url);
  if (isAppRight(right) && !namesApp) throw new Error(`${method} ${url} needs :app in its path, or an owner`);
  if (right === 'signed-in' && namesApp) throw new Error(`${method} ${url} names an app, so needs a right in it`);
  return [method].flat().map((each) => ({ method: each, url, right, owner }));
}

async function admit(request: FastifyRequest, appInPath: Owner): Promise<void> {
  const { right, owner, tokenHeader, otherPrincipal } = request.routeOptions.config;
  const own = (tokenHeader && request.headers[tokenHeader]?.toString()) || undefined;
  const token = own ?? /^Bearer +(.+)$/i.exec(request.headers.authorization ?? '')?.[1];
  const secret = token ?? sessionSecretOf(request);
  // A browser attaches cookies by itself, never a token. A public POST is checked too, since it may sign in.
  const forgeable = right === 'public' ? !['GET', 'HEAD'].includes(request.method) : !token && secret !== undefined;
  if (forgeable && isCrossOrigin(request)) {
    refuse(request, new Problem('forbidden', 'cross-origin', 'Requests from pages of other origins are refused.'));
  }
  if (right === 'public') return;
  if (secret === undefined) {
    throw new Problem('unauthenticated', 'unauthenticated', 'Sign in, or send "Authorization: Bearer TOKEN".');
  }
  const kind = token ? 'token' : 'session';
  const principal = (await request.server.access.authenticate(kind, secret)) ?? (own && otherPrincipal?.(request, own));
  if (!principal) {
    const problem = new Problem('unauthenticated', 'unauthenticated', `The ${kind} is unknown, expired or revoked.`);
    refuse(request, problem, undefined, `bad-${kind}`);
  }
  request.principal = principal;
  if (right === 'admin' || right === 'audit') demand(request, right);
  else if (!owner && right && isAppRight(right)) await admitToApp(request, right, appInPath);
}

async function admitToApp(request: FastifyRequest, right: Right, owner: Owner): Promise<void> {
  const appId = await owner.appId(request);
  if (appId === null || appId === undefined) {
    if (!request.routeOptions.config.orNewApp || !request.principal.can('admin')) throw notFound(owner.of);
    demand(request, right);
  } else {
    demand(request, right, appId, owner.of);
  }
  request.appId = appId ?? NEW_APP;
}
