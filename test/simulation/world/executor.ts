/** An executor as the engine's rules assume it to be, with all the faults that those rules allow for. */
import type {
  AttemptRef,
  Delivery,
  Finding,
  Inquiry,
  Receipt,
  Result,
  StopAnswer,
  Traits,
} from '../../../src/links/link.ts';
import type { Cluster } from './cluster.ts';
import { Process } from './time.ts';
import type { World } from './world.ts';

/** One execution of a handler. */
export interface Work {
  readonly delivery: Delivery;
  readonly executor: SimulatedExecutor;
  /** Written by a node that froze after its permit, which is the one thing that the protocol cannot prevent. */
  readonly isStray: boolean;
  /** Set once the handler has returned. */
  result: Result | null;
  wasKilled: boolean;
}

/** What the checks are told. */
export interface ExecutorWatcher {
  started(work: Work): void;
  /** The handler returned, or its process died. */
  stopped(work: Work): void;
  queuedBehind(work: Work, earlier: Work): void;
  killed(victim: Work, meant: AttemptRef): void;
  /** Called in the node, as it answers. */
  acknowledged(result: Result, appId: number): void;
}

export interface ExecutorOptions {
  readonly app: { readonly id: number; readonly name: string };
  readonly address: string;
  /** `none` dials out: it knows attempts by id. The others know only what is at work on a job. */
  readonly exclusive: Traits['exclusive'];
  readonly keepsLogs: boolean;
  readonly resendsResults: boolean;
  readonly capacity: number | undefined;
  readonly heartbeatMs: number;
  /** The longest that a handler usually takes. */
  readonly workMs: number;
}

export const resultText = (attemptId: number): string => `result of ${attemptId}`;

export class SimulatedExecutor {
  readonly options: ExecutorOptions;
  process!: Process;
  readonly #world: World;
  readonly #cluster: Cluster;
  readonly #watcher: ExecutorWatcher;
  /** What it says it has, in order of arrival. A handler that ignores its kill is no longer here. */
  #held: Work[] = [];
  readonly #running = new Set<Work>();
  readonly #logs = new Map<number, Work>();

  constructor(world: World, cluster: Cluster, watcher: ExecutorWatcher, options: ExecutorOptions) {
    this.#world = world;
    this.#cluster = cluster;
    this.#watcher = watcher;
    this.options = options;
    this.start();
  }

  get isIdle(): boolean {
    return this.#running.size === 0;
  }

