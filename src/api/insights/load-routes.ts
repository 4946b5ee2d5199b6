import { sql } from 'kysely';
import { CalendarShelf } from '../../calendars/shelf.ts';
import { UNIT_MS } from '../../schedule/duration.ts';
import { nextFires } from '../../schedule/preview.ts';
import type { ScheduleSetting } from '../../schedule/schedule.ts';
import { liveSchedules, makeForecast, QUARTERS_AHEAD } from '../../store/insights/forecast.ts';
import { resultsByQuarter } from '../../store/insights/results.ts';
import { QUARTER_MS } from '../../store/insights/tally.ts';
import { among, inScope } from '../../store/queries/reader.ts';
import type { HttpServer } from '../http/http-server.ts';
import { iso } from '../rest/convert.ts';
import { scopeOf, visibleScope } from '../rest/permissions.ts';
import type { Services } from '../rest/services.ts';
import { forecaster } from './forecaster.ts';
import { firesAnswer, firesQuery, loadAnswer, loadQuery, MOST_FIRES } from './schemas.ts';

const tags = ['Insights'];
const config = { right: 'signed-in' } as const;

/** When jobs have fired, and when they will. */
export function loadRoutes(server: HttpServer, { scheduler, database: { read: db } }: Services): void {
  const setting = async (): Promise<ScheduleSetting> => ({
    zone: scheduler.zone,
    calendars: await CalendarShelf.read(db),
  });
  const currentForecast = forecaster(async () => makeForecast(db, await setting(), Date.now()));

  server.get(
    '/api/v1/insights/load',
    {
      config,
      schema: {
        summary: 'Count past and coming runs by quarter of an hour',
        tags,
        querystring: loadQuery,
        response: { 200: loadAnswer },
      },
    },
    async (request) => {
      const scope = await scopeOf(db, request, request.query.app);
      const current = Math.floor(Date.now() / QUARTER_MS) * QUARTER_MS;
      const from = current - request.query.days * UNIT_MS.d;
      const [rows, forecast] = await Promise.all([resultsByQuarter(db, scope, from), currentForecast()]);
      const past = new Map(rows.map((row) => [row.starts_at, row]));
      const visible = [...(forecast?.firesByApp ?? [])].filter(([appId]) => !scope || scope.includes(appId));
      const quarters = [];
      for (let at = from; at < current + QUARTERS_AHEAD * QUARTER_MS; at += QUARTER_MS) {
        const { succeeded = 0, failures = 0, others = 0 } = past.get(at) ?? {};
        const ahead = forecast && at >= current ? (at - forecast.from) / QUARTER_MS : -1;
        const coming = visible.reduce((total, [, fires]) => total + (fires[ahead] ?? 0), 0);
        quarters.push({ at: iso(at), succeeded, failures, others, coming });
      }
      return { forecast: forecast !== null && current - forecast.from <= QUARTER_MS, quarters };
    },
  );

  server.get(
    '/api/v1/insights/fires',
    {
      config,
      schema: {
        summary: 'List the coming fires of some jobs',
        description: 'Jobs that will not fire, and those that the caller may not see, are left out.',
        tags,
        querystring: firesQuery,
        response: { 200: firesAnswer },
      },
    },
    async (request) => {
      const ids = among(sql.ref('id'), request.query.jobs.split(',').map(Number));
      const before = Date.parse(request.query.before);
      const which = sql<boolean>`${ids} and ${inScope('app_id', visibleScope(request))}`;
      const { schedules } = await liveSchedules(db, await setting(), which);
      return {
        jobs: schedules.map(({ jobId, schedule }) => {
          const fires = nextFires(schedule, Date.now(), MOST_FIRES + 1).filter((at) => at < before);
          return { id: jobId, fires: fires.slice(0, MOST_FIRES).map((at) => iso(at)), more: fires.length > MOST_FIRES };
        }),
      };
    },
  );
}
