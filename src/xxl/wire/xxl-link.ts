import { setTimeout as sleep } from 'node:timers/promises';
import { addressFault, isBare } from '../../links/address.ts';
import type {
  AttemptRef,
  Delivery,
  Finding,
  Inquiry,
  Link,
  LogPage,
  NoLog,
  Peer,
  Permit,
  Receipt,
  StopAnswer,
  Survey,
} from '../../links/link.ts';
import { HessianExecutor } from '../hessian/hessian-executor.ts';
import { refusalOf, SUCCESS } from './answers.ts';
import type { Timeouts } from './connection.ts';
import { DeliveryCall } from './delivery-call.ts';
import { inspect, survey } from './inspection.ts';
import { logPageOf } from './log-answers.ts';
import { RemoteExecutor } from './remote-executor.ts';

const DEFAULT_TIMEOUTS: Timeouts = {
  connectMs: 3000,
  // An executor answers nothing for several seconds while it compiles its first Groovy script.
  replyMs: 10_000,
  waitMs: 30_000,
  // Node's web server hangs up after 5 s, and a write that crosses a hang-up is a doubtful delivery.
  idleMs: 3000,
};

const SWEEP_MS = 100;
const FORGET_AFTER_MS = 15 * 60_000;
/** Registrations add no address beyond this many. Calls always do, and their addresses are forgotten when unused. */
const MAX_REMEMBERED = 10_000;
const LOG_YIELD_MS = 2000;
const LOG_YIELD_STEP_MS = 20;
const CLOSED = 'The server is stopping';

/** Calls XXL-JOB's executors, from 2.0 on, and the community's. docs/xxl-job-executors.md gives the rules. */
export class XxlLink implements Link {
  readonly #executors = new Map<string, RemoteExecutor>();
  readonly #readBuffer = Buffer.allocUnsafe(64 * 1024);
  readonly #timeouts: Timeouts;
  readonly #sweeper: NodeJS.Timeout;
  #sweptAt = performance.now();
  #closed = false;

  constructor(timeouts: Partial<Timeouts> = {}) {
    this.#timeouts = { ...DEFAULT_TIMEOUTS, ...timeouts };
    this.#sweeper = setInterval(() => this.#sweep(), SWEEP_MS).unref();
  }

  /** Never calls `done` before it returns. */
  deliver(peer: Peer, delivery: Delivery, permit: Permit, done: (receipt: Receipt) => void): void {
    const executor = this.#executorAt(peer.address);
    const { action } = delivery;
    if (action.kind === 'http') {
      const message = "An XXL-JOB executor cannot make an HTTP job's request: that needs a Belfry executor";
      queueMicrotask(() => done({ kind: 'refused', why: 'refused', message }));
    } else if (typeof executor === 'string') {
      queueMicrotask(() => done({ kind: 'unsent', why: 'unreachable', message: executor }));
    } else {
      new DeliveryCall(executor, peer, delivery, action, permit, done).start();
    }
  }

  async stop(peer: Peer, attempt: AttemptRef, permit: Permit): Promise<StopAnswer> {
    const executor = this.#executorAt(peer.address);
    if (typeof executor === 'string') return 'unanswered';
    const outcome = await executor.ask(peer, 'kill', { jobId: attempt.jobId }, permit);
    // A handler that returns despite the kill leaves a log that reads as a success.
    if (outcome.kind === 'answer' || outcome.kind === 'unanswered') executor.note(attempt.id, 'killed');
    if (outcome.kind !== 'answer' || outcome.code === null || refusalOf(outcome) !== undefined) return 'unanswered';
    const said = [outcome.message, outcome.payload];
    const gone = said.some((text) => typeof text === 'string' && text.includes('already killed'));
    return gone || outcome.code !== SUCCESS ? 'nothing-there' : 'told';
  }

  async inspect(peer: Peer, attempt: AttemptRef, inquiry: Inquiry): Promise<Finding> {
    const executor = this.#executorAt(peer.address);
    if (typeof executor === 'string') return { kind: 'unreachable', message: executor };
    return inspect(executor, peer, attempt, inquiry);
  }

  async survey(peer: Peer, witness: AttemptRef | null): Promise<Survey> {
    const executor = this.#executorAt(peer.address);
    if (typeof executor === 'string') return { kind: 'unreachable', message: executor };
    return survey(executor, peer, witness);
  }

  async readLog(peer: Peer, attempt: AttemptRef, fromLine: number): Promise<LogPage | NoLog> {
    const executor = this.#executorAt(peer.address);
    if (typeof executor === 'string') return { kind: 'unreachable', message: executor };
    const silence = executor.family === null ? await executor.greet(peer) : null;
    if (silence !== null) return { kind: 'unreachable', message: silence };
    // Java answers every call on one thread, so a long log would hold up the runs that are waiting.
    const latest = performance.now() + LOG_YIELD_MS;
    while (executor.deliveries.waiting > 0 && performance.now() < latest) await sleep(LOG_YIELD_STEP_MS);
    return logPageOf(await executor.fetchLog(peer, attempt, fromLine), fromLine);
  }

  /** Notes that an executor registered as 3.5 does, which spares its first run a refusal. */
  expectTriggerAt(address: string): void {
    if (this.#executors.size >= MAX_REMEMBERED) return;
    const executor = this.#executorAt(address);
    if (typeof executor !== 'string') executor.runEndpoint = 'trigger';
  }

  /** Calls that were written and not yet answered end as doubtful. */
  async close(): Promise<void> {
    this.#closed = true;
    clearInterval(this.#sweeper);
    const executors = [...this.#executors.values()];
    this.#executors.clear();
    for (const executor of executors) executor.close(CLOSED);
  }

  /** The executor, or why it cannot be called. */
  #executorAt(address: string): RemoteExecutor | string {
    let executor = this.#executors.get(address);
    if (executor === undefined) {
      if (this.#closed) return CLOSED;
      const fault = addressFault(address);
      if (fault !== null) return `The executor's address ${fault}`;
      const settings = { timeouts: this.#timeouts, readBuffer: this.#readBuffer };
      executor = isBare(address)
        ? new HessianExecutor({ ...settings, url: new URL(`http://${address}`) })
        : new RemoteExecutor({ ...settings, url: new URL(address) });
      this.#executors.set(address, executor);
    }
    executor.unusedMs = 0;
    return executor;
  }

  #sweep(): void {
    const now = performance.now();
    const elapsedMs = now - this.#sweptAt;
    this.#sweptAt = now;
    for (const [address, executor] of this.#executors) {
      // Judged before the sweep adds to it, so that one long stall cannot drop an executor between two calls.
      if (executor.unusedMs > FORGET_AFTER_MS && !executor.inUse) {
        this.#executors.delete(address);
        executor.close('The executor has not been called for a long time');
      } else {
        executor.sweep(Math.min(elapsedMs, 5 * SWEEP_MS), elapsedMs);
      }
    }
  }
}
