// A scriptable XXL-JOB executor that lives in the test's process.
//
//   const executor = await StandIn.start({ admins: [server.url], app: 'shop', token, handlers: { pay: () => 'paid' } });
//   await expect.poll(() => executor.calls.length).toBe(1);
//   await executor.stop();
import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  addressOf,
  callbackBody,
  type Dialect,
  failure,
  isJava,
  logReply,
  type RunRequest,
  success,
  tokenRefusal,
  type Verdict,
} from './xxl-dialects.ts';
import { type Handler, type HandlerCall, StandInJobs } from './xxl-stand-in-jobs.ts';

export { DIALECTS, type Dialect, type RunRequest } from './xxl-dialects.ts';
export { type Handler, type HandlerCall, untilKilled } from './xxl-stand-in-jobs.ts';

export interface StandInOptions {
  /** 2.4 by default. */
  dialect?: Dialect;
  /** Servers' base URLs, tried in order. With none, it neither registers nor reports. */
  admins?: string[];
  app?: string;
  token?: string;
  /** By name. A script runs the one named for its type, such as `GLUE_SHELL`, or else just succeeds. */
  handlers?: Record<string, Handler>;
  /** False for an executor that is listed by hand. */
  register?: boolean;
  port?: number;
}

const HEARTBEAT_MS = 30_000;
/** Java waits 30 s before it resends a result. */
const RESEND_MS = 200;

export class StandIn {
  readonly dialect: Dialect;
  readonly app: string;
  readonly handlers: Record<string, Handler>;
  admins: string[];
  token: string;
  /** Every request that arrived, by the last part of its path. */
  readonly requests: { endpoint: string; headers: http.IncomingHttpHeaders; body: Record<string, unknown> }[] = [];
  /** Every run request that was read, accepted or not. */
  readonly deliveries: RunRequest[] = [];
  /** Every start of a handler. */
  readonly calls: HandlerCall[] = [];
  /** The attempts whose results a server has acknowledged. */
  readonly acknowledged: number[] = [];
  readonly logs = new Map<number, string>();
  logsWritable = true;
  /** While true, results are thrown away. */
  losesResults = false;

  readonly #registers: boolean;
  readonly #server = http.createServer((request, response) => void this.#serve(request, response).catch(() => {}));
  #port: number;
  #life = new AbortController();
  #jobs: StandInJobs;
  #heartbeat: NodeJS.Timeout | undefined;
  #hung: Gate | null = null;
  #resultsHeld: Gate | null = null;
  #repliesToDrop = 0;
  #requestsToDrop = 0;

  static async start(options: StandInOptions = {}) {
    const executor = new StandIn(options);
    await executor.#listen();
    return executor;
  }

  private constructor(options: StandInOptions) {
    this.dialect = options.dialect ?? '2.4';
    this.app = options.app ?? 'test-app';
    this.handlers = options.handlers ?? {};
    this.admins = options.admins ?? [];
    this.token = options.token ?? '';
    this.#registers = options.register ?? true;
    this.#port = options.port ?? 0;
    this.#jobs = this.#newJobs();
    this.#server.keepAliveTimeout = this.dialect === 'node' ? 5000 : 90_000;
  }

