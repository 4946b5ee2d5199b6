import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import { Problem } from '../../problem.ts';
import { actorOf } from '../http/guard.ts';
import type { HttpServer } from '../http/http-server.ts';
import { listOf, pageOf, readCursor } from '../http/paging.ts';
import { listQuery, noContent } from '../rest/schemas/common.ts';
import { newUserSchema, userChangeSchema, userDetailSchema, userSchema } from './schemas.ts';
import { showUser } from './views.ts';

const tags = ['Users'];
const params = z.object({ user: z.string() });

/** Whoever removes an administrator remains one, so that one is left. */
export async function refuseSelf({ principal, server }: FastifyRequest, name: string): Promise<void> {
  if ((await server.access.users.get(name)).id !== principal.userId) return;
  throw new Problem('conflict', 'own-user', 'Only another administrator can demote, disable or delete you.');
}

export function addUserRoutes(server: HttpServer): void {
  const { users, members } = server.access;

  server.get(
    '/api/v1/users',
    {
      config: { right: 'audit' },
      schema: { tags, summary: 'List users', querystring: listQuery, response: { 200: listOf(userSchema) } },
    },
    async ({ query: { limit, cursor } }) =>
      pageOf(await users.list(limit + 1, readCursor(cursor, z.string())), limit, (user) => user.name, showUser),
  );

  server.post(
    '/api/v1/users',
    {
      config: { right: 'admin' },
      schema: { tags, summary: 'Create a local user', body: newUserSchema, response: { 201: userSchema } },
    },
    async (request, reply) =>
      reply.code(201).send(showUser(await users.create(request.body.name, request.body, actorOf(request)))),
  );

  server.get(
    '/api/v1/users/:user',
    {
      config: { right: 'audit' },
      schema: { tags, summary: 'A user, with their roles in apps', params, response: { 200: userDetailSchema } },
    },
    async (request) => {
      const user = await users.get(request.params.user);
      return { ...showUser(user), apps: await members.ofUser(user.id) };
    },
  );

  server.patch(
    '/api/v1/users/:user',
    {
      config: { right: 'admin' },
      schema: { tags, summary: 'Change a user', params, body: userChangeSchema, response: { 200: userSchema } },
    },
    async (request) => {
      const { role, disabled } = request.body;
      if (disabled || (role !== undefined && role !== 'admin')) await refuseSelf(request, request.params.user);
      return showUser(await users.update(request.params.user, request.body, actorOf(request)));
    },
  );

  server.delete(
    '/api/v1/users/:user',
    {
      config: { right: 'admin' },
      schema: { tags, summary: 'Delete a user, with their roles and tokens', params, response: { 204: noContent } },
    },
    async (request, reply) => {
      await refuseSelf(request, request.params.user);
      await users.delete(request.params.user, actorOf(request));
      return reply.code(204).send(null);
    },
  );
}
