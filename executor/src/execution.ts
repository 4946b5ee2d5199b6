import { format, inspect } from 'node:util';
import { CappedLog, type LogCap } from './capped-log.ts';
import { MAX_OUTPUT_LENGTH } from './dial-out/protocol.ts';
import { isFinal, type Logger, messageOf, type Run } from './handler.ts';

/** For errors, and for all that XXL-JOB's protocol carries. An output may be a workflow's list, so it has more room. */
export const MAX_MESSAGE_LENGTH = 50_000;

/** Cuts an overlong text so that it fits, and ends it with a note that says so. */
export function cutTo(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const note = `… (cut: it had ${text.length} characters)`;
  return text.slice(0, limit - note.length) + note;
}

/** What a link knows of an attempt. */
export interface Task {
  readonly id: number;
  /** When the server sent it, by the server's clock. */
  readonly sentAt: number;
  readonly runId: number;
  readonly jobId: number;
  readonly jobName: string;
  readonly param: string;
  readonly plannedAt: number;
  readonly number: number;
  readonly shard: number;
  readonly shards: number;
  readonly traceparent?: string;
}

export interface Ending {
  readonly succeeded: boolean;
  readonly message: string | null;
  /** It must not be retried. */
  readonly final: boolean;
}

/** Does the work of an attempt: a handler, a script or an HTTP call. */
export type Perform = (run: Run, execution: Execution) => unknown;

/** What an execution needs from the link that started it. */
export interface Host {
  readonly app: string;
  readonly logCap: LogCap;
  logged(execution: Execution): void;
  ended(execution: Execution, ending: Ending): void;
}

const SILENT_SUCCESS: Ending = { succeeded: true, message: null, final: false };

/** One attempt, from its start until its handler settles. It allocates nothing that the handler does not use. */
export class Execution {
  readonly task: Task;
  /** Null until something is logged. */
  log: CappedLog | null = null;
  ending: Ending | null = null;
  stoppedBecause: string | null = null;
  readonly #host: Host;
  #controller: AbortController | null = null;

  constructor(task: Task, host: Host) {
    this.task = task;
    this.#host = host;
  }

  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    if (this.stoppedBecause !== null) this.#abort(this.stoppedBecause);
    return this.#controller.signal;
  }

  start(perform: Perform): void {
    let output: unknown;
    try {
      output = perform(new RunView(this, this.#host.app), this);
    } catch (error) {
      this.#fail(error);
      return;
    }
    if (typeof (output as PromiseLike<unknown> | undefined)?.then !== 'function') this.#succeed(output);
    else {
      Promise.resolve(output).then(
        (value) => this.#succeed(value),
        (error) => this.#fail(error),
      );
    }
  }

  /** Asks the handler to stop. The attempt ends only when the handler does. */
  stop(reason: string): void {
    if (this.ending || this.stoppedBecause !== null) return;
    this.stoppedBecause = reason;
    this.write(`Stopping: ${reason}`);
    this.#abort(reason);
  }

  /** Adds lines to the log as they are. Those that come after the end are dropped. */
  write(text: string): void {
    if (this.ending) return;
    this.log ??= new CappedLog(this.#host.logCap);
    this.log.write(text);
    this.#host.logged(this);
  }

  #abort(reason: string): void {
    this.#controller?.abort(new DOMException(reason, 'AbortError'));
  }

  #succeed(output: unknown): void {
    // A handler that returns because it was told to stop has not done its work.
    if (this.stoppedBecause !== null) {
      const returned = output === undefined ? '' : ` The handler then returned: ${describeOutput(output)}`;
      this.#end(false, `Stopped: ${this.stoppedBecause}${returned}`, false);
    } else if (output === undefined) this.#settle(SILENT_SUCCESS);
    else this.#end(true, describeOutput(output), false);
  }

  #fail(error: unknown): void {
    const thrown = error instanceof Error || typeof error === 'string' ? messageOf(error) : inspect(error);
    const aborted = this.stoppedBecause !== null && (error as Error | undefined)?.name === 'AbortError';
    if (!aborted) this.write(error instanceof Failure ? thrown : stamp('ERROR', inspect(error)));
    const stopped = `Stopped: ${this.stoppedBecause}${aborted ? '' : ` ${thrown}`}`;
    this.#end(
      false,
      this.stoppedBecause === null ? thrown : stopped,
      error instanceof Failure ? error.final : isFinal(error),
    );
  }

  #end(succeeded: boolean, message: string, final: boolean): void {
    this.#settle({ succeeded, message: cutTo(message, succeeded ? MAX_OUTPUT_LENGTH : MAX_MESSAGE_LENGTH), final });
  }

  #settle(ending: Ending): void {
    this.ending = ending;
    this.#host.ended(this, ending);
  }
}

/** An expected way for work to fail, such as a script's exit code, whose stack would tell the reader nothing. */
export class Failure extends Error {
  /** It must not be retried. */
  readonly final: boolean;

  constructor(message: string, final = false) {
    super(message);
    this.final = final;
  }
}

/** The work is done, so an output that JSON cannot hold must not fail the run and have it repeated. */
function describeOutput(output: unknown): string {
  if (typeof output === 'string') return output;
  try {
    return JSON.stringify(output) ?? inspect(output);
  } catch {
    return inspect(output);
  }
}

function stamp(level: string, text: string): string {
  return `${new Date().toISOString()} ${level} ${text}`;
}

class RunView implements Run {
  readonly param: string;
  readonly job: string;
  readonly runId: number;
  readonly attemptId: number;
  readonly attempt: number;
  readonly shard: number;
  readonly shards: number;
  readonly #execution: Execution;
  readonly #app: string;
  #percent = -1;

  constructor(execution: Execution, app: string) {
    const { task } = execution;
    this.param = task.param;
    this.job = task.jobName;
    this.runId = task.runId;
    this.attemptId = task.id;
    this.attempt = task.number;
    this.shard = task.shard;
    this.shards = task.shards;
    this.#execution = execution;
    this.#app = app;
  }

  get plannedAt(): Date {
    return new Date(this.#execution.task.plannedAt);
  }

  get idempotencyKey(): string {
    // The planned time keeps keys apart across installations, whose run ids all start at 1.
    return `${encodeURIComponent(this.#app)}-${this.runId}-${this.shard}-${this.#execution.task.plannedAt}`;
  }

  get traceparent(): string | undefined {
    return this.#execution.task.traceparent;
  }

  get signal(): AbortSignal {
    return this.#execution.signal;
  }

  get log(): Logger {
    const at =
      (level: string) =>
      (...parts: unknown[]): void =>
        this.#execution.write(stamp(level, format(...parts)));
    return { info: at('INFO'), warn: at('WARN'), error: at('ERROR') };
  }

  get progress(): Run['progress'] {
    return (done, total) => {
      const percent = total > 0 ? Math.floor((100 * done) / total) : 100;
      if (percent === this.#percent) return;
      this.#percent = percent;
      this.#execution.write(stamp('PROGRESS', `${percent}% (${done} of ${total})`));
    };
  }
}
