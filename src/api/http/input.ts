import type { FastifyInstance } from 'fastify';
import type { z } from 'zod';
import { hasTooManyValues } from '../../json-size.ts';
import { Problem } from '../../problem.ts';
import { problemOfIssues } from './problems.ts';

/** JSON may spend six bytes on each byte of a 1 MiB script, and the rest of the job needs room too. */
export const MAX_BODY_BYTES = 8 * 1024 * 1024;
/** For routes that anyone can call, unless they set a `bodyLimit`. */
const MAX_PUBLIC_BODY_BYTES = 16 * 1024;
/** Parsing and validating cost time per value, on the thread that fires jobs. This bounds nesting too. */
export const MAX_VALUES = 50_000;

declare module 'fastify' {
  interface FastifyContextConfig {
    /** In place of the usual limit on a body's JSON values. */
    maxValues?: number;
  }
}

/** Bodies are JSON. A missing or empty one, whatever its type, is validated as `{}`. */
export function addInputHandling(server: FastifyInstance): void {
  server.addHook('onRoute', (route) => {
    if (route.config?.right === 'public') route.bodyLimit ??= MAX_PUBLIC_BODY_BYTES;
  });
  const parseJson = server.getDefaultJsonParser('error', 'error');
  server.removeAllContentTypeParsers();
  server.addContentTypeParser<string>('application/json', { parseAs: 'string' }, (request, body, done) => {
    const { maxValues = MAX_VALUES } = request.routeOptions.config;
    if (body === '') done(null, undefined);
    else if (!hasTooManyValues(body, maxValues)) void parseJson(request, body, done);
    else done(new Problem('too-large', 'too-large', `The body is over the limit of ${maxValues} JSON values.`));
  });
  server.addContentTypeParser('*', { parseAs: 'buffer' }, (_request, body, done) => {
    if (body.length === 0) done(null, undefined);
    else done(Object.assign(new Error('not JSON'), { statusCode: 415 }));
  });
  server.setValidatorCompiler<z.ZodType>(({ schema }) => (input) => {
    const parsed = schema.safeParse(input ?? {});
    return parsed.success ? { value: parsed.data } : { error: problemOfIssues(parsed.error.issues) };
  });
}
