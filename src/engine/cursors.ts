/** Moving a job's place in its schedule. */
import type { App } from './state/app.ts';
import type { Job } from './state/job.ts';

/** A job that fires at least this often stays in memory, and its indexed wake time is left alone. */
const STAYS_AWAKE_MS = 150_000;

/** The job's first instant after the given one that has not run already. */
export function following(job: Job, after: number): number | null {
  let next = job.schedule?.next(after) ?? null;
  for (const [from, through] of job.cursor.spent ?? []) {
    if (next !== null && next >= from && next <= through) next = job.schedule?.next(through) ?? null;
  }
  return next;
}

/** Sets the first instant that is not yet recorded. While the job or its app is paused, it is parked there. */
export function moveCursor(app: App, job: Job, next: number | null): void {
  const { cursor } = job;
  const { wakeAt, pausedFrom, spent } = cursor;
  const paused = app.isPaused(job);
  cursor.nextAt = paused ? null : next;
  cursor.pausedFrom = paused ? next : null;
  cursor.movedAt = Math.max(cursor.movedAt, app.now);
  if (spent?.every(([, through]) => through < app.now && through < (next ?? Infinity))) cursor.spent = null;

  // A job parked by its app's pause keeps waking, so that it is in memory when the app resumes.
  if (next === null || job.paused) cursor.wakeAt = null;
  else if (paused) cursor.wakeAt = Math.min(next, app.now);
  else if (wakeAt === null || wakeAt > next || next > app.now + STAYS_AWAKE_MS) cursor.wakeAt = next;

  const onlyStepped = cursor.wakeAt === wakeAt && cursor.pausedFrom === pausedFrom && cursor.spent === spent;
  if (onlyStepped) app.output.advances.push(job);
  else app.output.cursors.add(job);
  if (cursor.nextAt !== null) app.firings.add(cursor.nextAt, job);
}

/** Starts the schedule afresh from now. A fixed delay starts only once no scheduled run is left. */
export function planAfresh(app: App, job: Job): void {
  const waitsForRun = job.schedule?.delayMs != null && job.activeRuns().some((run) => run.isScheduled);
  // Nothing has been recorded beyond `movedAt`, which is ahead of now only if the clock stepped back.
  const after = Math.max(app.now, job.cursor.movedAt);
  moveCursor(app, job, job.isLive && !waitsForRun ? following(job, after) : null);
}