  start(): void {
    const { app, address, exclusive, capacity, heartbeatMs } = this.options;
    const process = new Process(this.#world.time, address);
    this.process = process;
    const registration = { address, tokenId: null, capacity, via: exclusive === 'none' ? 'a node' : undefined };
    const beat = (): void => {
      this.#cluster.call((node) => node.register(app.name, registration)).catch(() => {});
      process.after(heartbeatMs, beat);
    };
    process.after(0, beat);
  }

  sayGoodbye(): void {
    const { app, address } = this.options;
    this.#cluster.call((node) => node.deregister(app.name, address)).catch(() => {});
  }

  crash({ losesLogs }: { losesLogs: boolean }): void {
    this.process.isAlive = false;
    for (const work of this.#running) this.#watcher.stopped(work);
    this.#running.clear();
    this.#held = [];
    if (losesLogs) this.#logs.clear();
  }

  #rivalOf({ jobId, action }: Delivery): Work | undefined {
    const { exclusive } = this.options;
    if (exclusive === 'none') return undefined;
    const sameHandler = (work: Work): boolean => JSON.stringify(work.delivery.action) === JSON.stringify(action);
    return this.#held.find((work) => work.delivery.jobId === jobId || (exclusive === 'handler' && sameHandler(work)));
  }

  receive(delivery: Delivery, isStray: boolean): Receipt {
    const { random, weather } = this.#world;
    const rival = this.#rivalOf(delivery);
    const refusesWhenBusy = delivery.guarded || delivery.precheck === 'idle' || this.options.exclusive === 'handler';
    if (rival ? refusesWhenBusy : random.chance(weather.handlers / 2))
      return { kind: 'unsent', why: 'busy', message: 'busy' };
    if (random.chance(weather.handlers / 10)) return { kind: 'refused', why: 'no-handler', message: 'no handler' };
    const work = { delivery, executor: this, isStray, result: null, wasKilled: false };
    this.#held.push(work);
    if (rival) this.#watcher.queuedBehind(work, rival);
    else this.#begin(work);
    return { kind: 'accepted' };
  }

  #begin(work: Work): void {
    const { random, weather } = this.#world;
    const { keepsLogs, workMs } = this.options;
    this.#running.add(work);
    if (keepsLogs) this.#logs.set(work.delivery.id, work);
    this.#watcher.started(work);
    const ms = random.spread(1, random.chance(weather.handlers) ? 15 * workMs : workMs);
    this.process.after(ms, () => this.#end(work, random.chance(2 * weather.handlers) ? 'failed' : 'succeeded'));
  }

  #end(work: Work, outcome: Result['outcome']): void {
    if (!this.#running.delete(work)) return;
    const { id } = work.delivery;
    work.result = { attemptId: id, outcome, message: resultText(id) };
    this.#watcher.stopped(work);
    this.#release(work);
    void this.#report(work.result);
  }

  #release(work: Work): void {
    if (!this.#held.includes(work)) return;
    this.#held = this.#held.filter((other) => other !== work);
    const next = this.#rivalOf(work.delivery);
    if (next && !this.#running.has(next)) this.#begin(next);
  }

  async #report(result: Result): Promise<void> {
    const { random, weather } = this.#world;
    const { app, exclusive, resendsResults } = this.options;
    const { process } = this;
    if (random.chance(weather.network)) return this.#world.note('result lost', result.attemptId);
    if (random.chance(weather.network)) await process.sleep(random.spread(500, 30_000));
    for (let again = true; again; ) {
      const acknowledged = this.#cluster.call(async (node) => {
        this.#world.note('result received', result.attemptId);
        await node.report([result], exclusive === 'none' ? app.id : null);
        this.#watcher.acknowledged(result, app.id);
      });
      again = await acknowledged.then(
        () => random.chance(weather.network),
        () => resendsResults,
      );
      if (again) await process.sleep(random.spread(1, this.options.heartbeatMs));
    }
  }

  #heldFor({ id, jobId }: AttemptRef): Work[] {
    return this.#held.filter(({ delivery }) =>
      this.options.exclusive === 'none' ? delivery.id === id : delivery.jobId === jobId,
    );
  }

  kill(attempt: AttemptRef, isStray: boolean): StopAnswer {
    const { random } = this.#world;
    const victims = this.#heldFor(attempt);
    if (this.options.exclusive !== 'none') this.#held = this.#held.filter((work) => !victims.includes(work));
    for (const work of victims) {
      work.wasKilled = true;
      if (!isStray) this.#watcher.killed(work, attempt);
      if (random.chance(0.2)) this.#world.note('kill ignored', work.delivery.id);
      else this.process.after(random.spread(1, 500), () => this.#end(work, random.pick(['failed', 'succeeded'])));
    }
    return victims.length > 0 ? 'told' : 'nothing-there';
  }

  inspect(attempt: AttemptRef, { doubtful, witness }: Inquiry): Finding {
    const logged = this.#logs.get(attempt.id);
    if (this.#heldFor(attempt).length > 0) {
      return { kind: logged || !doubtful || this.options.exclusive === 'none' ? 'running' : 'undecided' };
    }
    if (logged?.result && !logged.wasKilled) {
      return { kind: 'finished', succeeded: logged.result.outcome === 'succeeded', message: resultText(attempt.id) };
    }
    return { kind: doubtful && !logged && this.traits(witness).evidence ? 'absent' : 'idle' };
  }

  traits(witness: AttemptRef | null): Traits {
    return { exclusive: this.options.exclusive, evidence: witness !== null && this.#logs.has(witness.id) };
  }
}
