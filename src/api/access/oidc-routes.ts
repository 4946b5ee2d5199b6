import type { FastifyContextConfig } from 'fastify';
import type { OidcProvider } from '../../access/oidc.ts';
import type { HttpServer } from '../http/http-server.ts';
import { readCookie, setCookie, setSessionCookies } from '../http/sessions.ts';
import { oidcStartSchema } from './schemas.ts';

const FLOW_COOKIE = 'belfry_oidc';
const FLOW_SECONDS = 600;

/** These are pages that a browser visits, so a failure sends it to the console with `?signInError=CODE`. */
export function addOidcRoutes(server: HttpServer, oidc: OidcProvider): void {
  const { publicUrl } = server.settings;
  const tags = ['Sign-in'];
  const config: FastifyContextConfig = {
    right: 'public',
    renderProblem: ({ code }, _request, reply) => void reply.redirect(`${publicUrl}/?signInError=${code}`, 302),
  };

  server.get(
    '/api/v1/oidc/start',
    { config, schema: { tags, summary: 'Go to the OIDC provider to sign in', querystring: oidcStartSchema } },
    async (request, reply) => {
      const { url, flow } = await oidc.begin();
      // Lax, since the browser comes back from another site.
      setCookie(reply, FLOW_COOKIE, `${flow} ${request.query.next}`, { maxAge: FLOW_SECONDS, sameSite: 'lax' });
      return reply.redirect(url);
    },
  );

  server.get(
    '/api/v1/oidc/callback',
    { config, schema: { tags, summary: 'Where the OIDC provider sends the browser back' } },
    async (request, reply) => {
      const [flow, next] = readCookie(request, FLOW_COOKIE)?.split(' ') ?? [];
      setCookie(reply, FLOW_COOKIE, '', { maxAge: 0 });
      const { search } = new URL(request.url, publicUrl);
      setSessionCookies(reply, await server.access.signIns.withProvider(() => oidc.finish(search, flow), request.ip));
      return reply.redirect(`${publicUrl}${oidcStartSchema.safeParse({ next }).data?.next ?? '/'}`);
    },
  );
}
