/** Session cookies, and the check that keeps other sites from using them. */
import { parse, serialize } from 'cookie';
import type { FastifyReply, FastifyRequest } from 'fastify';
import type { Session } from '../../access/credentials.ts';
import { pathPrefix } from '../../settings.ts';

const SESSION_COOKIE = 'belfry_session';

export function readCookie(request: FastifyRequest, name: string): string | undefined {
  return request.headers.cookie ? parse(request.headers.cookie)[name] : undefined;
}

/** A `maxAge` of 0 seconds removes the cookie. */
export function setCookie(
  reply: FastifyReply,
  name: string,
  value: string,
  options: { maxAge: number; sameSite?: 'lax'; path?: string },
): void {
  const { settings } = reply.server;
  const secure = reply.request.protocol === 'https' || (settings.publicUrl?.startsWith('https:') ?? false);
  const defaults = { httpOnly: true, sameSite: 'strict', secure, path: pathPrefix(settings) || '/' } as const;
  reply.header('set-cookie', serialize(name, value, { ...defaults, ...options }));
}

export function sessionSecretOf(request: FastifyRequest): string | undefined {
  const names = request.routeOptions.config.sessionCookies ?? [SESSION_COOKIE];
  return names.map((name) => readCookie(request, name)).find(Boolean);
}

export function setSessionCookies(reply: FastifyReply, session: Session | null): void {
  const maxAge = session ? Math.ceil((session.expiresAt - Date.now()) / 1000) : 0;
  const own = reply.request.routeOptions.config.sessionCookies;
  if (!own) setCookie(reply, SESSION_COOKIE, session?.secret ?? '', { maxAge });
  // Scripts send these straight to the server, whatever address browsers use.
  for (const name of own ?? []) setCookie(reply, name, session?.secret ?? '', { maxAge, path: '/' });
}

/** Checks a password and sets the route's session cookies. Throws a `Problem` if it is wrong or guessed too often. */
export async function signIn(reply: FastifyReply, name: string, password: string, remember: boolean): Promise<Session> {
  const session = await reply.server.access.signIn(name, password, reply.request.ip, remember);
  setSessionCookies(reply, session);
  return session;
}

/** Ends the session in the route's cookies, if there is one, and clears them. */
export async function signOut(reply: FastifyReply): Promise<void> {
  const { request, server } = reply;
  const secret = sessionSecretOf(request);
  const principal = secret ? await server.access.authenticate('session', secret) : null;
  if (principal) await server.access.signOut(principal, { name: principal.name, origin: request.ip, reason: null });
  setSessionCookies(reply, null);
}

/**
 * Whether a browser says that a page of another origin made the request. `SameSite` alone would let in another port
 * or subdomain of the same site. A request with neither header comes from a program, or cannot change anything.
 */
export function isCrossOrigin(request: FastifyRequest): boolean {
  const { origin, 'sec-fetch-site': site } = request.headers;
  if (site !== undefined) return site !== 'same-origin' && site !== 'none';
  if (origin === undefined) return false;
  const { publicUrl } = request.server.settings;
  if (publicUrl && origin === new URL(publicUrl).origin) return false;
  return !URL.canParse(origin) || new URL(origin).host !== request.host;
}
