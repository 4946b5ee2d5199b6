/** Finds the apps and jobs that forms name by number. */
import type { FastifyRequest } from 'fastify';
import type { Right } from '../../access/rights.ts';
import { demand, notFound, type Owner } from '../../api/http/guard.ts';
import { visibleScope } from '../../api/rest/permissions.ts';
import { readApps } from '../../store/queries/apps.ts';
import { appOfLiveJob, readJobs, type StoredJob } from '../../store/queries/jobs.ts';
import type { AppScope, Reader } from '../../store/queries/reader.ts';
import { fieldOf } from './calls.ts';

export function groupIn(db: Reader, field: string): Owner {
  return { of: 'app', appId: (request) => existingApp(db, fieldOf(request, field)) };
}

async function existingApp(db: Reader, id: number): Promise<number | undefined> {
  return (await readApps(db, [id]))[0]?.id;
}

export function jobInId(db: Reader): Owner {
  return { of: 'job', appId: (request) => appOfLiveJob(db, fieldOf(request, 'id')) };
}

export async function requireJob(db: Reader, id: number): Promise<StoredJob> {
  const [job] = await readJobs(db, [id]);
  if (!job) throw notFound('job');
  return job;
}

/** The group in a filter, in which the caller needs the right. For 0 or less, all that the caller may see. */
export async function groupScope(db: Reader, request: FastifyRequest, group: number, right: Right): Promise<AppScope> {
  if (group <= 0) return visibleScope(request);
  if (!(await existingApp(db, group))) throw notFound('app');
  demand(request, right, group);
  return [group];
}
