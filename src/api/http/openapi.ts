import { fastifySwagger } from '@fastify/swagger';
import type { FastifyInstance } from 'fastify';
import { jsonSchemaTransform, jsonSchemaTransformObject } from 'fastify-type-provider-zod';
import { pathPrefix } from '../../settings.ts';
import { problemSchema } from './problems.ts';

const PROBLEM = { description: 'A problem', content: { 'application/problem+json': { schema: problemSchema } } };

/** Describes every route under /api/v1 from its own schemas. The document is built when it is first asked for. */
export async function addOpenApi(server: FastifyInstance): Promise<void> {
  await server.register(fastifySwagger, {
    openapi: {
      openapi: '3.1.0',
      info: { title: 'Belfry', version: '1' },
      servers: [{ url: pathPrefix(server.settings) || '/' }],
      components: { securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
    },
    transform(input) {
      const { url, schema, route } = input;
      if (!url.startsWith('/api/v1/')) return { url, schema: { hide: true } };
      const right = route.config?.right;
      const described = {
        ...schema,
        'x-right': right,
        security: right === 'public' ? [] : [{ token: [] }],
        response: { ...(schema?.response as object | undefined), default: PROBLEM },
      };
      return jsonSchemaTransform({ ...input, schema: described });
    },
    transformObject: jsonSchemaTransformObject,
  });
  server.get('/api/v1/openapi.json', { config: { right: 'public' }, schema: { hide: true } }, () => server.swagger());
}
