/** Many changes to an app's jobs, of which all are made or none. */
import { Problem } from '../problem.ts';
import type { Actor, Command, JobChange, Outcome } from './commands.ts';
import type { Facts } from './events.ts';
import { archiveJob, checkVersion, createJob, editJob, requireFutureFire, restoreJob } from './job-commands.ts';
import type { App } from './state/app.ts';
import type { Job } from './state/job.ts';

export function applyJobs(app: App, ask: Command<'apply-jobs'>, by: Actor, facts: Facts): Outcome<'apply-jobs'> {
  const jobOf = ({ name }: JobChange): Job | undefined => app.jobs.get(facts.jobIds?.get(name) ?? 0);
  for (const change of ask.changes) {
    try {
      checkVersion(jobOf(change), change.name, change.expectVersion);
      // A job may go back to a schedule that has run out.
      if (change.to === 'saved' && !ask.undoing) requireFutureFire(app, jobOf(change), change.spec);
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      throw new Problem(error.kind, error.code, `${app.record.name}/${change.name}: ${error.message}`, error.field);
    }
  }
  let spareId = facts.spareJobId ?? 0;
  return ask.changes.map((change) => {
    let job = jobOf(change);
    if (change.to === 'saved') {
      if (job) editJob(app, job, change.spec, by);
      else job = createJob(app, spareId++, change.name, change.spec, by);
    }
    if (!job) throw new Error(`There is no job ${change.name} to be ${change.to}.`);
    if (change.to === 'deleted') archiveJob(app, { kind: 'archive-job', jobId: job.id }, by);
    if (change.to === 'restored') restoreJob(app, { kind: 'restore-job', jobId: job.id }, by);
    return { jobId: job.id, version: job.version };
  });
}