  get address() {
    return addressOf(this.dialect, this.#port);
  }

  isBusy(jobId: number) {
    return this.#jobs.isBusy(jobId);
  }

  /** Sends one heartbeat, and says whether a server took it. */
  register() {
    return this.#announce('registry');
  }

  /** Also ends the heartbeats. It still answers calls. */
  deregister() {
    clearInterval(this.#heartbeat);
    return this.#announce('registryRemove');
  }

  /** Takes requests but acts on none until `resume`, when it acts on all, even those that were given up on. */
  hang() {
    this.#hung ??= gate();
  }

  resume() {
    this.#hung?.open();
    this.#hung = null;
  }

  /** Keeps results back until `releaseResults`. */
  holdResults() {
    this.#resultsHeld ??= gate();
  }

  releaseResults() {
    this.#resultsHeld?.open();
    this.#resultsHeld = null;
  }

  /** Runs the next deliveries, but hangs up in place of replying. */
  dropReplies(count = 1) {
    this.#repliesToDrop = count;
  }

  /** Hangs up on the next deliveries without running or recording them. */
  dropRequests(count = 1) {
    this.#requestsToDrop = count;
  }

  /** Dies without a word: runs, queues and unsent results are lost. */
  async crash() {
    clearInterval(this.#heartbeat);
    this.#life.abort();
    this.#jobs.die();
    this.resume();
    this.releaseResults();
    if (!this.#server.listening) return;
    const closed = once(this.#server.close(), 'close');
    this.#server.closeAllConnections();
    await closed;
  }

  /** Crashes if it is up, and comes back on the same port. */
  async restart({ keepLogs = true } = {}) {
    await this.crash();
    if (!keepLogs) this.logs.clear();
    await this.#listen();
  }

  /** Deregisters and goes. Safe to call twice, and after the server has gone. */
  async stop() {
    if (this.#server.listening && this.#registers) await this.deregister();
    await this.crash();
  }

  async #listen() {
    this.#life = new AbortController();
    this.#jobs = this.#newJobs();
    await once(this.#server.listen(this.#port, '127.0.0.1'), 'listening');
    this.#port = (this.#server.address() as AddressInfo).port;
    if (!this.#registers || this.admins.length === 0) return;
    this.#heartbeat = setInterval(() => void this.register(), HEARTBEAT_MS).unref();
    await this.register();
  }

  #newJobs() {
    return new StandInJobs({
      dialect: this.dialect,
      handlers: this.handlers,
      calls: this.calls,
      appendLog: (logId, line) => this.logsWritable && this.logs.set(logId, (this.logs.get(logId) ?? '') + line),
      report: (request, verdict) => this.#report(request, verdict),
    });
  }

  async #serve(request: http.IncomingMessage, response: http.ServerResponse) {
    const { signal } = this.#life;
    const body = JSON.parse(await text(request));
    const endpoint = (request.url ?? '').slice(this.dialect === 'node' ? '/job/'.length : 1);
    this.requests.push({ endpoint, headers: request.headers, body });
    await this.#hung?.opened;
    if (signal.aborted) return;
    const delivery = endpoint === (this.dialect === '3.5' ? 'trigger' : 'run');
    if (delivery && this.#requestsToDrop-- > 0) return void response.destroy();
    const reply = this.#checkCaller(request.headers) ?? (delivery ? this.#run(body) : this.#answer(endpoint, body));
    if (delivery && this.#repliesToDrop-- > 0) return void response.destroy();
    response.statusCode = reply ? 200 : 404;
    response.setHeader('content-type', 'text/html;charset=UTF-8');
    response.end(reply ? JSON.stringify(reply) : '404 page not found');
  }

  #checkCaller(headers: http.IncomingHttpHeaders) {
    if (this.dialect === '3.5' && headers['xxl-job-appname'] !== this.app) return failure('appname invalid');
    return this.token && headers['xxl-job-access-token'] !== this.token ? tokenRefusal(this.dialect) : null;
  }

  #run(request: RunRequest) {
    this.deliveries.push(request);
    return this.#jobs.run(request);
  }

  #answer(endpoint: string, body: Record<string, number>) {
    const { dialect } = this;
    const { jobId = 0, logId = 0, fromLineNum = 1 } = body;
    if (endpoint === 'beat') return success(dialect);
    if (endpoint === 'kill') return this.#jobs.kill(jobId);
    if (endpoint === 'idleBeat') {
      return this.#jobs.looksBusy(jobId) ? failure('job thread is running or has trigger queue.') : success(dialect);
    }
    if (endpoint === 'log') {
      const dated = (dialect === '3.5' ? 'logDateTime' : 'logDateTim') in body;
      return logReply(dialect, dated ? this.logs.get(logId) : undefined, logId, fromLineNum);
    }
    return isJava(dialect) ? failure(`invalid request, uri-mapping(/${endpoint}) not found.`) : null;
  }

  async #report(request: RunRequest, verdict: Verdict) {
    const { signal } = this.#life;
    if (this.losesResults) return;
    await this.#resultsHeld?.opened;
    while (!signal.aborted && this.admins.length > 0) {
      if (await this.#post('callback', callbackBody(this.dialect, [{ request, verdict }]))) {
        this.acknowledged.push(request.logId);
        return;
      }
      if (!isJava(this.dialect)) return;
      await sleep(RESEND_MS);
    }
  }

  #announce(endpoint: string) {
    return this.#post(endpoint, { registryGroup: 'EXECUTOR', registryKey: this.app, registryValue: this.address });
  }

  async #post(endpoint: string, payload: unknown) {
    const headers = {
      'content-type': 'application/json;charset=UTF-8',
      'XXL-JOB-ACCESS-TOKEN': this.token,
      ...(this.dialect === '3.5' && { 'XXL-JOB-APPNAME': this.app }),
    };
    for (const admin of this.admins) {
      try {
        const options = { method: 'POST', headers, body: JSON.stringify(payload), signal: AbortSignal.timeout(10_000) };
        const response = await fetch(`${admin.replace(/\/$/, '')}/api/${endpoint}`, options);
        if (((await response.json()) as { code?: number }).code === 200 && response.status === 200) return true;
      } catch {
        // The next server may be up.
      }
    }
    return false;
  }
}

type Gate = ReturnType<typeof gate>;

function gate() {
  let open = () => {};
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  return { opened, open };
}
