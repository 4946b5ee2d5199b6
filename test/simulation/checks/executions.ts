/** The rules on what reaches executors and what comes back, judged by what really happened there. */
import type { RunRecord } from '../../../src/engine/records.ts';
import type { AttemptRef, Delivery, Peer, Result } from '../../../src/links/link.ts';
import type { SimulatedDatabase } from '../world/database.ts';
import { type ExecutorWatcher, resultText, type Work } from '../world/executor.ts';
import type { World } from '../world/world.ts';
import { type History, isScheduled } from './history.ts';

export class Executions implements ExecutorWatcher {
  /** The jobs and apps whose pause has answered, and which nobody has asked to resume. */
  readonly paused = new Set<`job ${number}` | `app ${string}`>();
  readonly #world: World;
  readonly #database: SimulatedDatabase;
  readonly #history: History;
  readonly #byAttempt = new Map<number, Work[]>();
  readonly #running = new Set<Work>();
  readonly #acknowledged = new Set<number>();

  constructor(world: World, database: SimulatedDatabase, history: History) {
    this.#world = world;
    this.#database = database;
    this.#history = history;
  }

  /** A node is about to write a delivery. */
  permitted({ app, address }: Peer, delivery: Delivery): void {
    const world = this.#world;
    const attempt = this.#history.attempts.get(delivery.id);
    const run = this.#history.runs.get(delivery.runId);
    const isStored = attempt?.state === 'sending' && attempt.sentAt === delivery.sentAt && attempt.executor === address;
    world.check(isStored && run?.endedAt === null, 'Intent is stored before a delivery', { delivery, attempt, run });
    if (!run) return;
    const dueAt = run.detail?.notBefore ?? run.listedAt;
    world.check(Date.now() + world.clockSpreadMs >= dueAt, 'Nothing is delivered early', run);
    const isPaused = this.paused.has(`job ${run.jobId}`) || this.paused.has(`app ${app}`);
    world.check(
      !(isPaused && isScheduled(this.#history.wholeOf(run.id))),
      'No scheduled run is delivered after a pause',
      run,
    );
  }

  started(work: Work): void {
    const { id } = work.delivery;
    this.#world.note('handler started', id);
    const all = [...(this.#byAttempt.get(id) ?? []), work];
    this.#byAttempt.set(id, all);
    this.#running.add(work);
    if (all.length > 1) this.#world.note('handler repeated after a freeze', id);
    this.#world.check(all.filter(({ isStray }) => !isStray).length <= 1, 'No attempt starts twice', work.delivery);
    if (this.#counts(work)) this.#checkConcurrency(work);
  }

  /** The server answers for a handler until history shows that it gave the attempt up. */
  #counts({ delivery }: Work): boolean {
    const isRepeated = this.#byAttempt.get(delivery.id)?.some(({ isStray }) => isStray);
    return !isRepeated && this.#history.attempts.get(delivery.id)?.endedAt === null;
  }

  #checkConcurrency({ delivery, executor }: Work): void {
    const history = this.#history;
    const runOf = (work: Work): RunRecord => history.wholeOf(work.delivery.runId);
    const { jobId } = history.wholeOf(delivery.runId);
    const atWork = [...this.#running].filter((work) => runOf(work).jobId === jobId && this.#counts(work));
    if (atWork.length === 1) return;
    const ids = atWork.map((work) => work.delivery.id);
    const limits = history.specsOf(jobId).map(({ concurrency }) => concurrency);
    const most = Math.max(...limits.map((limit) => (limit === 'per-executor' ? Infinity : limit)));
    this.#world.check(new Set(atWork.map(runOf)).size <= most, 'Concurrency holds', ids);
    const takesTurns = executor.options.exclusive !== 'none' || limits.every((limit) => limit === 'per-executor');
    // To an executor, each step of a workflow is a job of its own.
    const here = atWork.filter((work) => work.executor === executor && work.delivery.jobId === delivery.jobId);
    this.#world.check(!takesTurns || here.length === 1, 'An executor has one attempt of a job at a time', ids);
  }

  stopped(work: Work): void {
    this.#world.note('handler stopped', [work.delivery.id, work.result?.outcome]);
    this.#running.delete(work);
  }

  queuedBehind(work: Work, earlier: Work): void {
    const ids = [earlier.delivery.id, work.delivery.id];
    this.#world.check(work.isStray || earlier.isStray, 'Nothing queues on an executor', ids);
  }

  killed(victim: Work, meant: AttemptRef): void {
    const { id } = victim.delivery;
    const wasGivenUp = this.#history.attempts.get(id)?.unreported;
    const isFair = id === meant.id || victim.isStray || wasGivenUp;
    this.#world.check(isFair, 'A kill hits only its own attempt', { meant, victim: id });
  }

  acknowledged({ attemptId }: Result, appId: number): void {
    this.#acknowledged.add(attemptId);
    const query = 'select id from belfry_mailbox where app_id = ? and instr(body, ?)';
    const isStored = this.#isShown(attemptId) || this.#database.rows(query, appId, `"${resultText(attemptId)}"`)[0];
    const attempt = this.#history.attempts.get(attemptId);
    this.#world.check(isStored, 'A result is stored before it is acknowledged', attempt);
  }

  #isShown(attemptId: number): boolean {
    const attempt = this.#history.attempts.get(attemptId);
    // An executor's refusal of the second delivery may be what ended an attempt that a frozen node also sent.
    if (attempt?.repeated || (attempt?.endedAt != null && this.#byAttempt.get(attemptId)?.some((w) => w.isStray)))
      return true;
    return [attempt?.message, attempt?.late?.message].includes(resultText(attemptId));
  }

  /** Once everything has drained. */
  checkVerdicts(): void {
    const world = this.#world;
    const { runs, attempts } = this.#history;
    for (const id of this.#acknowledged) world.check(this.#isShown(id), 'No result is lost', attempts.get(id));
    const succeeded = new Map<number, Set<number>>();
    for (const attempt of attempts.values()) {
      const { id, runId, shard, state } = attempt;
      const works = this.#byAttempt.get(id) ?? [];
      if (state === 'unsent')
        world.check(
          works.every(({ isStray }) => isStray),
          'An attempt that ran is shown',
          attempt,
        );
      else world.check(attempt.endedAt !== null, 'Every attempt ends', attempt);
      if (state !== 'succeeded') continue;
      world.check(
        works.some(({ result }) => result?.outcome === 'succeeded'),
        'A success is true',
        attempt,
      );
      const shards = succeeded.get(runId) ?? new Set();
      world.check(!shards.has(shard), 'A shard succeeds once', attempt);
      succeeded.set(runId, shards.add(shard));
    }
    for (const run of runs.values())
      if (!this.#history.isWorkflow(run)) this.#checkVerdict(run, succeeded.get(run.id)?.size ?? 0);
  }

  #checkVerdict(run: RunRecord, succeededShards: number): void {
    const { shards = 1, inherited = [] } = run.detail ?? {};
    const isComplete = succeededShards + inherited.length === shards;
    this.#world.check(isComplete === (run.state === 'succeeded'), 'A run succeeds when all its shards have', run);
  }
}
