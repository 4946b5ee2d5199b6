/** Turning planned instants into records: runs, or stretches that were missed or skipped. */
import { submit } from './admission.ts';
import { following, moveCursor, planAfresh } from './cursors.ts';
import type { Definition } from './definition.ts';
import type { Reason } from './records.ts';
import { createRun, endRun } from './runs.ts';
import type { App } from './state/app.ts';
import type { Job } from './state/job.ts';

/**
 * Records the instants of the job that are due. A long backlog is taken in parts, and the job is then due again.
 * `heldBackMs` is how long ago the app's due instants were first found, if they were left for want of room.
 */
export function fire(app: App, job: Job, heldBackMs = 0): void {
  const { now } = app;
  const { schedule, cursor, definition } = job;
  let at = cursor.nextAt;
  if (at === null || at > now) return;
  if (app.isPaused(job)) {
    moveCursor(app, job, at);
    return;
  }
  if (!schedule) {
    recordStretch(app, job, { from: at, through: at, count: 1 }, 'bad-definition');
    moveCursor(app, job, null);
    return;
  }

  const resumeFrom = app.hold?.resumeFrom ?? 0;
  if (at < resumeFrom) at = passOver(app, job, at, Math.min(resumeFrom - 1, now), 'held');
  const graceFrom = now - heldBackMs - definition.graceMs;
  const { liveAt = 0 } = app.record;
  const owed = at !== null && at <= liveAt;
  if (at !== null && at < graceFrom && !owed)
    at = passOver(app, job, at, firstToCatchUp(app, job, at, graceFrom) - 1, 'misfire');

  const due: number[] = [];
  const through = owed ? Math.min(liveAt, now) : now;
  // A busy app takes one instant of each job in turn, so that the next need not be stored as waiting for it.
  const most = at !== null && now - at <= heldBackMs + 1000 && heldBackMs > 0 ? 1 : app.env.limits.catchUp;
  const { movedAt: lastFound } = cursor;
  for (; at !== null && at <= through && due.length < most; at = after(job, at)) due.push(at);
  // The cursor moves first, since a run that is skipped at once starts the next fixed delay.
  moveCursor(app, job, at);
  for (const instant of due) {
    if (schedule.isDoubtful?.(instant)) {
      recordStretch(app, job, { from: instant, through: instant, count: 1 }, 'no-calendar-data');
      continue;
    }
    const jitter = Math.floor(schedule.jitterMs && schedule.jitterMs * app.env.random());
    const run = createRun(app, job, {
      cause: owed || instant < graceFrom ? 'catch-up' : 'schedule',
      plannedAt: instant,
      listedAt: instant,
      detail: jitter > 0 ? { notBefore: instant + jitter } : null,
    });
    // Instants found together run in order. They overlap only because they were found late.
    run.patient = owed || instant !== due[0] || instant <= lastFound;
    submit(app, run);
  }
  if (due.length === 0 && schedule.delayMs !== null) planAfresh(app, job);
}

/** A fixed delay has one instant at a time. */
function after(job: Job, instant: number): number | null {
  return job.schedule?.delayMs == null ? following(job, instant) : null;
}

/** The earliest instant beyond its grace that the misfire rule still runs, or the start of the grace. */
function firstToCatchUp(app: App, job: Job, from: number, graceFrom: number): number {
  const { schedule, spec } = job;
  if (spec.misfire === 'skip') return graceFrom;
  if (schedule?.delayMs !== null) return from;
  let first = graceFrom;
  for (let left = spec.misfire === 'once' ? 1 : app.env.limits.catchUp; left > 0 && first > from; left--) {
    first = schedule.last(from - 1, first - 1) ?? from;
  }
  return first;
}

/** Records that the instants from `from` through `through` did not run, and returns the first one after them. */
function passOver(app: App, job: Job, from: number, through: number, reason: Reason): number | null {
  const { schedule, cursor } = job;
  let at: number | null = from;
  while (at !== null && at <= through) {
    const start: number = at;
    const end = Math.min(through, (cursor.spent?.find(([spentFrom]) => spentFrom > start)?.[0] ?? Infinity) - 1);
    const recurring = schedule?.delayMs === null;
    const last: number = (recurring ? schedule.last(start, end) : null) ?? start;
    recordStretch(
      app,
      job,
      { from: start, through: last, count: 1 + (recurring ? schedule.count(start, end) : 0) },
      reason,
    );
    at = after(job, last);
  }
  return at;
}

export function recordStretch(
  app: App,
  job: Job,
  { from, through, count }: { from: number; through: number; count: number },
  reason: Reason,
  definition: Definition = job.definition,
): void {
  const origin = { cause: 'schedule', plannedAt: from, listedAt: through, detail: { count } } as const;
  const run = createRun(app, job, origin, definition);
  if (app.isInShadow(from)) endRun(app, run, 'skipped', 'shadow');
  else endRun(app, run, reason === 'paused' || reason === 'held' ? 'skipped' : 'missed', reason);
}

/** Records the instants that a pause has held back so far as one skipped stretch. They are not caught up. */
export function settlePause(app: App, job: Job): void {
  const { pausedFrom } = job.cursor;
  if (pausedFrom === null) return;
  const next = passOver(app, job, pausedFrom, app.now, 'paused');
  if (next === null) planAfresh(app, job);
  else moveCursor(app, job, next);
}

/** Accounts for every instant up to now, before the schedule that planned them changes or stops. */
export function settleSchedule(app: App, job: Job): void {
  const { nextAt } = job.cursor;
  if (nextAt !== null && nextAt <= app.now && app.isHeld)
    moveCursor(app, job, passOver(app, job, nextAt, app.now, 'held'));
  fire(app, job);
  const { nextAt: backlog } = job.cursor;
  if (backlog !== null && backlog <= app.now) moveCursor(app, job, passOver(app, job, backlog, app.now, 'misfire'));
  settlePause(app, job);
}
