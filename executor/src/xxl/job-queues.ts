import { type LogCap, textOf } from '../capped-log.ts';
import { cutTo, type Ending, Execution, type Host, MAX_MESSAGE_LENGTH, type Perform } from '../execution.ts';
import type { LogFiles } from './log-files.ts';
import {
  type Callback,
  callbackOf,
  FAILURE,
  OK,
  type Reply,
  refuse,
  SUCCESS,
  TIMED_OUT,
  type Trigger,
} from './wire.ts';

const MAX_QUEUED = 10_000;
const LIVE_LOG_MS = 250;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export interface QueueSettings {
  readonly app: string;
  readonly logCap: LogCap;
  readonly files: LogFiles;
  report(callback: Callback): void;
}

interface Turn {
  readonly trigger: Trigger;
  readonly perform: Perform;
  execution?: Execution;
  timeout?: NodeJS.Timeout;
  logTimer?: NodeJS.Timeout;
  reported?: boolean;
}

/**
 * One queue per job, under XXL-JOB's block strategies. Servers recognise refusals, results and log markers by their
 * wording, so the fixed phrases here are part of the protocol.
 */
export class JobQueues {
  readonly #settings: QueueSettings;
  /** By job. The first of each is running. */
  readonly #queues = new Map<number, Turn[]>();
  /** By log id, from arrival until the handler ends. A covered turn is here and no longer in its queue. */
  readonly #turns = new Map<number, Turn>();

  constructor(settings: QueueSettings) {
    this.#settings = settings;
  }

  get isEmpty(): boolean {
    return this.#turns.size === 0;
  }

  isBusy(jobId: number): boolean {
    return this.#queues.has(jobId);
  }

  add(trigger: Trigger, perform: Perform): Reply {
    const { jobId, logId, executorBlockStrategy: strategy } = trigger;
    if (this.#turns.has(logId)) return refuse(`repeate trigger job, logId:${logId}`);
    if (strategy === 'DISCARD_LATER' && this.isBusy(jobId)) return refuse('block strategy effect: Discard Later');
    if (strategy === 'COVER_EARLY') {
      this.kill(jobId, 'block strategy effect: Cover Early.');
      this.#queues.delete(jobId);
    }
    const queue = this.#queues.get(jobId) ?? [];
    if (queue.length > MAX_QUEUED) return refuse(`block strategy effect: ${MAX_QUEUED} runs of this job are waiting`);
    const turn = { trigger, perform };
    this.#turns.set(logId, turn);
    this.#queues.set(jobId, queue);
    if (queue.push(turn) === 1) this.#begin(turn);
    return OK;
  }

  /** Drops what waits and aborts what runs. The job stays busy until its handler has ended. */
  kill(jobId: number, cause: string): void {
    const queue = this.#queues.get(jobId) ?? [];
    for (const waiting of queue.splice(1)) {
      this.#turns.delete(waiting.trigger.logId);
      this.#report(waiting, FAILURE, `${cause} [job not executed, it was still waiting]`);
    }
    queue[0]?.execution?.stop(`${cause} [job running, killed]`);
  }

  killAll(cause: string): void {
    for (const jobId of this.#queues.keys()) this.kill(jobId, cause);
  }

  #begin(turn: Turn): void {
    const { app, logCap, files } = this.#settings;
    const { trigger } = turn;
    const task = {
      id: trigger.logId,
      sentAt: trigger.logDateTime,
      runId: trigger.logId,
      jobId: trigger.jobId,
      jobName: trigger.executorHandler ?? '',
      param: trigger.executorParams ?? '',
      plannedAt: trigger.logDateTime,
      number: 1,
      shard: trigger.broadcastIndex ?? 0,
      shards: trigger.broadcastTotal || 1,
    };
    const host: Host = {
      app,
      logCap,
      logged: ({ log }) => {
        turn.logTimer ??= setTimeout(() => {
          turn.logTimer = undefined;
          files.append(trigger, textOf(log?.takeStart() ?? []));
        }, LIVE_LOG_MS);
      },
      ended: (execution, ending) => this.#end(turn, execution, ending),
    };
    const execution = new Execution(task, host);
    turn.execution = execution;
    files.append(trigger, 'xxl-job job execute start\n');
    if ((trigger.executorTimeout ?? 0) > 0) this.#limit(turn, (trigger.executorTimeout as number) * 1000);
    // After the reply has been written, and with a fresh stack for each turn of a long queue.
    setImmediate(() => execution.start(execution.stoppedBecause === null ? turn.perform : () => {}));
  }

  #limit(turn: Turn, leftMs: number): void {
    const waitMs = Math.min(leftMs, LONGEST_TIMER_MS);
    turn.timeout = setTimeout(() => {
      if (leftMs > waitMs) return this.#limit(turn, leftMs - waitMs);
      this.#report(turn, TIMED_OUT, 'job execute timeout');
      turn.execution?.stop('job execute timeout');
    }, waitMs).unref();
  }

  #end(turn: Turn, { log, stoppedBecause }: Execution, ending: Ending): void {
    const { trigger } = turn;
    const { succeeded } = ending;
    const message = ending.message && cutTo(ending.message, MAX_MESSAGE_LENGTH);
    clearTimeout(turn.timeout);
    clearTimeout(turn.logTimer);
    const code = succeeded ? SUCCESS : FAILURE;
    const result = `handleCode=${code}${message === null ? '' : `, handleMsg = ${message}`}`;
    const marker = stoppedBecause === null ? `xxl-job job execute end(finish) ${result}` : 'JobThread toStop';
    this.#settings.files.append(trigger, `${log?.takeText() ?? ''}${marker}\n`);
    this.#turns.delete(trigger.logId);

    const queue = this.#queues.get(trigger.jobId);
    if (queue?.[0] === turn) {
      queue.shift();
      if (queue[0]) this.#begin(queue[0]);
      else this.#queues.delete(trigger.jobId);
    }
    this.#report(turn, code, message);
  }

  #report(turn: Turn, code: number, message: string | null): void {
    if (!turn.reported) this.#settings.report(callbackOf(turn.trigger, code, message));
    turn.reported = true;
  }
}
