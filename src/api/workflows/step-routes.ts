import { blankStep } from '../../engine/workflows/flow.ts';
import { findVersion } from '../../store/queries/job-versions.ts';
import { searchRuns } from '../../store/queries/run-search.ts';
import { readStepOutput, readSteps } from '../../store/queries/steps.ts';
import { runFromRow } from '../../store/run-rows.ts';
import type { RunRow } from '../../store/tables.ts';
import { actorOf, notFound } from '../http/guard.ts';
import type { HttpServer } from '../http/http-server.ts';
import { listOf, readCursor } from '../http/paging.ts';
import { cursorOf, iso } from '../rest/convert.ts';
import { JOB_PATH, jobInPath, ownerOfRun, RUN_PATH, requireRun } from '../rest/lookups.ts';
import { runPosition } from '../rest/run-routes.ts';
import { jobParams } from '../rest/schemas/jobs.ts';
import { runAnswer, runParams } from '../rest/schemas/runs.ts';
import type { Services } from '../rest/services.ts';
import { showRun } from '../rest/show-run.ts';
import { gridAnswer, gridQuery, OUTPUT_WITH_STEP, steerBody, stepAnswer, stepParams } from './schemas.ts';
import { showProgress, showStep, stepsInOrder } from './show-step.ts';

const tags = ['Workflows'];
const STEP_PATH = `${RUN_PATH}/steps/:step`;

const CONTINUES = 'If the run has ended, the answer is a new run that continues it.';
const ACTIONS = [
  ['retry', 'Retry a step', `Its failed shards and the steps after it run again. ${CONTINUES}`],
  ['done', 'Mark a failed step as done', `It needs a reason. The steps after it then run. ${CONTINUES}`],
  ['approve', 'Approve a step that waits for approval', undefined],
  ['reject', 'Reject a step that waits for approval', 'The step fails.'],
  ['signal', 'Signal a step', 'A signal may come before its step is reached. Only the first counts.'],
] as const;

export function stepRoutes(server: HttpServer, { scheduler, database }: Services): void {
  const db = database.read;
  const owner = ownerOfRun(db);

  async function stepsOf(run: RunRow): Promise<ReturnType<typeof stepsInOrder>> {
    return run.cause === 'step' ? [] : stepsInOrder((await findVersion(db, run.job_id, run.version))?.spec ?? {});
  }

  server.get(
    `${RUN_PATH}/steps`,
    {
      config: { right: 'view', owner },
      schema: {
        summary: "List a run's steps, each after those that it needs",
        tags,
        params: runParams,
        response: { 200: listOf(stepAnswer) },
      },
    },
    async ({ params: { id } }) => {
      const steps = await stepsOf(await requireRun(db, id));
      const records = new Map((await readSteps(db, [id], OUTPUT_WITH_STEP + 1)).map((step) => [step.name, step]));
      return {
        items: steps.map(([name, spec]) => showStep(spec, records.get(name) ?? blankStep(id, name))),
        next: null,
      };
    },
  );

  server.get(
    `${STEP_PATH}/output`,
    {
      config: { right: 'view', owner },
      schema: { summary: "Get the whole of a step's output, as text", tags, params: stepParams },
    },
    async ({ params: { id, step } }, reply) => {
      if (!(await stepsOf(await requireRun(db, id))).some(([name]) => name === step)) throw notFound('step');
      return reply.type('text/plain; charset=utf-8').send((await readStepOutput(db, id, step)) ?? '');
    },
  );

  for (const [action, summary, description] of ACTIONS) {
    server.post(
      `${STEP_PATH}/${action}`,
      {
        config: { right: 'operate', owner },
        schema: { summary, description, tags, params: stepParams, body: steerBody, response: { 200: runAnswer } },
      },
      async (request) => {
        const { params, body } = request;
        const actor = actorOf(request);
        const ask = { runId: params.id, step: params.step, action, output: body.output };
        const by = { ...actor, reason: body.reason || actor.reason };
        return showRun(db, (await scheduler.command(request.appId, { kind: 'steer-step', ...ask }, by)).runId);
      },
    );
  }

  server.get(
    `${JOB_PATH}/grid`,
    {
      config: { right: 'view' },
      schema: {
        summary: "Get a workflow's steps by runs, newest first",
        tags,
        params: jobParams,
        querystring: gridQuery,
        response: { 200: gridAnswer },
      },
    },
    async (request) => {
      const job = await jobInPath(db, request, { orArchived: true });
      const page = { limit: request.query.limit, after: readCursor(request.query.cursor, runPosition) };
      const { rows, next } = await searchRuns(database, { scope: [job.appId], job }, page);
      const records = await readSteps(
        db,
        rows.map(({ id }) => id),
        0,
      );
      const cells = new Map(records.map((step) => [`${step.runId} ${step.name}`, showProgress(step)]));
      const steps = [...new Set([...stepsInOrder(job.spec).map(([name]) => name), ...records.map(({ name }) => name)])];
      const items = rows.map(runFromRow).map(({ id, version, cause, state, plannedAt }) => ({
        ...{ id, version, cause, state, plannedAt: iso(plannedAt) },
        steps: steps.map((name) => cells.get(`${id} ${name}`) ?? null),
      }));
      return { steps, items, next: cursorOf(next) };
    },
  );
}
