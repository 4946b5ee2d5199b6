/** Creating runs and bringing them to their verdict. */

import { workingDaysOf } from '../schedule/calendar/working-days.ts';
import { durationMs } from '../schedule/duration.ts';
import { planAfresh } from './cursors.ts';
import { type Definition, parseJobReference } from './definition.ts';
import type { Reason, RunRecord, RunState } from './records.ts';
import type { App } from './state/app.ts';
import type { Job } from './state/job.ts';
import { type Attempt, Run, Shard } from './state/run.ts';
import type { TemplateScope } from './template.ts';
import { noteVerdict } from './trouble.ts';
import { reportToWorkflow } from './workflows/flow.ts';

export function createRun(
  app: App,
  job: Job,
  origin: Pick<RunRecord, 'cause' | 'plannedAt' | 'listedAt' | 'detail'>,
  definition: Definition = job.definition,
): Run {
  const { cause, plannedAt, listedAt, detail } = origin;
  const run = new Run(job, definition, { id: app.env.ids.next(), cause, plannedAt, listedAt, detail });
  app.saveRun(run);
  return run;
}

export function scopeOf(app: App, run: Run): TemplateScope {
  const { schedule } = run.definition.spec;
  const zone = schedule?.zone ?? app.env.zone;
  const workingDays = workingDaysOf(schedule, app.env.calendars);
  return {
    runId: run.id,
    plannedAt: run.plannedAt,
    zone,
    workingDays,
    param: run.param,
    step: (name) => run.flow?.steps.get(name),
  };
}

export function showRun(app: App, run: Run, state: RunState, reason: Reason | null): void {
  if (run.state === state && run.reason === reason) return;
  run.state = state;
  run.reason = reason;
  app.saveRun(run);
}

/** Says what a run's unsent shards wait for. A run with other shards under way is simply running. */
export function showWaiting(app: App, run: Run, reason: Reason): void {
  if (run.out === 0) showRun(app, run, 'waiting', reason);
}

/** Gives a run its shards. All but those that it inherits or has skipped still have to end. */
export function divide(run: Run): Shard[] {
  const { detail } = run;
  // A list that is pushed to takes room for 17, and most runs have one shard.
  let shards = [new Shard(run, 0)];
  if (detail?.shards !== undefined) {
    const settled = new Set([...(detail.inherited ?? []), ...(detail.skippedShards ?? [])]);
    shards = Array.from({ length: detail.shards }, (_, index) => new Shard(run, index));
    if (settled.size > 0) shards = shards.filter(({ index }) => !settled.has(index));
  }
  run.shards = shards;
  run.unfinished = shards.length;
  return shards;
}

function remove<Item>(list: Item[], item: Item): void {
  const place = list.indexOf(item);
  if (place < 0) return;
  if (place === list.length - 1) list.pop();
  else list.splice(place, 1);
}

export function endRun(app: App, run: Run, state: RunState, reason: Reason | null): void {
  const { job } = run;
  run.endedAt = app.now;
  showRun(app, run, state, reason);
  for (const shard of run.pending) if (shard.attempt) app.attempts.delete(shard.attempt.id);
  if (run.pending.length > 0) run.pending = [];
  remove(job.started, run);
  remove(job.queue, run);
  job.delayed?.delete(run);
  if (job.backlog) remove(job.backlog, run);
  if (job.started.length > 0 || job.queue.length > 0 || job.backlog?.length) app.stir(job);
  else job.starvedSince = null;

  app.output.endedRuns.push(run);
  noteVerdict(app, run);
  if (run.detail?.step) reportToWorkflow(app, run, run.detail.step);
  if (state === 'succeeded' && !run.workflow) startChildren(app, run);
  const { nextAt, pausedFrom } = job.cursor;
  if (run.isScheduled && job.schedule?.delayMs != null && nextAt === null && pausedFrom === null) planAfresh(app, job);
}

function startChildren(app: App, run: Run): void {
  for (const reference of run.definition.spec.then) {
    const child = parseJobReference(reference);
    const chain = [...(run.detail?.chain ?? []), run.jobId];
    const target = { app: child.app ?? app.record.name, job: child.job };
    app.output.letters.push({ app: child.app, letter: { kind: 'parent-succeeded', ...target, runId: run.id, chain } });
  }
}

/** Counts shards as ended, and gives the run its one verdict after the last. */
export function endShards(app: App, run: Run, count: number): void {
  run.unfinished -= count;
  if (run.unfinished > 0) {
    if (run.out === 0) app.stir(run.job);
    return;
  }
  if (run.cutShort) endRun(app, run, 'cancelled', run.detail?.cancel ?? 'requested');
  else if (run.failure) endRun(app, run, 'failed', run.failure);
  else if (run.detail?.skippedShards) endRun(app, run, 'skipped', 'overlap');
  else endRun(app, run, 'succeeded', null);
}

/** Gives up on the shards that have not been sent. */
export function dropPending(app: App, run: Run): void {
  const dropped = run.pending;
  run.pending = [];
  for (const shard of dropped) if (shard.attempt) app.attempts.delete(shard.attempt.id);
  endShards(app, run, dropped.length);
}

/**
 * Decides what follows an ended attempt, and returns whether its shard has ended with it.
 * It depends only on what is stored, so the next owner reaches the same retry at the same time.
 */
export function followAttempt(attempt: Attempt): boolean {
  const { of: shard, state } = attempt;
  const { run } = shard;
  if (state === 'succeeded') return true;
  if (state === 'cancelled' || run.detail?.cancel) {
    run.cutShort = true;
    return true;
  }
  const { retry } = run.definition.spec;
  if (!retry || attempt.number > retry.times || attempt.final || (state === 'lost' && !retry.lost)) {
    run.failure ??= attempt.reason ?? 'handler';
    return true;
  }
  const delay = durationMs(retry.delay);
  const wait = Math.min(
    delay * retry.backoff ** (attempt.number - 1) || 0,
    Math.max(delay, durationMs(retry.maxDelay)),
  );
  // Multiples of the golden ratio spread consecutive ids evenly over [0, 1).
  const share = (attempt.id * 0.618_033_988_749_895) % 1;
  shard.notBefore = (attempt.endedAt ?? 0) + Math.ceil(wait * (1 + retry.jitter * share));
  shard.heldBy = 'retry-delay';
  run.pending.push(shard);
  return false;
}
