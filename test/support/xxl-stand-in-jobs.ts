// The stand-in's queues, handlers and logs.
import {
  busyRefusal,
  type Dialect,
  failure,
  handlerRefusal,
  idleKillReply,
  isJava,
  killedVerdict,
  type LogEvent,
  logText,
  type RunRequest,
  repeatRefusal,
  success,
  type Verdict,
} from './xxl-dialects.ts';

export interface HandlerCall {
  readonly attemptId: number;
  readonly jobId: number;
  /** The handler's name, or for a script its type, such as `GLUE_SHELL`. */
  readonly handler: string;
  readonly param: string;
  readonly shard: number;
  readonly shards: number;
  readonly at: number;
  /** Aborted by a kill, or when the executor stops. */
  readonly signal: AbortSignal;
  log(text: string): void;
}

/** What it returns is the message of a success, unless it is `{ code, message }`. What it throws is a failure. */
export type Handler = (call: HandlerCall) => unknown;

interface Job {
  readonly queue: RunRequest[];
  current: { request: RunRequest; abort: AbortController } | null;
}

interface Host {
  readonly dialect: Dialect;
  readonly handlers: Record<string, Handler>;
  readonly calls: HandlerCall[];
  appendLog(logId: number, text: string): void;
  /** Resolves once a server has answered, or has failed to. */
  report(request: RunRequest, verdict: Verdict): Promise<void>;
}

/** The jobs of one life of an executor's process. */
export class StandInJobs {
  readonly #host: Host;
  readonly #jobs = new Map<number, Job>();
  #dead = false;

  constructor(host: Host) {
    this.#host = host;
  }

  isBusy(jobId: number) {
    return Boolean(this.#jobs.get(jobId)?.current);
  }

  /** What `/idleBeat` says. */
  looksBusy(jobId: number) {
    return this.#host.dialect === 'dotnet' ? this.#jobs.has(jobId) : this.isBusy(jobId);
  }

  run(request: RunRequest) {
    const { dialect, handlers } = this.#host;
    const script = isJava(dialect) && request.glueType !== 'BEAN';
    if (request.glueType === 'GLUE_PYTHON2' && (dialect === '2.2' || dialect === '2.4')) {
      return failure('glueType[GLUE_PYTHON2] is not valid.');
    }
    if (!script && !handlers[request.executorHandler] && dialect !== 'dotnet') return handlerRefusal(dialect, request);
    const job = this.#jobs.get(request.jobId) ?? { queue: [], current: null };
    const queues = dialect !== 'go' && dialect !== 'node' && request.executorBlockStrategy !== 'DISCARD_LATER';
    if (job.current && !queues) {
      if (dialect === 'node') this.#log(request, { kind: 'start' });
      return busyRefusal(dialect, request);
    }
    if (dialect !== 'python' && job.queue.some(({ logId }) => logId === request.logId)) {
      return repeatRefusal(dialect, request);
    }
    this.#jobs.set(request.jobId, job);
    job.queue.push(request);
    if (!job.current) void this.#drain(job);
    return success(dialect);
  }

  kill(jobId: number) {
    const { dialect } = this.#host;
    const job = this.#jobs.get(jobId);
    if (!job?.current) return idleKillReply(dialect);
    job.current.abort.abort(new Error('interrupted'));
    if (dialect === 'dotnet') return success(dialect);
    // From here on the job looks idle, even if its handler ignores the signal.
    this.#jobs.delete(jobId);
    const abandoned = job.queue.splice(0);
    const verdict = { code: 500, message: 'scheduling center kill job. [job not executed, in the job queue, killed.]' };
    if (isJava(dialect)) for (const request of abandoned) void this.#host.report(request, verdict);
    return success(dialect);
  }

  /** The process is gone: nothing more is logged or reported. */
  die() {
    this.#dead = true;
    for (const job of this.#jobs.values()) job.current?.abort.abort(new Error('the executor stopped'));
  }

  async #drain(job: Job) {
    const { dialect } = this.#host;
    for (let request = job.queue.shift(); request && !this.#dead; request = job.queue.shift()) {
      const abort = new AbortController();
      job.current = { request, abort };
      const verdict = await this.#execute(request, abort.signal);
      if (this.#dead) return;
      const reported = this.#host.report(request, verdict);
      if (dialect === 'python' || dialect === 'node') await reported;
    }
    job.current = null;
  }

  async #execute(request: RunRequest, signal: AbortSignal): Promise<Verdict> {
    const { dialect, handlers, calls } = this.#host;
    const script = request.glueType !== 'BEAN';
    const call: HandlerCall = {
      attemptId: request.logId,
      jobId: request.jobId,
      handler: script ? request.glueType : request.executorHandler,
      param: request.executorParams,
      shard: request.broadcastIndex,
      shards: request.broadcastTotal,
      at: Date.now(),
      signal,
      log: (text) => this.#log(request, { kind: 'output', text }),
    };
    this.#log(request, { kind: 'start' });
    let verdict: Verdict;
    try {
      const handler = handlers[call.handler] ?? (script ? () => {} : null);
      if (!handler) throw new Error(`job handler [${call.handler}] not found.`);
      calls.push(call);
      // Python and Node report a kill at once, and leave the handler running.
      const cutShort = dialect === 'python' || dialect === 'node' ? [untilKilled(call)] : [];
      const output = await Promise.race([handler(call), ...cutShort]);
      verdict = isVerdict(output) ? output : { code: 200, message: output };
      this.#log(request, { kind: 'returned', verdict });
    } catch (error) {
      this.#log(request, { kind: 'threw', error: String(error), killed: signal.aborted });
      // A Go handler that notices its cancellation just returns, and that is a 200.
      verdict = { code: dialect === 'go' && signal.aborted ? 200 : 500, message: String(error) };
    }
    return (signal.aborted && killedVerdict(dialect)) || verdict;
  }

  #log(request: RunRequest, event: LogEvent) {
    if (!this.#dead) this.#host.appendLog(request.logId, logText(this.#host.dialect, request, event));
  }
}

const isVerdict = (output: unknown): output is Verdict => typeof (output as Verdict | null)?.code === 'number';

/** A handler that runs until it is killed. */
export function untilKilled({ signal }: HandlerCall) {
  return new Promise<never>((_, reject) => signal.addEventListener('abort', () => reject(signal.reason)));
}
