import type { FastifyInstance, FastifyRequest } from 'fastify';
import { z } from 'zod';
import type { Right } from '../../access/rights.ts';
import { actorOf, demand, notFound, type Owner } from '../../api/http/guard.ts';
import { type History, type PurgeRule, purgeHistory } from '../../api/rest/purging.ts';
import type { Services } from '../../api/rest/services.ts';
import type { RunState } from '../../engine/records.ts';
import { Problem } from '../../problem.ts';
import { parseInstant } from '../../schedule/instant.ts';
import { readJobs } from '../../store/queries/jobs.ts';
import type { Reader } from '../../store/queries/reader.ts';
import { eachRun } from '../../store/queries/run-search.ts';
import { findAttempt, findRun, isUnderWay } from '../../store/queries/runs.ts';
import type { RunRow } from '../../store/tables.ts';
import { fieldOf, serve } from './calls.ts';
import { choice, id, idOrAll, paging, text, windowOf } from './fields.ts';
import { logRows } from './log-rows.ts';
import { groupScope } from './owners.ts';
import { page, success } from './replies.ts';

/** By `logStatus`. Any other value stands for all. */
const STATES_OF_STATUS: Record<number, RunState[]> = {
  1: ['succeeded'],
  2: ['failed', 'cancelled', 'skipped', 'missed'],
  3: ['waiting', 'running'],
};

/** A total costs as much as the history is long, so counting stops this far past the page. */
const COUNTED_AHEAD = 1000;
const MAX_OFFSET = 100_000;

/** By the `type` of `clearLog`. Type 9 keeps nothing. */
const MONTHS_KEPT: Record<number, number> = { 1: 1, 2: 3, 3: 6, 4: 12 };
const RUNS_KEPT: Record<number, number> = { 5: 1000, 6: 10_000, 7: 30_000, 8: 100_000 };

const selection = { jobGroup: idOrAll, jobId: idOrAll };

export function logCalls(server: FastifyInstance, services: Services): void {
  const { scheduler, database } = services;
  const db = database.read;
  const logIn = (field: string): Owner => ({
    of: 'run',
    appId: async (request) => (await runOfLog(db, fieldOf(request, field)))?.app_id,
  });

  serve(server, {
    paths: ['/joblog/pageList'],
    config: { right: 'signed-in' },
    form: paging.extend({ ...selection, logStatus: choice, filterTime: text }),
    async handle(form, request) {
      const { offset, limit } = windowOf(form);
      if (offset > MAX_OFFSET) {
        throw new Problem('invalid', 'invalid-input', `Only the first ${MAX_OFFSET} rows are paged: use filterTime.`);
      }
      const [from, through] = form.filterTime ? form.filterTime.split(' - ') : [];
      const filter = {
        ...(await selected(db, request, form, 'view')),
        states: STATES_OF_STATUS[form.logStatus ?? 0],
        from: from === undefined ? undefined : parseInstant(from, scheduler.zone),
        before: through === undefined ? undefined : parseInstant(through, scheduler.zone) + 1000,
      };
      const runs: RunRow[] = [];
      let total = 0;
      for await (const run of eachRun(database, filter)) {
        if (total >= offset && runs.length < limit) runs.push(run);
        if (++total === offset + limit + COUNTED_AHEAD) break;
      }
      return page(request, await logRows(db, runs), total);
    },
  });

  serve(server, {
    paths: ['/joblog/logDetailCat'],
    config: { right: 'view', owner: logIn('logId') },
    form: z.object({ logId: id, fromLineNum: choice }),
    async handle(form, request) {
      const fromLineNum = Math.max(1, form.fromLineNum ?? 1);
      const attempt = await findAttempt(db, form.logId);
      if (!attempt) throw new Problem('not-found', 'log-missing', 'No executor has had this run.');
      const log = await scheduler.readLog(attempt.id, fromLineNum);
      if (log.kind !== 'page') throw new Problem('not-found', `log-${log.kind}`, log.message);
      const end = !isUnderWay(attempt) && log.nextLine === fromLineNum;
      return success(request, { fromLineNum, toLineNum: log.nextLine - 1, logContent: escapeHtml(log.text), end });
    },
  });

  serve(server, {
    paths: ['/joblog/logKill'],
    config: { right: 'operate', owner: logIn('id') },
    form: z.object({ id }),
    async handle(form, request) {
      const run = await runOfLog(db, form.id);
      if (!run) throw notFound('run');
      await scheduler.command(run.app_id, { kind: 'cancel-run', runId: run.id }, actorOf(request));
      return success(request);
    },
  });

  serve(server, {
    paths: ['/joblog/clearLog'],
    config: { right: 'signed-in' },
    form: z.object({ ...selection, type: id.refine((type) => type <= 9, 'must be 1 to 9') }),
    async handle(form, request) {
      if (form.jobGroup <= 0 && form.jobId <= 0) demand(request, 'own');
      await purgeHistory(services, await selected(db, request, form, 'own'), ruleOf(form.type), actorOf(request));
      return success(request);
    },
  });
}

/** A log's id is that of an attempt, or of a run that has had none. */
async function runOfLog(db: Reader, logId: number): Promise<RunRow | undefined> {
  return findRun(db, (await findAttempt(db, logId))?.runId ?? logId);
}

async function selected(
  db: Reader,
  request: FastifyRequest,
  { jobGroup, jobId }: { jobGroup: number; jobId: number },
  right: Right,
): Promise<History> {
  if (jobId <= 0) return { scope: await groupScope(db, request, jobGroup, right) };
  const [job] = await readJobs(db, [jobId]);
  if (!job) throw notFound('job');
  demand(request, right, job.appId, 'job');
  return { scope: [job.appId], job };
}

function ruleOf(type: number): PurgeRule {
  const keep = RUNS_KEPT[type];
  if (keep !== undefined) return { keep };
  const now = new Date();
  return { before: now.setUTCMonth(now.getUTCMonth() - (MONTHS_KEPT[type] ?? 0)) };
}

/** Clients put a log straight into a page, since XXL-JOB sends it escaped. */
function escapeHtml(text: string): string {
  const entities: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', "'": '&#39;' };
  return text.replace(/[&<>"']/g, (character) => entities[character] ?? character);
}
