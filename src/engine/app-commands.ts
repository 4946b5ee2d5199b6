/** Changing an app and its executors. */
import { isDeepStrictEqual } from 'node:util';
import { Problem } from '../problem.ts';
import type { Actor, Command } from './commands.ts';
import { moveCursor } from './cursors.ts';
import { executorChanged, listExecutors } from './executors.ts';
import { applyPause } from './job-commands.ts';
import type { Hold } from './records.ts';
import type { App } from './state/app.ts';
import { executorKey } from './state/executor.ts';
import { cancelRun } from './stopping.ts';

function forAudit(app: App): unknown {
  const { title, paused, capacity } = app.record;
  const listed = [...app.executors.values()].filter((executor) => executor.listed !== null);
  listed.sort((a, b) => (a.listed ?? 0) - (b.listed ?? 0));
  return { title, paused, capacity, addresses: listed.map(({ address }) => address) };
}

export function configureApp(app: App, ask: Command<'configure-app'>, by: Actor): null {
  const { record } = app;
  const before = forAudit(app);
  const pauseChanged = ask.paused !== undefined && ask.paused !== record.paused;
  if (pauseChanged && record.paused) parkDueJobs(app);
  record.title = ask.title ?? record.title;
  record.paused = ask.paused ?? record.paused;
  if (ask.capacity !== undefined) record.capacity = ask.capacity;
  if (ask.addresses) listExecutors(app, ask.addresses);
  if (pauseChanged) for (const job of app.jobs.values()) applyPause(app, job);
  app.roomMade = true;

  const after = forAudit(app);
  if (isDeepStrictEqual(before, after)) return null;
  app.output.app = record;
  const action = pauseChanged ? (record.paused ? 'app.pause' : 'app.resume') : 'app.edit';
  app.audit(by, action, record.name, before, after);
  return null;
}

/** An app's pause parks each job as it comes due. One that has not had its turn yet must not catch up on resuming. */
function parkDueJobs(app: App): void {
  for (const job of app.jobs.values()) {
    const { nextAt } = job.cursor;
    if (nextAt !== null && nextAt <= app.now) moveCursor(app, job, nextAt);
  }
}

export function drainExecutor(app: App, { address, drained }: Command<'drain-executor'>, by: Actor): null {
  const executor = app.executors.get(executorKey(address));
  if (!executor) throw new Problem('not-found', 'executor-not-found', `${address} is not an executor of this app.`);
  executor.drained = drained;
  executorChanged(app, executor);
  app.audit(by, drained ? 'executor.drain' : 'executor.undrain', address);
  return null;
}

/** A run that was waiting when the backup was taken may have run since, so it goes only if it is due after the gap. */
export function setHold(app: App, hold: Hold | null): void {
  app.hold = hold;
  if (hold?.resumeFrom == null) return;
  for (const job of app.jobs.values()) {
    for (const run of job.activeRuns()) {
      const waited = run.listedAt <= hold.backupAt && run.dueAt < hold.resumeFrom && run.out === 0;
      if (waited && hold.resumeFrom > hold.backupAt) cancelRun(app, run, 'held');
    }
    app.stir(job);
  }
}
