import { parse as parseQuery } from 'node:querystring';
import { MIMEType } from 'node:util';
import type { FastifyContextConfig, FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import type { z } from 'zod';
import { parseInput } from '../../api/http/problems.ts';
import { Problem } from '../../problem.ts';
import { PREFIXES } from '../prefix.ts';
import { MANAGEMENT_CONFIG } from './management.ts';
import { NEW_COOKIE, OLD_COOKIE, renderProblem } from './replies.ts';

export interface Call<Form extends z.ZodType> {
  /** Its names in the different versions of XXL-JOB. */
  paths: readonly string[];
  /** Its name in the management API of 3.5, if it has one. */
  managed?: string;
  config: FastifyContextConfig;
  form: Form;
  postOnly?: boolean;
  handle(form: z.output<Form>, request: FastifyRequest, reply: FastifyReply): Promise<object> | object;
}

/** Parsing costs time per field, on the thread that fires jobs. */
const MAX_FIELDS = 1000;

/** Fields come in the query, and in a URL-encoded form, a multipart one or JSON. They all end up as the body. */
export function acceptForms(server: FastifyInstance): void {
  server.addContentTypeParser('application/x-www-form-urlencoded', { parseAs: 'string' }, readUrlEncoded);
  server.addContentTypeParser('multipart/form-data', { parseAs: 'buffer' }, readMultipart);
  server.addHook('preValidation', (request, _reply, done) => {
    // Spreading a string would make a field of each character.
    if (typeof request.body === 'string')
      return done(new Problem('invalid', 'invalid-input', 'The body must be a JSON object.'));
    const fields = Object.entries({ ...(request.query as object), ...(request.body as object | undefined) });
    request.body = Object.fromEntries(fields.flatMap(asFormField));
    done();
  });
}

function asFormField([name, value]: [string, unknown]): [string, unknown][] {
  return value === null ? [] : [[name, typeof value === 'number' ? String(value) : value]];
}

async function readUrlEncoded(_request: FastifyRequest, body: string): Promise<object> {
  limitFields(body, '&');
  return parseQuery(body);
}

async function readMultipart(request: FastifyRequest, body: Buffer): Promise<object> {
  const type = String(request.headers['content-type']);
  limitFields(body.toString('latin1'), `--${new MIMEType(type).params.get('boundary')}`);
  try {
    return Object.fromEntries(await new Response(body, { headers: { 'content-type': type } }).formData());
  } catch {
    throw new Problem('invalid', 'malformed-request', 'The multipart form cannot be read.');
  }
}

function limitFields(body: string, separator: string): void {
  if (body.split(separator, MAX_FIELDS + 1).length > MAX_FIELDS) {
    throw new Problem('too-large', 'too-large', `The form is over the limit of ${MAX_FIELDS} fields.`);
  }
}

/**
 * A GET may change things, as in XXL-JOB. No page can forge one, since the cookies that these routes take are not
 * those of Belfry's console, and so are held by scripts alone.
 */
export function serve<Form extends z.ZodType>(server: FastifyInstance, call: Call<Form>): void {
  if (call.managed) {
    const config = { ...call.config, ...MANAGEMENT_CONFIG };
    serve(server, { ...call, paths: [`/api/${call.managed}`], managed: undefined, postOnly: true, config });
  }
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
