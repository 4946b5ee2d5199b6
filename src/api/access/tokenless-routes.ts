import { z } from 'zod';
import { actorOf, demand } from '../http/guard.ts';
import type { HttpServer } from '../http/http-server.ts';
import { tokenlessSchema } from './schemas.ts';

const PATH = '/api/v1/apps/:app/tokenless';
const config = { right: 'own' } as const;
const common = { tags: ['Tokens'], params: z.object({ app: z.string() }), response: { 200: tokenlessSchema } };

export function addTokenlessRoutes(server: HttpServer): void {
  const { tokenless } = server.access;

  server.get(
    PATH,
    { config, schema: { ...common, summary: 'The networks from which an app admits executors with no token' } },
    async ({ appId }) => ({ networks: await tokenless.networksOf(appId) }),
  );

  server.put(
    PATH,
    {
      config,
      schema: {
        ...common,
        summary: 'Admit executors with no token to an app, from these networks. Only for administrators',
        body: tokenlessSchema,
      },
    },
    async (request) => {
      demand(request, 'admin');
      await tokenless.admit(request.appId, request.body.networks, actorOf(request));
      return request.body;
    },
  );
}
