/** The rights that depend on what a request says, which the guard cannot know from its route. */
import { isDeepStrictEqual } from 'node:util';
import type { FastifyRequest } from 'fastify';
import { parseJobReference } from '../../engine/definition.ts';
import { type JobSpec, jobsStartedBy, scriptsIn } from '../../engine/job-spec.ts';
import { findAppId, readApps, withExecutors } from '../../store/queries/apps.ts';
import type { AppScope, Reader } from '../../store/queries/reader.ts';
import { demand, NEW_APP, notFound } from '../http/guard.ts';

export function visibleScope({ principal }: FastifyRequest): AppScope {
  return principal.visibleApps === 'all' ? null : [...principal.visibleApps];
}

/** The app that a list is asked for, or else all that the caller may see. */
export async function scopeOf(db: Reader, request: FastifyRequest, app: string | undefined): Promise<AppScope> {
  if (app === undefined) return visibleScope(request);
  const appId = await findAppId(db, app);
  if (appId === undefined) throw notFound('app');
  demand(request, 'view', appId);
  return [appId];
}

/**
 * Saving a script needs `edit-scripts`, and a child in another app needs `operate` there. What is kept from `current`
 * needs neither, so a caller who passes it must save only over that very version.
 */
export async function demandRightsToSave(
  db: Reader,
  request: FastifyRequest,
  spec: JobSpec,
  current?: JobSpec,
  inApp = request.appId,
): Promise<void> {
  const scripts = current && scriptsIn(current);
  for (const [name, script] of scriptsIn(spec)) {
    if (!isDeepStrictEqual(script, scripts?.get(name))) demand(request, 'edit-scripts', inApp);
  }
  // A step hands the job it names a parameter of the author's choosing, so only `then` can be kept for free.
  for (const { reference: child, field } of jobsStartedBy(spec)) {
    const { app } = parseJobReference(child);
    if (app === null || (field === 'then' && current?.then.includes(child)) || request.principal.can('operate'))
      continue;
    const appId = await findAppId(db, app);
    if (appId === undefined) throw notFound('app');
    demand(request, 'operate', appId);
  }
}

/** Keeping or dropping addresses is free. Adding one sends it the app's executor token. */
export async function demandRightsToList(db: Reader, request: FastifyRequest, addresses: string[]): Promise<void> {
  if (request.appId === NEW_APP) return demand(request, 'admin');
  const [app] = await withExecutors(db, await readApps(db, [request.appId]));
  if (addresses.every((address) => app?.addresses.includes(address))) return;
  await request.server.access.checkAddresses(request.principal, request.appId, addresses);
}
