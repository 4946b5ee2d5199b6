/** Finds the apps and jobs that forms name by number. */
import type { FastifyRequest } from 'fastify';
import type { Right } from '../../access/rights.ts';
import { demand, notFound, type Owner } from '../../api/http/guard.ts';
import { visibleScope } from '../../api/rest/permissions.ts';
import { existingAppId } from '../../store/queries/apps.ts';
import { readJobs, type StoredJob } from '../../store/queries/jobs.ts';
import type { AppScope, Reader } from '../../store/queries/reader.ts';
import { fieldOf } from './calls.ts';

export function groupIn(db: Reader, field: string): Owner {
  return { of: 'app', appId: (request) => existingAppId(db, fieldOf(request, field)) };
}

/** The job in the field `id`. It is read once, for the guard, and `found` gives it to the call. */
export function jobInId(db: Reader): Owner & { found(request: FastifyRequest): StoredJob } {
  const jobs = new WeakMap<FastifyRequest, StoredJob>();
  return {
    of: 'job',
    async appId(request) {
      const [job] = await readJobs(db, [fieldOf(request, 'id')]);
      if (job?.archivedAt !== null) return null;
      jobs.set(request, job);
      return job.appId;
    },
    found: (request) => jobs.get(request) as StoredJob,
  };
}

/** The group in a filter, in which the caller needs the right. For 0 or less, all that the caller may see. */
export async function groupScope(db: Reader, request: FastifyRequest, group: number, right: Right): Promise<AppScope> {
  if (group <= 0) return visibleScope(request);
  if (!(await existingAppId(db, group))) throw notFound('app');
  demand(request, right, group);
  return [group];
}
