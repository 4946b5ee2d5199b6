/** Starting and cancelling runs on request. */
import { Problem } from '../problem.ts';
import { submit } from './admission.ts';
import type { Actor, Command, Outcome } from './commands.ts';
import type { Facts, Letter, StoredRun } from './events.ts';
import { findJob } from './job-commands.ts';
import type { RunDetail } from './records.ts';
import { createRun, endRun } from './runs.ts';
import type { App } from './state/app.ts';
import { executorKey } from './state/executor.ts';
import type { Job } from './state/job.ts';
import { cancelRun } from './stopping.ts';

export function startRun(app: App, ask: Command<'start-run'>, by: Actor, facts: Facts): Outcome<'start-run'> {
  const job = findJob(app, ask.jobId);
  if (facts.requestRunId !== undefined) return { runId: facts.requestRunId };
  const { now } = app;
  const detail: RunDetail = { by: by.name };
  if (ask.param !== undefined) detail.param = ask.param;
  if (ask.at !== undefined && ask.at > now) detail.notBefore = ask.at;
  if (ask.addresses?.length) {
    // Tokens go only to an app's own executors, so a run cannot name any other.
    detail.addresses = ask.addresses.map(executorKey);
    const stranger = detail.addresses.find((address) => !app.executors.get(address)?.isMember);
    if (stranger !== undefined) {
      throw new Problem('invalid', 'unknown-executor', `${stranger} is not an executor of this app.`, 'addresses');
    }
  }
  const run = createRun(app, job, { cause: 'manual', plannedAt: ask.at ?? now, listedAt: now, detail });
  if (ask.requestKey !== undefined)
    app.output.requests.push({ jobId: job.id, key: ask.requestKey, runId: run.id, at: now });
  app.audit(by, 'run.start', job.name, null, { runId: run.id });
  submit(app, run);
  return { runId: run.id };
}

export function startChild(app: App, { parent }: Letter & { kind: 'parent-succeeded' }, facts: Facts): void {
  const job = app.jobs.get(facts.jobId ?? 0);
  if (!job) return;
  const run = createRun(app, job, { cause: 'parent', plannedAt: app.now, listedAt: app.now, detail: { parent } });
  // Cycles are refused at save, but two saves in different apps can race.
  if (parent.chain.includes(job.id)) endRun(app, run, 'skipped', 'cycle');
  else if (job.archivedAt !== null) endRun(app, run, 'skipped', 'deleted');
  else if (app.isPaused(job)) endRun(app, run, 'skipped', 'paused');
  else submit(app, run);
}

function storedRun(runId: number, facts: Facts): StoredRun {
  if (facts.run) return facts.run;
  throw new Problem('not-found', 'run-not-found', `There is no run ${runId}.`);
}

export function cancelRunOnRequest(app: App, { runId }: Command<'cancel-run'>, by: Actor, facts: Facts): null {
  const stored = storedRun(runId, facts).run;
  const job = findJob(app, stored.jobId, { evenDeleted: true });
  const run = job.activeRuns().find(({ id }) => id === runId);
  if (!run) {
    if (stored.state === 'cancelled') return null;
    throw new Problem('conflict', 'run-ended', `Run ${runId} has ended already.`);
  }
  app.audit(by, 'run.cancel', job.name, { runId, state: run.state });
  cancelRun(app, run, 'requested');
  return null;
}

export function rerun(app: App, ask: Command<'rerun'>, by: Actor, facts: Facts): Outcome<'rerun'> {
  const stored = storedRun(ask.runId, facts);
  const { run: earlier } = stored;
  if (earlier.endedAt === null) throw new Problem('conflict', 'run-active', `Run ${ask.runId} has not ended.`);
  const job = findJob(app, earlier.jobId);
  const { param, parent, addresses, count = 1 } = earlier.detail ?? {};
  const detail = { by: by.name, continues: earlier.id, param, parent, addresses, ...inheritedShards(stored) };
  const instants = count > 1 ? instantsOf(app, job, stored, ask) : [earlier.plannedAt];
  const runIds = instants.map((plannedAt) => {
    const run = createRun(app, job, { cause: 'rerun', plannedAt, listedAt: app.now, detail });
    run.patient = true;
    submit(app, run);
    return run.id;
  });
  app.audit(by, 'run.rerun', job.name, { runId: earlier.id }, { runIds });
  return { runIds };
}

function inheritedShards({ run, attempts }: StoredRun): RunDetail {
  const { shards, targets, inherited = [] } = run.detail ?? {};
  const done = [...inherited, ...attempts.filter(({ state }) => state === 'succeeded').map(({ shard }) => shard)];
  return done.length === 0 || done.length >= (shards ?? 1) ? {} : { shards, targets, inherited: done };
}

/** The instants that a missed or skipped stretch stands for. Only the schedule that planned them knows them. */
function instantsOf(app: App, job: Job, { run }: StoredRun, ask: Command<'rerun'>): number[] {
  const { schedule } = job;
  if (schedule?.delayMs !== null || schedule.count(run.plannedAt - 1, run.listedAt) !== run.detail?.count) {
    throw new Problem('conflict', 'schedule-changed', 'The schedule has changed since these instants were planned.');
  }
  const after = Math.max(run.plannedAt, ask.from ?? 0) - 1;
  const through = Math.min(run.listedAt, ask.through ?? Infinity);
  const { catchUp } = app.env.limits;
  const instants: number[] = [];
  for (let at = schedule.next(after); at !== null && at <= through; at = schedule.next(at)) {
    if (instants.push(at) > catchUp) {
      throw new Problem(
        'invalid',
        'too-many-runs',
        `At most ${catchUp} instants can be rerun at once: narrow the range.`,
      );
    }
  }
  return instants;
}
