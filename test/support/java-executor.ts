// A real executor from xxl-job-core, in a JVM of its own. Its handlers are in test/java/TestExecutor.java.

import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { freePort } from './free-port.ts';
import { type JavaVersion, javaClassPath, speaksHessian } from './java-build.ts';

export { ensureJava, JAVA_VERSIONS, type JavaVersion } from './java-build.ts';

export interface JavaExecutorOptions {
  version: JavaVersion;
  /** Servers' base URLs. */
  admins: string[];
  app: string;
  token: string;
  port?: number;
  /** What it registers, when that is not its own address: a proxy's, say. */
  registeredAddress?: string;
  /** By default a temporary one, removed by `dispose`. */
  logFolder?: string;
  /** False makes every run log fail to be written, even for root. */
  logsWritable?: boolean;
}

const DAY_MS = 86_400_000;
const START_WITHIN_MS = 90_000;
const JVM_FLAGS = [
  '-Xmx256m',
  '-XX:TieredStopAtLevel=1',
  '-XX:+UseSerialGC',
  '-Duser.timezone=UTC',
  '-Dfile.encoding=UTF-8',
];

export class JavaExecutor {
  /** Every start of a handler, as the JVM printed it. Scripts are not among them. */
  readonly calls: { handler: string; attemptId: number; shard: number; shards: number }[] = [];
  readonly port: number;
  readonly logFolder: string;
  readonly #options: JavaExecutorOptions;
  #process: ChildProcess | undefined;

  /** Resolves once it answers calls. It registers at about the same time. */
  static async start(options: JavaExecutorOptions) {
    const logFolder = options.logFolder ?? (await mkdtemp(join(tmpdir(), 'belfry-java-')));
    if (options.logsWritable === false) await blockLogs(logFolder);
    const executor = new JavaExecutor(options, options.port ?? (await freePort()), logFolder);
    await executor.restart();
    return executor;
  }

  private constructor(options: JavaExecutorOptions, port: number, logFolder: string) {
    this.#options = options;
    this.port = port;
    this.logFolder = logFolder;
  }

  get address() {
    return speaksHessian(this.#options.version) ? `127.0.0.1:${this.port}` : `http://127.0.0.1:${this.port}/`;
  }

  /** Kills it if it is up, and starts it on the same port and log folder. */
  async restart() {
    await this.kill();
    const { version, admins, app, token, registeredAddress = this.address } = this.#options;
    const settings = { ADMINS: admins.join(','), APP: app, TOKEN: token, ADDRESS: registeredAddress };
    const child = spawn('java', [...JVM_FLAGS, '-cp', await javaClassPath(version), 'TestExecutor'], {
      env: { ...process.env, ...settings, PORT: `${this.port}`, LOG_FOLDER: this.logFolder, LC_ALL: 'C.UTF-8' },
    });
    this.#process = child;
    let errors = '';
    child.stderr.on('data', (chunk) => {
      errors = `${errors}${chunk}`.slice(-4000);
    });
    createInterface({ input: child.stdout }).on('line', (line) => {
      const [word, handler = '', ...numbers] = line.split(' ');
      const [attemptId = 0, shard = 0, shards = 0] = numbers.map(Number);
      if (word === 'call') this.calls.push({ handler, attemptId, shard, shards });
    });
    for (const deadline = Date.now() + START_WITHIN_MS; !(await this.#answers()); await sleep(50)) {
      if (child.exitCode === null && Date.now() < deadline) continue;
      await this.kill();
      throw new Error(`The Java executor ${version} did not start:\n${errors}`);
    }
  }

  /** A clean stop: it deregisters, kills its runs and reports them. 3.3 takes over 5 s. */
  stop() {
    return this.#end('SIGTERM');
  }

  kill() {
    return this.#end('SIGKILL');
  }

  async dispose() {
    await this.kill();
    if (this.#options.logFolder === undefined) await rm(this.logFolder, { recursive: true, force: true });
  }

  async #end(signal: NodeJS.Signals) {
    const child = this.#process;
    if (!child || child.exitCode !== null || child.signalCode !== null) return;
    const exited = once(child, 'exit');
    child.kill(signal);
    await exited;
  }

  async #answers() {
    if (speaksHessian(this.#options.version)) {
      const socket = connect(this.port, '127.0.0.1');
      return once(socket, 'connect').then(
        () => Boolean(socket.destroy()),
        () => false,
      );
    }
    const request = { method: 'POST', body: '{}', signal: AbortSignal.timeout(5000) };
    return fetch(`${this.address}beat`, request)
      .then(async (response) => (await response.text()).includes('"code"'))
      .catch(() => false);
  }
}

/** Permissions do not stop root, so plain files take the names of the folders that logs would go in. */
async function blockLogs(logFolder: string) {
  for (const at of [Date.now(), Date.now() + DAY_MS]) {
    await writeFile(join(logFolder, new Date(at).toISOString().slice(0, 10)), '');
  }
}
