// Runs the built server as users do, in a process of its own.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished } from 'vitest';
import type { Limits } from '../../src/engine/limits.ts';
import { type DatabaseKind, scratchDatabase } from './databases.ts';
import { StandIn, type StandInOptions } from './xxl-stand-in.ts';

export const BIN = fileURLToPath(new URL('../../dist/src/cli/main.js', import.meta.url));
const PRELOAD = new URL('preload.mjs', import.meta.url).href;

// Each running server listens for this process's exit, and a cluster's tests have many.
process.setMaxListeners(100);

export const ADMIN_PASSWORD = 'a password for tests only';
export const ADMIN_TOKEN = 'admin-token-for-tests-7c1f09b2d4e6a835';
export const EXECUTOR_TOKEN = 'executor-token-for-tests-52e8b7d0c3a1';

export interface BelfryOptions {
  /** A fresh database of this kind, SQLite by default. */
  kind?: DatabaseKind;
  /** An existing one instead. Pass another server's `store` to join its cluster. */
  store?: { url?: string; dataDir: string };
  args?: string[];
  /** `undefined` unsets one of the secrets that are supplied by default. */
  env?: Record<string, string | undefined>;
  limits?: Partial<Limits>;
  /** How far the server's wall clock is ahead of the true one. */
  clockOffset?: number;
}

// biome-ignore lint/suspicious/noExplicitAny: tests reach into answers freely
type Json = any;

export class Belfry {
  readonly store: { url?: string; dataDir: string };
  url = '';
  /** All that it has printed, over all its lives. */
  output = '';
  clockOffset: number;
  readonly #options: BelfryOptions;
  readonly #executors: StandIn[] = [];
  #process: ChildProcess | undefined;

  static async start(options: BelfryOptions = {}) {
    const belfry = new Belfry(options, options.store ?? (await scratchDatabase(options.kind ?? 'sqlite')));
    await belfry.start();
    return belfry;
  }

  private constructor(options: BelfryOptions, store: Belfry['store']) {
    this.#options = options;
    this.store = store;
    this.clockOffset = options.clockOffset ?? 0;
  }

  get pid() {
    return this.#process?.pid as number;
  }

  get isRunning() {
    return this.#process?.exitCode === null && this.#process.signalCode === null;
  }

  /** The time by the server's clock. */
  now() {
    return Date.now() + this.clockOffset;
  }

  /** Starts it again after `stop` or `kill`, on the same port. */
  async start() {
    const { args = [], env, limits = {} } = this.#options;
    const port = this.url ? new URL(this.url).port : '0';
    const child = spawn(process.execPath, ['--import', PRELOAD, BIN, 'serve', '--port', port, ...args], {
      stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
      env: {
        PATH: process.env.PATH,
        BELFRY_DATA: this.store.dataDir,
        BELFRY_DATABASE: this.store.url,
        BELFRY_ZONE: 'Asia/Shanghai',
        BELFRY_ADMIN_PASSWORD: ADMIN_PASSWORD,
        BELFRY_ADMIN_TOKEN: ADMIN_TOKEN,
        BELFRY_EXECUTOR_TOKEN: EXECUTOR_TOKEN,
        BELFRY_TEST_PRELOAD: JSON.stringify({ limits, clockOffset: this.clockOffset }),
        ...env,
      },
    });
    this.#process = child;
    const killChild = () => child.kill('SIGKILL');
    process.once('exit', killChild);
    child.once('exit', () => process.off('exit', killChild));
    this.url = await new Promise((resolve, reject) => {
      for (const input of [child.stdout, child.stderr]) {
        createInterface({ input: input as NodeJS.ReadableStream }).on('line', (line) => {
          this.output += `${line}\n`;
          if (process.env.BELFRY_TEST_ECHO) console.log(line);
          if (line.includes('"Belfry is ready"')) resolve(JSON.parse(line).url);
        });
      }
      child.once('close', (code) => reject(new Error(`The server exited with ${code}:\n${this.output}`)));
    });
  }

  /** Sends SIGTERM, and resolves to the exit code. */
  stop() {
    return this.#end('SIGTERM');
  }

  kill() {
    return this.#end('SIGKILL');
  }

  /** Kills it and the executors that `executor` started. For the end of a test. */
  async dispose() {
    await Promise.all([this.kill(), ...this.#executors.map((executor) => executor.crash())]);
  }

  async #end(signal: NodeJS.Signals) {
    const child = this.#process as ChildProcess;
    if (this.isRunning) await Promise.all([once(child, 'exit'), child.kill(signal)]);
    return child.exitCode;
  }

  freeze() {
    this.#process?.kill('SIGSTOP');
  }

  thaw() {
    this.#process?.kill('SIGCONT');
  }

  /** Makes the wall clock jump, so that it is this far ahead of the true one. */
  async setClockOffset(clockOffset: number) {
    const child = this.#process as ChildProcess;
    this.clockOffset = clockOffset;
    await Promise.all([once(child, 'message'), child.send({ clockOffset })]);
  }

  /** Calls /api/v1 with the admin token, unless `headers` has another authorization. */
  async call(method: string, path: string, body?: unknown, headers: Record<string, string> = {}) {
    const response = await fetch(`${this.url}/api/v1${path}`, {
      method,
      headers: { authorization: `Bearer ${ADMIN_TOKEN}`, 'content-type': 'application/json', ...headers },
      body: body === undefined ? undefined : JSON.stringify(body),
    });
    const text = await response.text();
    const isJson = response.headers.get('content-type')?.includes('json');
    return { status: response.status, headers: response.headers, body: (isJson ? JSON.parse(text) : text) as Json };
  }

  /** The same, for calls that must succeed. Resolves to the body. */
  async ok(method: string, path: string, body?: unknown, headers?: Record<string, string>): Promise<Json> {
    const answer = await this.call(method, path, body, headers);
    if (answer.status >= 300) throw new Error(`${method} ${path}: ${answer.status} ${JSON.stringify(answer.body)}`);
    return answer.body;
  }

  /** Every run that matches, newest first. */
  async runs(filter: Record<string, string> = {}): Promise<Json[]> {
    const runs = [];
    for (let cursor = {}; ; ) {
      const page = await this.ok('GET', `/runs?${new URLSearchParams({ ...filter, limit: '200', ...cursor })}`);
      runs.push(...page.items);
      if (!page.next) return runs;
      cursor = { cursor: page.next };
    }
  }

  /** Waits until the run looks so, and resolves to it. */
  async runLike(id: number, expected: object): Promise<Json> {
    await expect.poll(() => this.ok('GET', `/runs/${id}`)).toMatchObject(expected);
    return this.ok('GET', `/runs/${id}`);
  }

  /** Starts a stand-in for an XXL-JOB executor, and waits until this server has reached it. */
  async executor(options: StandInOptions & { app: string }) {
    const executor = await StandIn.start({ admins: [this.url], token: EXECUTOR_TOKEN, ...options });
    this.#executors.push(executor);
    if (options.register === false) return executor;
    await expect
      .poll(async () => (await this.call('GET', `/apps/${options.app}/executors`)).body.items)
      .toContainEqual(expect.objectContaining({ address: executor.address, health: 'reachable' }));
    return executor;
  }
}

/** A server that goes, with its stand-in executors, when the test ends. */
export async function startBelfry(options: BelfryOptions = {}) {
  const belfry = await Belfry.start(options);
  onTestFinished(() => belfry.dispose());
  return belfry;
}
