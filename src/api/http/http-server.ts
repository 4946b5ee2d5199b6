import { readFileSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import { createSecureContext } from 'node:tls';
import {
  type FastifyBaseLogger,
  type FastifyInstance,
  fastify,
  LogController,
  type RawReplyDefaultExpression,
  type RawServerDefault,
} from 'fastify';
import { serializerCompiler, type ZodTypeProvider } from 'fastify-type-provider-zod';
import type { z } from 'zod';
import type { Access } from '../../access/access.ts';
import { Problem } from '../../problem.ts';
import { pathPrefix, type Settings } from '../../settings.ts';
import type { Database } from '../../store/database.ts';
import { addGuard } from './guard.ts';
import { addOpenApi } from './openapi.ts';
import { problemOfIssues, sendProblem } from './problems.ts';

/** A server whose routes take zod schemas, and whose handlers are typed by them. */
export type HttpServer = FastifyInstance<
  RawServerDefault,
  IncomingMessage,
  RawReplyDefaultExpression,
  FastifyBaseLogger,
  ZodTypeProvider
>;

export interface HttpServerOptions {
  readonly access: Access;
  readonly database: Database;
  readonly settings: Settings;
  readonly log: FastifyBaseLogger;
  /** Maps a URL to the one that is routed. The public URL's path prefix is already gone. */
  readonly rewriteUrl?: (url: string) => string;
}

/** JSON may spend six bytes on each byte of a 1 MiB script, and the rest of the job needs room too. */
export const MAX_BODY_BYTES = 8 * 1024 * 1024;

const SECURITY_HEADERS = {
  // The console's components inject style elements. No script runs but the console's own files.
  'content-security-policy':
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; object-src 'none'; " +
    "base-uri 'self'; form-action 'self'; frame-ancestors 'none'",
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
  'x-frame-options': 'DENY',
  'cache-control': 'no-store',
};

/** The server with its guard, error handling and OpenAPI document. The caller adds routes and listens. */
export async function createHttpServer(options: HttpServerOptions): Promise<HttpServer> {
  const { access, database, settings, log, rewriteUrl = (url) => url } = options;
  const prefix = pathPrefix(settings);
  const server: FastifyInstance = fastify({
    ...tlsOptions(settings),
    loggerInstance: log,
    logController: new LogController({ disableRequestLogging: true }),
    childLoggerFactory: (logger) => logger,
    bodyLimit: MAX_BODY_BYTES,
    requestTimeout: 60_000,
    trustProxy: settings.trustedProxies.length > 0 && settings.trustedProxies,
    routerOptions: { maxParamLength: 2048 },
    rewriteUrl: ({ url = '/' }) => rewriteUrl(withoutPrefix(url, prefix)),
    frameworkErrors: sendProblem,
  });
  server.decorate('access', access);
  server.decorate('settings', settings);
  server.addHook('onRequest', (request, reply, done) => {
    if (request.routeOptions.config.right !== 'executor') {
      reply.headers(SECURITY_HEADERS);
      if (request.protocol === 'https') reply.header('strict-transport-security', 'max-age=15552000');
    }
    done();
  });
  addGuard(server, database);
  addInputHandling(server);
  server.setSerializerCompiler(serializerCompiler);
  server.setErrorHandler(sendProblem);
  server.setNotFoundHandler((request) => {
    throw new Problem('not-found', 'route-not-found', `There is no ${request.method} ${request.url.split('?')[0]}.`);
  });
  await addOpenApi(server);
  return server.withTypeProvider<ZodTypeProvider>();
}

/** A proxy may pass the prefix on or strip it, and executors call the server directly, so it is optional. */
function withoutPrefix(url: string, prefix: string): string {
  if (prefix === '' || !url.startsWith(prefix)) return url;
  const rest = url.slice(prefix.length);
  if (rest === '' || rest.startsWith('?')) return `/${rest}`;
  return rest.startsWith('/') ? rest : url;
}

function tlsOptions({ tlsCert, tlsKey }: Settings): object {
  if (!tlsCert || !tlsKey) return {};
  try {
    const https = { cert: readFileSync(tlsCert), key: readFileSync(tlsKey) };
    createSecureContext(https);
    return { https };
  } catch (error) {
    throw new Problem('invalid', 'invalid-setting', `cannot use tls-cert and tls-key: ${(error as Error).message}`);
  }
}

/** Bodies are JSON. A missing or empty one, whatever its type, is validated as `{}`. */
function addInputHandling(server: FastifyInstance): void {
  const parseJson = server.getDefaultJsonParser('error', 'error');
  server.removeAllContentTypeParsers();
  server.addContentTypeParser<string>('application/json', { parseAs: 'string' }, (request, body, done) => {
    if (body === '') done(null, undefined);
    else void parseJson(request, body, done);
  });
  server.addContentTypeParser('*', { parseAs: 'buffer' }, (request, body, done) => {
    if (body.length === 0 || request.is404) done(null, undefined);
    else done(Object.assign(new Error('not JSON'), { statusCode: 415 }));
  });
  server.setValidatorCompiler<z.ZodType>(({ schema }) => (input) => {
    const parsed = schema.safeParse(input ?? {});
    return parsed.success ? { value: parsed.data } : { error: problemOfIssues(parsed.error.issues) };
  });
}
