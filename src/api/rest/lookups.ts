/** Finds what a request's path names. */
import type { FastifyRequest } from 'fastify';
import { Problem } from '../../problem.ts';
import { findJobs, type StoredJob } from '../../store/queries/jobs.ts';
import type { AppScope, Reader } from '../../store/queries/reader.ts';
import { findRun } from '../../store/queries/runs.ts';
import type { RunRow } from '../../store/tables.ts';
import { notFound, type Owner } from '../http/guard.ts';

export const JOB_PATH = '/api/v1/apps/:app/jobs/:job';
export const RUN_PATH = '/api/v1/runs/:id';

export async function jobInPath(
  db: Reader,
  request: { appId: number; params: { job: string } },
  { orArchived = false } = {},
): Promise<StoredJob> {
  const [job] = await findJobs(db, [request.appId], request.params.job);
  if (!job || (job.archivedAt !== null && !orArchived)) throw notFound('job');
  return job;
}

/** The job that a query names, deleted or not. `scope` is that of the query's app. */
export async function jobIdIn(
  db: Reader,
  scope: AppScope,
  { app, job }: { app?: string; job?: string },
): Promise<number | undefined> {
  if (job === undefined) return undefined;
  if (app === undefined || !scope) throw new Problem('invalid', 'invalid-input', 'job: needs "app" too', 'job');
  const [found] = await findJobs(db, scope, job);
  if (!found) throw notFound('job');
  return found.id;
}

export async function requireRun(db: Reader, id: number): Promise<RunRow> {
  const run = await findRun(db, id);
  if (!run) throw notFound('run');
  return run;
}

export function ownerOfRun(db: Reader): Owner {
  return {
    of: 'run',
    appId: async (request: FastifyRequest) => (await findRun(db, (request.params as { id: number }).id))?.app_id,
  };
}
