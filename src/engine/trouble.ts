/**
 * Notes failures, misses and recoveries in the output, so that they are stored with the runs that they tell of.
 * Who is told, and when, is decided elsewhere.
 */
import { durationMs } from '../schedule/duration.ts';
import { MOST_FAILURES } from './alert-spec.ts';
import type { JobSpec } from './job-spec.ts';
import type { Trouble, TroubleNote } from './records.ts';
import type { App } from './state/app.ts';
import type { Job } from './state/job.ts';
import type { Run } from './state/run.ts';

/** Past every threshold, a job that goes on failing is noted only this often. */
const NOTE_EVERY_MS = 30_000;

export function noteVerdict(app: App, run: Run): void {
  const { job, state } = run;
  if (run.cause === 'step') return;
  if (state === 'succeeded') {
    if (job.cursor.trouble) endTrouble(app, job, 'succeeded');
    if (job.spec.alerts?.successWithin) setDeadline(app, job);
    return;
  }
  // A job that fails as a workflow's step leaves the alert to the workflow.
  if ((state !== 'failed' && state !== 'missed') || run.detail?.step || job.archivedAt !== null) return;
  const trouble = job.cursor.trouble ?? { failures: 0, firstFailedId: null, notedAt: 0 };
  if (state === 'failed') {
    trouble.failures++;
    trouble.firstFailedId ??= run.id;
  }
  job.cursor.trouble = trouble;
  app.output.cursors.add(job);
  if (trouble.failures <= MOST_FAILURES || Math.abs(app.now - trouble.notedAt) >= NOTE_EVERY_MS) {
    trouble.notedAt = app.now;
    note(app, job, state, trouble, state === 'failed' ? trouble.firstFailedId : run.id);
  }
}

/** After a job was saved, deleted or restored. `before` is the definition that an edit replaced. */
export function noteDefinition(app: App, job: Job, before?: JobSpec): void {
  if (job.archivedAt !== null && job.cursor.trouble) endTrouble(app, job, 'deleted');
  if (job.spec.alerts?.successWithin !== before?.alerts?.successWithin) setDeadline(app, job);
}

function endTrouble(app: App, job: Job, kind: 'succeeded' | 'deleted'): void {
  note(app, job, kind, job.cursor.trouble as Trouble, null);
  job.cursor.trouble = null;
  app.output.cursors.add(job);
}

function note(app: App, job: Job, kind: TroubleNote['kind'], { failures }: Trouble, runId: number | null): void {
  app.output.notes.push({ kind, jobId: job.id, runId, failures, at: app.now });
}

function setDeadline(app: App, job: Job): void {
  const within = job.archivedAt === null ? durationMs(job.spec.alerts?.successWithin ?? 0) : 0;
  app.output.deadlines.push({ jobId: job.id, dueAt: within > 0 ? app.now + within : null });
}
