/** Whether a due run may wait for its turn, under its job's concurrency, overlap and queue settings. */
import { Problem } from '../problem.ts';
import { endRun, scopeOf, showRun } from './runs.ts';
import type { App } from './state/app.ts';
import type { Job } from './state/job.ts';
import type { Run } from './state/run.ts';
import { cancelRun } from './stopping.ts';
import { renderTemplate } from './template.ts';

export function delay(app: App, run: Run): void {
  run.job.delayed ??= new Set();
  run.job.delayed.add(run);
  app.delays.add(run.dueAt, run);
  showRun(app, run, 'waiting', 'delayed');
}

/** Takes in a new run, now or when it is due. */
export function submit(app: App, run: Run): void {
  if (app.isInShadow(run.isScheduled ? run.plannedAt : null)) {
    endRun(app, run, 'skipped', 'shadow');
    return;
  }
  if (!fillParam(app, run)) return;
  if (run.detail?.backfill) addToBacklog(app, run);
  else if (run.detail?.notBefore !== undefined && run.detail.notBefore > app.now) delay(app, run);
  else admit(app, run);
}

/** Takes in a run that another job asked for, as its parent or its workflow. */
export function submitOnBehalf(app: App, run: Run): void {
  const { job } = run;
  // Cycles are refused at save, but two saves in different apps can race.
  if (run.detail?.chain?.includes(job.id)) endRun(app, run, 'skipped', 'cycle');
  else if (job.archivedAt !== null) endRun(app, run, 'skipped', 'deleted');
  else if (app.isPaused(job)) endRun(app, run, 'skipped', 'paused');
  else submit(app, run);
}

/** Expands the job's template, unless the run was given a parameter. Returns false if that failed the run. */
function fillParam(app: App, run: Run): boolean {
  const { template } = run.definition.spec;
  try {
    if (template !== undefined && run.detail?.param === undefined)
      run.note({ param: renderTemplate(template, scopeOf(app, run)) });
    return true;
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    run.note({ error: error.message });
    endRun(app, run, 'failed', 'bad-input');
    return false;
  }
}

export function addToBacklog(app: App, run: Run): void {
  run.job.backlog ??= [];
  run.job.backlog.push(run);
  run.patient = true;
  showRun(app, run, 'waiting', 'backfill');
  app.stir(run.job);
}

/** The next run of a backfill, if its own limit lets it go. */
export function takeFromBacklog(job: Job): Run | undefined {
  const backfill = job.backlog?.[0]?.detail?.backfill;
  if (!backfill) return undefined;
  const going = job.started.filter((run) => run.detail?.backfill?.id === backfill.id).length;
  return going < backfill.concurrency ? job.backlog?.shift() : undefined;
}

export function admit(app: App, run: Run): void {
  const { job } = run;
  const { concurrency, overlap, queue } = job.spec;
  job.delayed?.delete(run);
  const active = job.started.length + job.queue.length;
  if (active > 0 && run.cause !== 'catch-up' && run.cause !== 'rerun') {
    // Under per-executor concurrency the overlap rule is applied where the run is routed.
    const overlaps = concurrency !== 'per-executor' && placesTaken(job) + job.queue.length >= concurrency;
    if (overlaps && overlap === 'skip' && !run.patient) {
      for (const earlier of job.started) askAbout(app, earlier);
      endRun(app, run, 'skipped', 'overlap');
      return;
    }
    if (overlaps && overlap === 'replace' && !run.patient) makeWay(app, job, concurrency);
    else if (active >= queue && (overlaps || concurrency === 'per-executor') && isQueueFull(job)) {
      endRun(app, run, 'skipped', 'queue-full');
      return;
    }
  }
  (active === 0 ? job.started : job.queue).push(run);
  app.stir(job);
}

export function placesTaken(job: Job): number {
  let taken = 0;
  for (const run of job.started) if (run.takesPlace) taken++;
  return taken;
}

/** Runs that make up for a gap have a cap of their own, and must not crowd out the instants that follow. */
function isQueueFull(job: Job): boolean {
  const { concurrency, queue } = job.spec;
  const counts = (run: Run): boolean => run.cause !== 'catch-up' && run.cause !== 'rerun';
  if (concurrency !== 'per-executor') {
    return job.queue.filter(counts).length - Math.max(0, concurrency - placesTaken(job)) >= queue;
  }
  const unsent = job.started.filter((run) => run.shards === null || run.pending.length > 0);
  return [...unsent, ...job.queue].filter(counts).length >= Math.max(1, queue);
}

function makeWay(app: App, job: Job, concurrency: number): void {
  const contenders = [...job.started.filter((run) => run.takesPlace && !run.detail?.cancel), ...job.queue];
  for (const run of contenders.slice(0, Math.max(0, contenders.length - concurrency + 1)))
    cancelRun(app, run, 'replaced');
}

/** A run is being skipped for this one's sake, so make sure that this one is really still at work. */
export function askAbout(app: App, run: Run): void {
  for (const { attempt } of run.shards ?? []) {
    if (attempt?.holdsSlot && attempt.state === 'running') attempt.checkAt = Math.min(attempt.checkAt, app.now);
  }
}
