import { z } from 'zod';
import { type RunState, reasonsOf } from '../../engine/records.ts';
import { Problem } from '../../problem.ts';
import { readApps } from '../../store/queries/apps.ts';
import { findJobs, type StoredJob } from '../../store/queries/jobs.ts';
import type { AppScope, Reader } from '../../store/queries/reader.ts';
import { PATH_KEYS, type Path, type RunFilter, searchRuns } from '../../store/queries/run-search.ts';
import { describeRuns, readAttempts } from '../../store/queries/runs.ts';
import { actorOf, notFound } from '../http/guard.ts';
import type { HttpServer } from '../http/http-server.ts';
import { listOf, readCursor } from '../http/paging.ts';
import { epochMs, pageOfSlice } from './convert.ts';
import { JOB_PATH, jobInPath, ownerOfRun, RUN_PATH, requireRun } from './lookups.ts';
import { scopeOf } from './permissions.ts';
import { jobParams } from './schemas/jobs.ts';
import {
  attemptAnswer,
  attemptsQuery,
  type RunsQuery,
  rerunAnswer,
  rerunBody,
  runAnswer,
  runParams,
  runSummary,
  runsQuery,
  startRunBody,
  startRunHeaders,
} from './schemas/runs.ts';
import type { Services } from './services.ts';
import { showAttempt, showRun, summariseRun } from './show-run.ts';

const tags = ['Runs'];

export const runPosition = z
  .object({ path: z.enum(Object.keys(PATH_KEYS) as Path[]), key: z.array(z.int()) })
  .refine(({ path, key }) => key.length === PATH_KEYS[path].length);

export function runRoutes(server: HttpServer, { scheduler, database }: Services): void {
  const db = database.read;
  const owner = ownerOfRun(db);
  const answers = { tags, params: runParams, response: { 200: runAnswer } };

  server.get(
    '/api/v1/runs',
    {
      config: { right: 'signed-in' },
      schema: {
        summary: 'List runs, newest first',
        description: 'In a large history, a filter that few runs match gives short or empty pages. Follow `next`.',
        tags,
        querystring: runsQuery,
        response: { 200: listOf(runSummary) },
      },
    },
    async (request) => {
      const { query } = request;
      const scope = await scopeOf(db, request, query.app);
      const job = query.job === undefined ? undefined : await onlyJobNamed(db, scope, query.job);
      const page = { limit: query.limit, after: readCursor(query.cursor, runPosition) };
      const { rows, next } = await searchRuns(database, { ...filterOf(query), scope, job }, page);
      return pageOfSlice({ rows: await describeRuns(db, rows), next }, summariseRun);
    },
  );

  server.post(
    `${JOB_PATH}/runs`,
    {
      config: { right: 'operate' },
      schema: { ...answers, summary: 'Run a job', params: jobParams, headers: startRunHeaders, body: startRunBody },
    },
    async (request) => {
      const { param, at, addresses } = request.body;
      const { id: jobId } = await jobInPath(db, request);
      const ask = { jobId, param, at: epochMs(at), addresses, requestKey: request.headers['idempotency-key'] };
      const { runId } = await scheduler.command(request.appId, { kind: 'start-run', ...ask }, actorOf(request));
      return showRun(db, runId);
    },
  );

  server.get(
    RUN_PATH,
    { config: { right: 'view', owner }, schema: { ...answers, summary: 'Get a run with its attempts' } },
    (request) => showRun(db, request.params.id),
  );

  server.get(
    `${RUN_PATH}/attempts`,
    {
      config: { right: 'view', owner },
      schema: {
        ...answers,
        summary: "List a run's attempts, oldest first",
        querystring: attemptsQuery,
        response: { 200: listOf(attemptAnswer) },
      },
    },
    async ({ params, query }) => {
      const search = { states: query.state, limit: query.limit, after: readCursor(query.cursor, z.int()) };
      return pageOfSlice(await readAttempts(db, await requireRun(db, params.id), search), showAttempt);
    },
  );

  server.post(
    `${RUN_PATH}/cancel`,
    {
      config: { right: 'operate', owner },
      schema: {
        ...answers,
        summary: 'Cancel a run',
        description: 'An attempt is `stopping` until its executor answers.',
      },
    },
    async (request) => {
      await scheduler.command(request.appId, { kind: 'cancel-run', runId: request.params.id }, actorOf(request));
      return showRun(db, request.params.id);
    },
  );

  server.post(
    `${RUN_PATH}/rerun`,
    {
      config: { right: 'operate', owner },
      schema: {
        ...answers,
        summary: 'Run an ended run again',
        description:
          'The new run has the same planned time and parameter, and inherits the shards and steps that succeeded ' +
          'unless all did, so it resumes a workflow. A missed or skipped stretch gives one run per instant.',
        body: rerunBody,
        response: { 200: rerunAnswer },
      },
    },
    async (request) => {
      const { from, through } = request.body;
      const ask = { runId: request.params.id, from: epochMs(from), through: epochMs(through) };
      const { runIds } = await scheduler.command(request.appId, { kind: 'rerun', ...ask }, actorOf(request));
      return { runs: runIds };
    },
  );
}

async function onlyJobNamed(db: Reader, scope: AppScope, name: string): Promise<StoredJob> {
  const [job, other] = await findJobs(db, scope ?? (await readApps(db, null)).map((app) => app.id), name);
  if (!job) throw notFound('job');
  if (other) throw new Problem('invalid', 'ambiguous-job', 'Several apps have a job of this name: give "app".', 'job');
  return job;
}

function filterOf({ state, reason, cause, failure, from, before }: RunsQuery): Omit<RunFilter, 'scope'> {
  const filter = { states: state, reasons: reason, causes: cause, from: epochMs(from), before: epochMs(before) };
  if (!failure) return filter;
  const states: RunState[] = !state || state.includes('failed') ? ['failed'] : [];
  const reasons = reasonsOf(failure).filter((each) => !reason || reason.includes(each));
  return { ...filter, states, reasons };
}
