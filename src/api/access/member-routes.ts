import { z } from 'zod';
import { actorOf } from '../http/guard.ts';
import type { HttpServer } from '../http/http-server.ts';
import { listOf, pageOf, readCursor } from '../http/paging.ts';
import { listQuery, noContent } from '../rest/schemas/common.ts';
import { grantSchema, memberSchema } from './schemas.ts';

const tags = ['Users'];
const inApp = z.object({ app: z.string() });
const params = inApp.extend({ user: z.string() });
const sortKey = z.tuple([z.string(), memberSchema.shape.via]);

export function addMemberRoutes(server: HttpServer): void {
  const { members } = server.access;

  server.get(
    '/api/v1/apps/:app/members',
    {
      config: { right: 'view' },
      schema: {
        tags,
        summary: "List an app's members",
        params: inApp,
        querystring: listQuery,
        response: { 200: listOf(memberSchema) },
      },
    },
    async ({ appId, query: { limit, cursor } }) =>
      pageOf(
        await members.ofApp(appId, limit + 1, readCursor(cursor, sortKey)),
        limit,
        ({ user, via }) => [user, via],
        (member) => member,
      ),
  );

  server.put(
    '/api/v1/apps/:app/members/:user',
    {
      config: { right: 'own' },
      schema: { tags, summary: 'Give a user a role', params, body: grantSchema, response: { 200: grantSchema } },
    },
    async (request) => {
      await members.set(request.appId, request.params.user, request.body, request.principal, actorOf(request));
      return request.body;
    },
  );

  server.delete(
    '/api/v1/apps/:app/members/:user',
    {
      config: { right: 'own' },
      schema: { tags, summary: 'Take away a role that was given by hand', params, response: { 204: noContent } },
    },
    async (request, reply) => {
      await members.set(request.appId, request.params.user, null, request.principal, actorOf(request));
      return reply.code(204).send(null);
    },
  );
}
