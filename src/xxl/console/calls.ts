import { fastifyFormbody } from '@fastify/formbody';
import type { FastifyContextConfig, FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import type { z } from 'zod';
import { parseInput } from '../../api/http/problems.ts';
import { Problem } from '../../problem.ts';
import { NEW_COOKIE, OLD_COOKIE, renderProblem } from './replies.ts';

export const PREFIXES = ['', '/xxl-job-admin'];

export interface Call<Form extends z.ZodType> {
  /** Its names in the different versions of XXL-JOB. */
  paths: readonly string[];
  config: FastifyContextConfig;
  form: Form;
  postOnly?: boolean;
  handle(form: z.output<Form>, request: FastifyRequest, reply: FastifyReply): Promise<object> | object;
}

/** Fields come in the query, in a URL-encoded or multipart form, or in both. They all end up as the body. */
export async function acceptForms(server: FastifyInstance): Promise<void> {
  await server.register(fastifyFormbody);
  server.addContentTypeParser('multipart/form-data', { parseAs: 'buffer' }, readMultipart);
  server.addHook('preValidation', (request, _reply, done) => {
    request.body = { ...(request.query as object), ...(request.body as object | undefined) };
    done();
  });
}

async function readMultipart(request: FastifyRequest, body: Buffer): Promise<object> {
  const headers = { 'content-type': String(request.headers['content-type']) };
  try {
    return Object.fromEntries(await new Response(body, { headers }).formData());
  } catch {
    throw new Problem('invalid', 'malformed-request', 'The multipart form cannot be read.');
  }
}

/**
 * A GET may change things, as in XXL-JOB. No page can forge one, since the cookies that these routes take are not
 * those of Belfry's console, and so are held by scripts alone.
 */
export function serve<Form extends z.ZodType>(server: FastifyInstance, call: Call<Form>): void {
  for (const url of PREFIXES.flatMap((prefix) => call.paths.map((path) => prefix + path))) {
    server.route({
      method: call.postOnly ? 'POST' : ['GET', 'POST'],
      url,
      exposeHeadRoute: false,
      config: { sessionCookies: [NEW_COOKIE, OLD_COOKIE], renderProblem, ...call.config },
      // Fastify allows no body schema on a GET.
      preValidation: (request, _reply, done) => {
        request.body = parseInput(call.form, request.body);
        done();
      },
      handler: async (request, reply) => call.handle(request.body as z.output<Form>, request, reply),
    });
  }
}

/** A field of the validated form, for finding the app that a call acts on. */
export function fieldOf<Value>(request: FastifyRequest, name: string): Value {
  return (request.body as Record<string, Value>)[name] as Value;
}
