import type { FastifyRequest } from 'fastify';
import { RIGHTS } from '../../access/rights.ts';
import { Problem } from '../../problem.ts';
import { actorOf } from '../http/guard.ts';
import type { HttpServer } from '../http/http-server.ts';
import { signIn, signOut } from '../http/sessions.ts';
import { iso } from '../rest/convert.ts';
import { noContent } from '../rest/schemas/common.ts';
import { meSchema, passwordChangeSchema, sessionSchema, signInMethodsSchema, signInSchema } from './schemas.ts';
import { showUser } from './views.ts';

const tags = ['Sign-in'];

export function addSessionRoutes(server: HttpServer): void {
  const { access, settings } = server;

  server.get(
    '/api/v1/sign-in-methods',
    {
      config: { right: 'public' },
      schema: { tags, summary: 'The ways to sign in, beside a local password', response: { 200: signInMethodsSchema } },
    },
    () => ({ ldap: settings.ldapUrl !== undefined, oidc: access.oidc !== null }),
  );

  server.post(
    '/api/v1/session',
    {
      config: { right: 'public' },
      schema: { tags, summary: 'Sign in, and get a cookie', body: signInSchema, response: { 200: sessionSchema } },
    },
    async ({ body }, reply) => {
      const { expiresAt } = await signIn(reply, body.name, body.password, body.remember);
      return { expiresAt: iso(expiresAt) };
    },
  );

  server.delete(
    '/api/v1/session',
    {
      config: { right: 'public' },
      schema: { tags, summary: 'Sign out', response: { 204: noContent } },
    },
    async (_request, reply) => {
      await signOut(reply);
      return reply.code(204).send(null);
    },
  );

  server.get(
    '/api/v1/me',
    {
      config: { right: 'signed-in' },
      schema: { tags, summary: 'Who the caller is, and what it may do', response: { 200: meSchema } },
    },
    async ({ principal }) => {
      const user = await access.users.behind(principal);
      return {
        name: principal.name,
        user: user && showUser(user),
        rights: RIGHTS.filter((right) => principal.can(right)),
        apps: await access.members.rightsByApp(principal),
      };
    },
  );

  server.post(
    '/api/v1/me/password',
    {
      config: { right: 'signed-in' },
      schema: {
        tags,
        summary: "Change one's password, which ends one's other sessions",
        body: passwordChangeSchema,
        response: { 204: noContent },
      },
    },
    async (request, reply) => {
      await changeOwnPassword(request, request.body.current, request.body.password);
      return reply.code(204).send(null);
    },
  );
}

export async function changeOwnPassword(request: FastifyRequest, current: string, password: string): Promise<void> {
  const { principal } = request;
  const { access } = request.server;
  const user = principal.credential.kind === 'session' && (await access.users.behind(principal));
  if (!user) throw new Problem('forbidden', 'session-needed', 'Sign in to do this: a token is not enough.');
  await access.signIns.confirmPassword(user, current, request.ip);
  await access.users.update(user.name, { password }, actorOf(request), principal.credential.id);
}
