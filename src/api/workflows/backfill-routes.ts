import { CalendarShelf } from '../../calendars/shelf.ts';
import type { Command } from '../../engine/commands.ts';
import { DEFAULT_LIMITS } from '../../engine/limits.ts';
import { instantsToBackfill } from '../../engine/run-commands.ts';
import { readSchedule } from '../../engine/state/job.ts';
import { scheduledRunsAt } from '../../store/queries/runs.ts';
import { actorOf } from '../http/guard.ts';
import type { HttpServer } from '../http/http-server.ts';
import { iso } from '../rest/convert.ts';
import { JOB_PATH, jobInPath } from '../rest/lookups.ts';
import { jobParams } from '../rest/schemas/jobs.ts';
import type { Services } from '../rest/services.ts';
import { type BackfillRange, backfillAnswer, backfillBody, backfillPreview, backfillRange } from './schemas.ts';

const tags = ['Runs'];

export function backfillRoutes(server: HttpServer, { scheduler, database: { read: db } }: Services): void {
  server.get(
    `${JOB_PATH}/backfill`,
    {
      config: { right: 'view' },
      schema: {
        summary: 'Preview a backfill',
        tags,
        params: jobParams,
        querystring: backfillRange,
        response: { 200: backfillPreview },
      },
    },
    async (request) => {
      const job = await jobInPath(db, request);
      const schedule = readSchedule(job, { zone: scheduler.zone, calendars: await CalendarShelf.read(db) });
      const instants = instantsToBackfill(schedule, rangeOf(request.query), Date.now(), DEFAULT_LIMITS.catchUp);
      const earlier = await scheduledRunsAt(db, job.id, instants);
      return { items: instants.map((at) => ({ plannedAt: iso(at), earlier: earlier.get(at) ?? null })) };
    },
  );

  server.post(
    `${JOB_PATH}/backfill`,
    {
      config: { right: 'operate' },
      schema: {
        summary: 'Run a job for each instant of its schedule in a past range',
        description: "The runs take their turn when the job's queue is empty, under its usual policies.",
        tags,
        params: jobParams,
        body: backfillBody,
        response: { 200: backfillAnswer },
      },
    },
    async (request) => {
      const { id: jobId } = await jobInPath(db, request);
      const ask = { jobId, ...rangeOf(request.body), concurrency: request.body.concurrency };
      return { runs: (await scheduler.command(request.appId, { kind: 'backfill', ...ask }, actorOf(request))).runIds };
    },
  );
}

function rangeOf({
  from,
  through,
  order,
}: BackfillRange): Pick<Command<'backfill'>, 'from' | 'through' | 'newestFirst'> {
  return { from: Date.parse(from), through: Date.parse(through), newestFirst: order === 'newest-first' };
}
