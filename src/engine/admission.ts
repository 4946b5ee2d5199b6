/** Whether a due run may wait for its turn, under its job's concurrency, overlap and queue settings. */
import { endRun, showRun } from './runs.ts';
import type { App } from './state/app.ts';
import type { Job } from './state/job.ts';
import type { Run } from './state/run.ts';
import { cancelRun } from './stopping.ts';

export function delay(app: App, run: Run): void {
  run.job.delayed ??= new Set();
  run.job.delayed.add(run);
  app.delays.add(run.dueAt, run);
  showRun(app, run, 'waiting', 'delayed');
}

/** Takes in a new run, now or when it is due. */
export function submit(app: App, run: Run): void {
  if (run.detail?.notBefore !== undefined && run.detail.notBefore > app.now) delay(app, run);
  else admit(app, run);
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
  job.queue.push(run);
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
