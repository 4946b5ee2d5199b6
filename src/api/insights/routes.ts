import { zoneNamed } from '../../schedule/zone.ts';
import { countJobs, MOST_LOOKED_AT, readConcerns } from '../../store/insights/concerns.ts';
import { keepRollingUp } from '../../store/insights/keep-rolling-up.ts';
import { type Keyed, leadingJobs, resultsByDay } from '../../store/insights/results.ts';
import { dayOf } from '../../store/insights/tally.ts';
import { readJobs } from '../../store/queries/jobs.ts';
import type { HttpServer } from '../http/http-server.ts';
import { jobIdIn } from '../rest/lookups.ts';
import { scopeOf } from '../rest/permissions.ts';
import type { Services } from '../rest/services.ts';
import { summariseRun } from '../rest/show-run.ts';
import { loadRoutes } from './load-routes.ts';
import { daysOf, resultsOf, showTally } from './periods.ts';
import {
  type Concerns,
  concernsAnswer,
  daysQuery,
  type Leaders,
  leadersAnswer,
  resultsAnswer,
  resultsQuery,
  scopeQuery,
  sizeAnswer,
} from './schemas.ts';

const tags = ['Insights'];
const config = { right: 'signed-in' } as const;
const LEADERS = 5;

/** What the overview and the timeline show. The roll-ups behind them are kept for as long as the server runs. */
export function insightRoutes(server: HttpServer, services: Services): void {
  const { scheduler, database } = services;
  const db = database.read;
  const today = (): number => dayOf(Date.now(), zoneNamed(scheduler.zone));

  let stopRollingUp = async (): Promise<void> => {};
  server.addHook('onReady', async () => {
    stopRollingUp = keepRollingUp(database, zoneNamed(scheduler.zone), server.log);
  });
  server.addHook('onClose', () => stopRollingUp());

  async function named(tallies: Keyed[]): Promise<Leaders['slowest']> {
    const jobs = await readJobs(
      db,
      tallies.map((tally) => tally.id),
    );
    return tallies.flatMap((tally) => {
      const job = jobs.find(({ id }) => id === tally.id);
      return job ? { app: job.app, job: job.name, totals: showTally(tally) } : [];
    });
  }

  server.get(
    '/api/v1/insights/concerns',
    {
      config,
      schema: {
        summary: 'Say what is failing, stuck, late, missed, waiting and running',
        description:
          'Failing and missed cover the last 24 hours. Stuck is running for over an hour. Late is waiting for over ' +
          'a minute, and not for a delay that was asked for.',
        tags,
        querystring: scopeQuery,
        response: { 200: concernsAnswer },
      },
    },
    async (request) => {
      const concerns = await readConcerns(db, await scopeOf(db, request, request.query.app), Date.now());
      const shown = Object.entries(concerns).map(([kind, { runs, jobs, examples }]) => {
        const summaries = examples.map((example) => ({ ...example, run: summariseRun(example.run) }));
        return [kind, { runs, jobs, capped: runs === MOST_LOOKED_AT, examples: summaries }];
      });
      return Object.fromEntries(shown) as Concerns;
    },
  );

  server.get(
    '/api/v1/insights/size',
    { config, schema: { summary: 'Count jobs', tags, querystring: scopeQuery, response: { 200: sizeAnswer } } },
    async (request) => ({ jobs: await countJobs(db, await scopeOf(db, request, request.query.app)) }),
  );

  server.get(
    '/api/v1/insights/results',
    {
      config,
      schema: {
        summary: 'Count results by day, week or month',
        description: 'Read from roll-ups, which follow the runs within a minute and outlive them.',
        tags,
        querystring: resultsQuery,
        response: { 200: resultsAnswer },
      },
    },
    async (request) => {
      const { query } = request;
      const scope = await scopeOf(db, request, query.app);
      const days = daysOf(query, today());
      return resultsOf(await resultsByDay(db, scope, days, await jobIdIn(db, scope, query)), days, query.by);
    },
  );

  server.get(
    '/api/v1/insights/leaders',
    {
      config,
      schema: {
        summary: 'List the slowest and the most failing jobs',
        tags,
        querystring: daysQuery,
        response: { 200: leadersAnswer },
      },
    },
    async (request) => {
      const scope = await scopeOf(db, request, request.query.app);
      const days = daysOf(request.query, today());
      const [slowest, failing] = await Promise.all([
        leadingJobs(db, scope, days, 'longest_ms', LEADERS).then(named),
        leadingJobs(db, scope, days, 'failures', LEADERS).then(named),
      ]);
      return { slowest, failing };
    },
  );

  loadRoutes(server, services);
}
