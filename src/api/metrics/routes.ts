import type { FastifyRequest } from 'fastify';
import { digestOf } from '../../access/secrets.ts';
import type { Vitals } from '../../node/node.ts';
import { Problem } from '../../problem.ts';
import type { Database } from '../../store/database.ts';
import type { Exposition } from '../../telemetry/exposition.ts';
import type { RunCounts } from '../../telemetry/run-counts.ts';
import { refuse } from '../http/guard.ts';
import type { HttpServer } from '../http/http-server.ts';

export interface MetricsSources {
  readonly counts: RunCounts;
  readonly database: Database;
  vitals(): Vitals;
}

/** The scraper's own token needs no database, so it works when the figures matter most. */
async function admit(request: FastifyRequest): Promise<void> {
  const { settings, access } = request.server;
  if (settings.metricsPublic) return;
  const token = /^Bearer +(.+)$/i.exec(request.headers.authorization ?? '')?.[1];
  const problem = new Problem(
    'unauthenticated',
    'unauthenticated',
    'Send "Authorization: Bearer TOKEN", with BELFRY_METRICS_TOKEN or an API token that may view every app.',
  );
  if (token === undefined) throw problem;
  if (settings.metricsToken && digestOf(token) === digestOf(settings.metricsToken)) return;
  if (!(await access.authenticate('token', token))?.can('view')) refuse(request, problem, undefined, 'bad-token');
}

export function metricsRoutes(server: HttpServer, { counts, database, vitals }: MetricsSources): void {
  let exposition: Promise<Exposition> | undefined;
  server.get('/metrics', { config: { right: 'public' }, schema: { hide: true } }, async (request, reply) => {
    await admit(request);
    exposition ??= import('../../telemetry/exposition.ts').then(
      (loaded) => new loaded.Exposition(counts, database, vitals),
    );
    return reply.type('text/plain; version=0.0.4; charset=utf-8').send(await (await exposition).render());
  });
}
