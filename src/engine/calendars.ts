/** Keeping jobs' cursors in step with their calendars. */
import type { Command } from './commands.ts';
import { following, moveCursor } from './cursors.ts';
import type { App } from './state/app.ts';
import { type Job, readSchedule } from './state/job.ts';

/** All the jobs that use the calendar must have been adopted. */
export function followCalendar(app: App, { calendar }: Command<'follow-calendar'>): null {
  for (const job of app.jobs.values()) {
    if (job.spec.schedule?.calendar !== calendar) continue;
    job.schedule = readSchedule(job, app.env);
    alignWithCalendar(app, job);
  }
  return null;
}

/**
 * Plans anew from when the calendar changed, and not from now: a day that was added, and passed while nobody owned the
 * app, then meets the misfire rule. This is done whenever a job enters memory, so that it cannot fire on an old plan.
 */
export function alignWithCalendar(app: App, job: Job): void {
  const name = job.spec.schedule?.calendar;
  if (name === undefined || !job.isLive) return;
  const { nextAt, pausedFrom, movedAt } = job.cursor;
  const planned = nextAt ?? pausedFrom;
  const after = Math.max(movedAt, app.env.calendars?.get(name)?.changedAt ?? 0);
  // What was due before the change is still owed.
  if (planned !== null && planned <= after) return;
  const next = following(job, after);
  if (next !== planned) moveCursor(app, job, next);
}
