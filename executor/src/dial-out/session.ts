import type { OpenLink } from '../base-executor.ts';
import type { LogCap } from '../capped-log.ts';
import { Execution, type Host, type Perform, type Task } from '../execution.ts';
import type { Logger } from '../handler.ts';
import { type DialListener, Dialler, type DialSettings } from './dialler.ts';
import { Ledger } from './ledger.ts';
import { Outbox } from './outbox.ts';
import type { Action, DeclaredJob, Declined, ExecutorMessage, Hello, ServerMessage, WireAttempt } from './protocol.ts';

export interface SessionSettings extends DialSettings {
  readonly identity: Omit<Hello, 'type' | 'draining'>;
  readonly jobs: readonly DeclaredJob[];
  readonly logCap: LogCap;
  performerFor(action: Action): Perform | undefined;
}

/** The executor's end of the protocol. It outlives connections, and queues nothing: an attempt starts or is declined. */
export class Session implements OpenLink, Host, DialListener {
  readonly app: string;
  readonly logCap: LogCap;
  readonly #settings: SessionSettings;
  readonly #logger: Logger;
  readonly #dialler: Dialler;
  readonly #ledger = new Ledger();
  readonly #outbox = new Outbox();
  #running = 0;
  #draining = false;
  /** Jobs are declared once, so that an old version that reconnects during a deploy does not undo the new one's. */
  #declared: boolean;

  constructor(settings: SessionSettings) {
    this.app = settings.identity.app;
    this.logCap = settings.logCap;
    this.#settings = settings;
    this.#logger = settings.logger;
    this.#dialler = new Dialler(settings, this);
    this.#declared = settings.jobs.length === 0;
  }

  open(): Promise<void> {
    return this.#dialler.open();
  }

  drain(): void {
    this.#draining = true;
    this.#send({ type: 'drain' });
  }

  isSettled(): boolean {
    return this.#ledger.held.size === 0;
  }

  stopAll(reason: string): void {
    for (const execution of this.#ledger.held.values()) execution.stop(reason);
  }

  close(): Promise<void> {
    this.#send({ type: 'bye' });
    return this.#dialler.close();
  }

  logged(execution: Execution): void {
    this.#outbox.logged(execution);
  }

  ended(execution: Execution): void {
    this.#running--;
    this.#outbox.ended(execution);
  }

  hello(): Hello {
    return { type: 'hello', ...this.#settings.identity, draining: this.#draining };
  }

  connected(): void {
    this.#outbox.connect((frame) => this.#dialler.send(frame));
    if (!this.#declared) this.#send({ type: 'declare', jobs: this.#settings.jobs });
  }

  disconnected(): void {
    this.#outbox.disconnect();
  }

  received(message: ServerMessage): void {
    switch (message.type) {
      case 'run':
        this.#run(message.seq, message.actions, message.attempts);
        break;
      case 'stop':
      case 'inspect': {
        const standings = message.attempts.map(([id, sentAt]) => this.#ledger.settle(id, sentAt));
        this.#send({ type: 'answer', seq: message.seq, standings });
        if (message.type === 'inspect') break;
        for (const [id] of message.attempts) this.#ledger.held.get(id)?.stop('The server told it to stop.');
        break;
      }
      case 'ack':
        for (const execution of this.#outbox.acknowledge(message.seq)) this.#ledger.release(execution);
        break;
      case 'ping': {
        const running = message.rollCall ? this.#unstopped() : undefined;
        this.#send({ type: 'pong', seq: message.seq, now: Date.now(), running });
        break;
      }
      case 'declared':
        this.#declared = true;
        for (const warning of message.warnings) this.#logger.warn(warning);
    }
  }

  #run(seq: number, actions: readonly Action[], attempts: readonly WireAttempt[]): void {
    const performers = actions.map((action) => this.#settings.performerFor(action));
    const declined: Declined[] = [];
    const accepted: [Execution, Perform][] = [];
    // Made only when needed, which is seldom.
    let underWay: Set<string> | undefined;

    for (const attempt of attempts) {
      const [id, sentAt, runId, jobId, jobName, action, param, plannedAt, number, shard, shards, alone] = attempt;
      // A repeat counts as accepted, since the server must not send it anywhere else.
      if (this.#ledger.has(id)) continue;
      const perform = performers[action];
      if (!perform) {
        declined.push(lacking(id, actions[action]));
        continue;
      }
      const task = {
        id,
        sentAt,
        runId,
        jobId,
        jobName,
        param,
        plannedAt,
        number,
        shard,
        shards,
        traceparent: attempt[12],
      };
      let obstacle = this.#obstacle(id, sentAt);
      if (!obstacle && (alone || number > 1)) {
        underWay ??= new Set(this.#active().flatMap((execution) => keysOf(execution.task)));
        const [jobKey, shardKey] = keysOf(task);
        if (underWay.has(shardKey)) obstacle = 'An earlier attempt at this run is still running here.';
        else if (alone && underWay.has(jobKey)) obstacle = 'This job is still running here.';
      }
      if (obstacle) {
        declined.push({ id, why: 'busy', message: obstacle });
        continue;
      }
      const execution = new Execution(task, this);
      this.#ledger.held.set(id, execution);
      this.#running++;
      if (underWay) for (const key of keysOf(task)) underWay.add(key);
      accepted.push([execution, perform]);
    }

    // The answer goes first, so that a handler that blocks does not put the delivery in doubt.
    this.#send({ type: 'answer', seq, declined });
    for (const [execution, perform] of accepted) execution.start(perform);
  }

  #obstacle(id: number, sentAt: number): string | null {
    if (this.#draining) return 'The executor is shutting down.';
    const { capacity } = this.#settings.identity;
    if (capacity !== undefined && this.#running >= capacity) return `The executor is running its limit of ${capacity}.`;
    return this.#ledger.isBarred(id, sentAt) ? 'This delivery arrived after it was called off.' : null;
  }

  #active(): Execution[] {
    return [...this.#ledger.held.values()].filter((execution) => !execution.ending);
  }

  #unstopped(): number[] {
    return this.#active()
      .filter((execution) => execution.stoppedBecause === null)
      .map(({ task }) => task.id);
  }

  #send(message: ExecutorMessage): void {
    this.#dialler.send(JSON.stringify(message));
  }
}

function keysOf({ jobId, runId, shard }: Task): [job: string, shard: string] {
  return [`${jobId}`, `${runId}/${shard}`];
}

function lacking(id: number, action: Action | undefined): Declined {
  if (action?.kind === 'handler') return { id, why: 'no-handler', message: `There is no handler "${action.handler}".` };
  const what = action?.kind === 'script' ? `${action.language} scripts` : `${action?.kind} jobs`;
  return { id, why: 'refused', message: `This executor has not enabled ${what}.` };
}
