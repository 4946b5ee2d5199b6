/** Reports are the roll-ups by period, with their success rates, as JSON and as CSV. */
import { stringify } from 'csv-stringify/sync';
import type { FastifyRequest } from 'fastify';
import { zoneNamed } from '../../schedule/zone.ts';
import { resultsByDay } from '../../store/insights/results.ts';
import { dayOf } from '../../store/insights/tally.ts';
import type { HttpServer } from '../http/http-server.ts';
import { daysOf, resultsOf } from '../insights/periods.ts';
import { resultsQuery, type Totals } from '../insights/schemas.ts';
import { jobIdIn } from '../rest/lookups.ts';
import { scopeOf } from '../rest/permissions.ts';
import type { Services } from '../rest/services.ts';
import { type Report, type ReportQuery, type ReportRow, reportAnswer, reportRow } from './schemas.ts';

const config = { right: 'signed-in' } as const;
const common = { tags: ['Reports'], querystring: resultsQuery };

function rowOf(from: string, to: string, { duration, ...counts }: Totals): ReportRow {
  const judged = counts.succeeded + counts.failed + counts.undelivered + counts.lost;
  // Rounded down, so that a period with a failure never reads as 100%.
  const successRate = judged > 0 ? Math.floor((counts.succeeded * 10_000) / judged) / 10_000 : null;
  return { from, to, ...counts, successRate, meanMs: null, p50Ms: null, p95Ms: null, longestMs: null, ...duration };
}

export function reportRoutes(server: HttpServer, { scheduler, database: { read: db } }: Services): void {
  async function report(request: FastifyRequest, query: ReportQuery): Promise<Report> {
    const scope = await scopeOf(db, request, query.app);
    const days = daysOf(query, dayOf(Date.now(), zoneNamed(scheduler.zone)));
    const results = resultsOf(await resultsByDay(db, scope, days, await jobIdIn(db, scope, query)), days, query.by);
    const periods = results.periods.map(({ from, to, totals }) => rowOf(from, to, totals));
    return { periods, total: rowOf(periods[0]?.from ?? '', periods.at(-1)?.to ?? '', results.total) };
  }

  server.get(
    '/api/v1/report',
    { config, schema: { ...common, summary: 'Report by day, week or month', response: { 200: reportAnswer } } },
    (request) => report(request, request.query),
  );

  server.get(
    '/api/v1/report.csv',
    { config, schema: { ...common, summary: 'Export a report as CSV' } },
    async (request, reply) => {
      const { periods, total } = await report(request, request.query);
      const columns = Object.keys(reportRow.shape);
      return reply
        .type('text/csv; charset=utf-8')
        .header('content-disposition', `attachment; filename="belfry-report-${total.from}-${total.to}.csv"`)
        .send(stringify(periods, { header: true, columns, bom: true, record_delimiter: 'windows' }));
    },
  );
}
