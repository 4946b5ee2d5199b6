/** Finds what a request's path names. */
import type { FastifyRequest } from 'fastify';
import { findJobs, type StoredJob } from '../../store/queries/jobs.ts';
import type { Reader } from '../../store/queries/reader.ts';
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
