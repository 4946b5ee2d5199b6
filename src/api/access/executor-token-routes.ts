import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import { durationMs } from '../../schedule/duration.ts';
import { actorOf, demand } from '../http/guard.ts';
import type { HttpServer } from '../http/http-server.ts';
import { listOf, pageOf, readCursor } from '../http/paging.ts';
import { listQuery, noContent, wholeNumber } from '../rest/schemas/common.ts';
import { createdExecutorTokenSchema, executorTokenSchema, newExecutorTokenSchema } from './schemas.ts';
import { showExecutorToken } from './views.ts';

const tags = ['Tokens'];

/** The same three routes serve the shared token and each app's own. */
const KINDS = [
  { path: '/api/v1/executor-tokens', right: 'admin', whose: 'the shared', params: z.object({}) },
  { path: '/api/v1/apps/:app/executor-tokens', right: 'own', whose: "an app's", params: z.object({ app: z.string() }) },
] as const;

export function addExecutorTokenRoutes(server: HttpServer): void {
  const tokens = server.access.executorTokenChanges;

  for (const { path, right, whose, params } of KINDS) {
    const appOf = (request: FastifyRequest): number | null => (right === 'own' ? request.appId : null);

    server.get(
      path,
      {
        config: { right },
        schema: {
          tags,
          summary: `List ${whose} executor tokens that work now`,
          params,
          querystring: listQuery,
          response: { 200: listOf(executorTokenSchema) },
        },
      },
      async (request) => {
        const after = readCursor(request.query.cursor, z.int()) ?? 0;
        const live = (await tokens.list(appOf(request))).filter((token) => token.tokenId > after);
        return pageOf(live, request.query.limit, (token) => token.tokenId, showExecutorToken);
      },
    );

    server.post(
      path,
      {
        config: { right },
        schema: {
          tags,
          summary: `Create or rotate ${whose} executor token`,
          params,
          body: newExecutorTokenSchema,
          response: { 201: createdExecutorTokenSchema },
        },
      },
      async (request, reply) => {
        const { overlap, secret } = request.body;
        // A clash would tell an owner that they had guessed another app's token.
        if (secret !== undefined) demand(request, 'admin');
        const token = await tokens.rotate(appOf(request), durationMs(overlap), actorOf(request), secret);
        return reply.code(201).send({ ...showExecutorToken(token), secret: token.secret });
      },
    );

    server.delete(
      `${path}/:id`,
      {
        config: { right },
        schema: {
          tags,
          summary: `Revoke one of ${whose} executor tokens`,
          params: z.object({ ...params.shape, id: wholeNumber }),
          response: { 204: noContent },
        },
      },
      async (request, reply) => {
        await tokens.revoke(appOf(request), request.params.id, actorOf(request));
        return reply.code(204).send(null);
      },
    );
  }

  const [, { path, params }] = KINDS;
  server.delete(
    path,
    {
      config: { right: 'own' },
      schema: {
        tags,
        summary: "Revoke all of an app's executor tokens and return it to the shared one. Only for administrators",
        params,
        response: { 204: noContent },
      },
    },
    async (request, reply) => {
      demand(request, 'admin');
      await tokens.returnToShared(request.appId, actorOf(request));
      return reply.code(204).send(null);
    },
  );
}
