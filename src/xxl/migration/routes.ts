/** Moving from XXL-JOB and back. All is for administrators: it makes the server connect where they say, and adds users. */
import { Readable } from 'node:stream';
import type { Logger } from 'pino';
import { actorOf, notFound } from '../../api/http/guard.ts';
import type { HttpServer } from '../../api/http/http-server.ts';
import { iso } from '../../api/rest/convert.ts';
import type { Services } from '../../api/rest/services.ts';
import type { Actor } from '../../engine/commands.ts';
import { Problem } from '../../problem.ts';
import { durationMs } from '../../schedule/duration.ts';
import { readSettings, setting } from '../../store/installation.ts';
import { findAppId } from '../../store/queries/apps.ts';
import { beginCutOver, beginReturn, chooseApps } from './begin-moves.ts';
import { compareShadow } from './compare.ts';
import { readDump } from './dump/read-dump.ts';
import { exportStatements } from './export.ts';
import { importSource } from './import.ts';
import { type ImportedApp, readImportedApps } from './imported-apps.ts';
import { Mover } from './mover.ts';
import { type Report, reportSchema } from './report.ts';
import * as schemas from './schemas.ts';
import type { Source } from './source/source.ts';
import { jobsInOwn, Sources, shownUrl } from './source/sources.ts';

const BASE = '/api/v1/migration';
const LAST_REPORT = 'import-report';
/** Of each kind of note, in the report that is kept. */
const ITEMS_KEPT = 1000;
const tags = ['Migration'];
const config = { right: 'admin' } as const;

/** Adds the routes. What it returns starts the work behind them, and gives the way to stop that. */
export function migrationRoutes(
  server: HttpServer,
  services: Services,
  log: Logger,
  isMyTurn: () => boolean,
): () => () => Promise<void> {
  const { database, scheduler } = services;
  const sources = new Sources(server.settings.database);
  const mover = new Mover(services, sources, log, isMyTurn);

  async function showStatus(): Promise<schemas.MigrationStatus> {
    const apps = await readImportedApps(database);
    const jobs = apps.length === 0 ? await jobsInOwn(database) : null;
    return {
      offer: jobs === null ? null : { jobs },
      apps: apps.map(({ name, stage, stageAt, origin: { url, zone, starts }, waiting }) => ({
        ...{ name, stage, zone, waiting },
        ...{ since: iso(stageAt), source: shownUrl(url), canStop: !starts },
      })),
    };
  }

  async function take(
    source: Source,
    url: string | null,
    request: Omit<schemas.ImportRequest, 'url'>,
    by: Actor,
  ): Promise<Report> {
    const { zone, databaseZone = zone, dryRun, history } = request;
    const options = { server: { url, zone, storedZone: databaseZone }, dryRun, history, by };
    const { report } = await sources.alone(() => importSource(services, source, options));
    const notes = report.notes.map((note) => ({ ...note, items: note.items.slice(0, ITEMS_KEPT) }));
    if (report.changed && !dryRun) await database.commit([setting(LAST_REPORT, JSON.stringify({ ...report, notes }))]);
    return report;
  }

  const status = { tags, response: { 200: schemas.statusSchema } };
  const report = { tags, response: { 200: reportSchema } };

  server.get(BASE, { config, schema: { summary: 'Say how far each imported app has moved', ...status } }, showStatus);

  server.post(
    `${BASE}/import`,
    { config, schema: { summary: "Import from XXL-JOB's database", body: schemas.importBody, ...report } },
    (request) =>
      sources.use(request.body.url, async (old) =>
        take(await old.read(), request.body.url, request.body, actorOf(request)),
      ),
  );

  void server.register(async (scope: HttpServer) => {
    // The body is read as it arrives, whatever it claims to be.
    scope.removeAllContentTypeParsers();
    scope.addContentTypeParser('*', (_request, _body, done) => done(null));
    const schema = { summary: 'Import a dump of it, sent as the body', querystring: schemas.dumpQuery, ...report };
    scope.post(`${BASE}/import-dump`, { config, schema }, async (request) => {
      const bytes = request.raw.iterator({ destroyOnReturn: false });
      const source = await readDump(bytes, request.query).finally(() => request.raw.resume());
      return take(source, null, request.query, actorOf(request));
    });
  });

  server.get(
    `${BASE}/report`,
    {
      config,
      schema: { summary: 'Show the report of the last import', tags, response: { 200: schemas.lastReportSchema } },
    },
    async () => ({ report: JSON.parse((await readSettings(database, [LAST_REPORT]))[LAST_REPORT] ?? 'null') }),
  );

  const comparison = { querystring: schemas.shadowQuery, tags, response: { 200: schemas.comparisonSchema } };
  server.get(
    `${BASE}/shadow`,
    { config, schema: { summary: "Compare an app's shadow with XXL-JOB's log", ...comparison } },
    async ({ query }) => {
      const app = chooseApps(await readImportedApps(database), [query.name])[0] as ImportedApp;
      if (app.stage !== 'shadow') throw new Problem('conflict', 'not-in-shadow', `${app.name} is not in shadow.`);
      if (app.origin.url === null) {
        throw new Problem(
          'conflict',
          'no-live-source',
          `${app.name} came from a dump. To compare, import from the live database.`,
        );
      }
      return sources.use(app.origin.url, (old) => compareShadow(database, old, app, durationMs(query.period)));
    },
  );

  server.post(
    `${BASE}/cutover`,
    { config, schema: { summary: 'Begin to move apps to Belfry', body: schemas.cutOverBody, ...status } },
    async (request) => {
      await sources.alone(() => beginCutOver(services, sources, request.body, actorOf(request)));
      mover.wake();
      return showStatus();
    },
  );

  server.post(
    `${BASE}/rollback`,
    { config, schema: { summary: 'Begin to move apps back to XXL-JOB', body: schemas.moveBody, ...status } },
    async (request) => {
      await sources.alone(() => beginReturn(services, request.body, actorOf(request)));
      mover.wake();
      return showStatus();
    },
  );

  server.get(
    `${BASE}/export`,
    { config, schema: { summary: 'Write jobs as SQL for XXL-JOB', querystring: schemas.exportQuery, tags } },
    async ({ query }, reply) => {
      const appId = query.name === undefined ? null : await findAppId(database.read, query.name);
      if (appId === undefined) throw notFound('app');
      const zones = { here: scheduler.zone, there: query.zone ?? scheduler.zone };
      reply.type('application/sql; charset=utf-8').header('content-disposition', 'attachment; filename="xxl-job.sql"');
      return reply.send(Readable.from(exportStatements(database.read, appId === null ? null : [appId], zones)));
    },
  );

  return () => {
    const offering = showStatus()
      .then(({ offer }) => {
        const advice = 'Import them in the console, or with: belfry import xxl-job self --zone ZONE';
        if (offer)
          log.info(
            offer,
            `This database has XXL-JOB's jobs, which Belfry will not fire until they are cut over. ${advice}`,
          );
      })
      .catch((error) => log.warn({ cause: String(error) }, "cannot look for XXL-JOB's jobs"));
    mover.wake();
    return async () => void (await Promise.all([offering, mover.stop()]));
  };
}
