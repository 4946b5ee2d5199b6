/**
 * The steps from XXL-JOB to Belfry. Each returns what it waits for, or null once the app is at its next stage.
 *
 * XXL-JOB moves a job's next fire forward as it claims each instant. So the value read under its lock, as the job
 * is stopped, divides the instants exactly: those before it are the old server's, and the rest are Belfry's.
 */
import type { Services } from '../../api/rest/services.ts';
import type { Actor } from '../../engine/commands.ts';
import { Problem } from '../../problem.ts';
import { readExecutors } from '../../store/queries/apps.ts';
import { importSource, startsOf } from './import.ts';
import { type Handover, type ImportedApp, type Start, updateMove, type Waiting } from './imported-apps.ts';
import type { JobPlans } from './plan-jobs.ts';
import type { RegistryWatch } from './registry-watch.ts';
import type { LiveDatabase } from './source/live-database.ts';
import { registrations, stopJobs, unfinishedRuns } from './source/old-server.ts';

/** How long after its instant a claimed fire may take to show in the old log. */
const LATE_FIRE_MS = 5000;

export interface Move {
  readonly services: Services;
  readonly app: ImportedApp;
  readonly handover: Handover;
  readonly by: Actor;
  /** Null where Belfry cannot stop and start the jobs itself. */
  readonly old: LiveDatabase | null;
}

/** Returns whether any job was started there. One that someone starts during the move is stopped again. */
async function stopThere({ services, app, handover, old }: Move): Promise<boolean> {
  if (!old) return false;
  return stopJobs(old, app.origin.groupIds, async (rows) => {
    const saved = { ...handover.saved };
    let claimedUntil = handover.claimedUntil ?? 0;
    for (const { id, trigger_last_time, trigger_next_time } of rows) {
      // A job started with no next fire has had none yet.
      saved[id as string] = Number(trigger_next_time) || Date.now();
      claimedUntil = Math.max(claimedUntil, Math.min(Number(trigger_last_time), Date.now() + 60_000));
    }
    if (await updateMove(services.database, app, { stage: 'stopping', handover: { ...handover, saved, claimedUntil } }))
      return;
    throw new Problem('conflict', 'move-changed', 'The cut-over was called off.');
  });
}

async function oldRuns({ app, handover, old }: Move): Promise<Waiting | null> {
  if (Date.now() < (handover.claimedUntil ?? 0) + LATE_FIRE_MS) {
    return { code: 'old-runs', message: 'XXL-JOB is firing the instants that it had claimed.' };
  }
  const running = old && !handover.ignore.includes('running') ? await unfinishedRuns(old, app.origin.groupIds) : [];
  return running.length > 0
    ? { code: 'old-runs', message: `Runs have not ended in XXL-JOB: log ${running.join(', ')}.` }
    : null;
}

export async function stop(move: Move): Promise<Waiting | null> {
  if (await stopThere(move)) return null;
  const waiting = await oldRuns(move);
  if (!waiting) await updateMove(move.services.database, move.app, { stage: 'repointing' });
  return waiting;
}

export async function awaitExecutors(move: Move, watch: RegistryWatch): Promise<Waiting | null> {
  if (await stopThere(move)) return null;
  const { services, app, handover, old } = move;
  const { rows: executors } = await readExecutors(services.database.read, { scope: [app.id] });
  const here = new Set(executors.filter(({ beatAt }) => beatAt !== null).map(({ address }) => address));
  const there = watch.stillRegistering(old ? await registrations(old, app.name) : [], here, performance.now());
  if (there.length > 0)
    return { code: 'old-registry', message: `Executors still register with XXL-JOB: ${there.join(', ')}.` };
  const hasWork = Object.keys(handover.saved ?? app.origin.starts ?? {}).length > 0;
  if (hasWork && here.size === 0 && !handover.ignore.includes('executors')) {
    return { code: 'no-executor', message: 'No executor has registered with Belfry yet.' };
  }
  // A child or a run by hand may have started there since the stop.
  const waiting = await oldRuns(move);
  if (!waiting) await updateMove(services.database, app, { stage: 'resuming' });
  return waiting;
}

/** A job that is started there, and could not be imported, would stop for good. */
export function requireWhole({ failed }: JobPlans): void {
  const ids = failed.filter(({ row }) => row.trigger_status === '1').map(({ row }) => row.id);
  if (ids.length === 0) return;
  const message = `These started jobs cannot be imported: ${ids.slice(0, 20).join(', ')}. Correct or stop them in XXL-JOB.`;
  throw new Problem('conflict', 'jobs-left-behind', message);
}

/** Takes in the last edits made there, with the jobs as they stood before they were stopped. */
async function catchUpWithEdits(
  { services, app, handover: { saved = {} }, by }: Move,
  old: LiveDatabase,
): Promise<Start[]> {
  const source = await old.read();
  for (const row of source.rows.info) {
    const next = saved[row.id ?? ''];
    if (next !== undefined) Object.assign(row, { trigger_status: '1', trigger_next_time: String(next) });
  }
  const { url, zone, storedZone } = app.origin;
  const plans = await importSource(services, source, {
    server: { url, zone, storedZone },
    by,
    only: new Set([app.name]),
  });
  requireWhole(plans);
  return startsOf([...plans.jobs.values()].filter((job) => job.app.isOpen));
}

export async function resume(move: Move): Promise<null> {
  const { services, app, handover, by, old } = move;
  const state = services.database.read.selectFrom('belfry_apps').select('shadow_from').where('id', '=', app.id);
  if ((await state.executeTakeFirst())?.shadow_from !== null) {
    const starts = old ? await catchUpWithEdits(move, old) : (app.origin.starts ?? []);
    const jobs = handover.from === 'now' ? [] : starts;
    await services.scheduler.command(app.id, { kind: 'go-live', jobs }, by);
  }
  await updateMove(services.database, app, { stage: 'live' });
  return null;
}
