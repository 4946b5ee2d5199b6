import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import { ADMIN, foldName } from '../../access/users.ts';
import { Problem } from '../../problem.ts';
import { durationMs } from '../../schedule/duration.ts';
import { actorOf, demand } from '../http/guard.ts';
import type { HttpServer } from '../http/http-server.ts';
import { listOf, pageOf, readCursor } from '../http/paging.ts';
import { listQuery, noContent, wholeNumber } from '../rest/schemas/common.ts';
import { createdTokenSchema, newTokenSchema, tokenSchema } from './schemas.ts';
import { showToken } from './views.ts';

const tags = ['Tokens'];

/** A token that could make tokens would escape its own scope and expiry. */
async function refuseLesserTokens({ principal }: FastifyRequest): Promise<void> {
  if (principal.credential.kind === 'session' || principal.can('admin')) return;
  throw new Problem('forbidden', 'session-needed', 'Sign in to manage tokens, or use a token with the right "admin".');
}

/** The user to whose tokens the caller is confined, unless it has this right. */
function confinedTo({ principal }: FastifyRequest, unless: 'admin' | 'audit'): number | undefined {
  return principal.can(unless) || principal.can('admin') ? undefined : (principal.userId as number);
}

export function addTokenRoutes(server: HttpServer): void {
  const { credentials, users } = server.access;
  const guarded = { config: { right: 'signed-in' }, onRequest: refuseLesserTokens } as const;

  server.get(
    '/api/v1/tokens',
    {
      ...guarded,
      schema: {
        tags,
        summary: "List one's API tokens. Administrators and auditors see everyone's",
        querystring: listQuery,
        response: { 200: listOf(tokenSchema) },
      },
    },
    async (request) => {
      const { limit, cursor } = request.query;
      const tokens = await credentials.listTokens(confinedTo(request, 'audit'), limit + 1, readCursor(cursor, z.int()));
      return pageOf(tokens, limit, (token) => token.id, showToken);
    },
  );

  server.post(
    '/api/v1/tokens',
    {
      ...guarded,
      schema: { tags, summary: 'Create an API token', body: newTokenSchema, response: { 201: createdTokenSchema } },
    },
    async (request, reply) => {
      const { principal, body } = request;
      const self = (await users.behind(principal))?.name ?? ADMIN;
      const user = foldName(body.user ?? self);
      if (user !== self) demand(request, 'admin');
      const expiresAt = Date.now() + durationMs(body.expiresIn);
      const token = await credentials.createToken({ ...body, user, expiresAt }, principal, actorOf(request));
      return reply.code(201).send({ ...showToken(token), secret: token.secret });
    },
  );

  server.delete(
    '/api/v1/tokens/:id',
    {
      ...guarded,
      schema: {
        tags,
        summary: 'Revoke an API token',
        params: z.object({ id: wholeNumber }),
        response: { 204: noContent },
      },
    },
    async (request, reply) => {
      await credentials.revokeToken(request.params.id, confinedTo(request, 'admin'), actorOf(request));
      return reply.code(204).send(null);
    },
  );
}
