/** The executors of a trial. */
import { setTimeout as sleep } from 'node:timers/promises';
import { Executor as DialOutExecutor, type Handler } from '../../executor/src/index.ts';
import type { Node } from '../../src/api/rest/schemas/server.ts';
import { javaClassPath } from '../../test/support/java-build.ts';
import { ensureJava, JavaExecutor } from '../../test/support/java-executor.ts';
import { type Arrivals, type Expected, placeOf } from '../load/arrivals.ts';
import { Executor, type RunRequest } from '../load/executor.ts';
import type { Installation } from './installation.ts';
import { EXECUTOR_TOKEN, type ServerProcess } from './server-process.ts';
import { appName, HUNG_APP, type Shape } from './shape.ts';

const JAVA_VERSION = '2.4.2';
const SETTLE_WITHIN_MS = 120_000;

/** Java's executors do not say which job they ran, so there all jobs count as one. */
export function expectedOf({ jobs, variants, executors, java }: Shape): Expected[] {
  if (java) return [{ phaseMs: 0, deliveries: jobs }];
  return Array.from({ length: jobs }, (_, place) => {
    const { route, retry } = variants[place % variants.length] ?? {};
    return { phaseMs: 0, deliveries: (route === 'broadcast' ? executors : 1) * (1 + (retry?.times ?? 0)) };
  });
}

async function settled<Value>(
  what: string,
  read: () => Promise<Value>,
  isDone: (value: Value) => boolean,
): Promise<Value> {
  for (const deadline = Date.now() + SETTLE_WITHIN_MS; Date.now() < deadline; await sleep(50)) {
    const value = await read();
    if (isDone(value)) return value;
  }
  throw new Error(`Gave up waiting for ${what}.`);
}

export class Fleet {
  readonly executors: Executor[] = [];
  readonly #shape: Shape;
  readonly #nodes: Installation['nodes'];
  readonly #arrivals: Arrivals;
  readonly #jvms: JavaExecutor[] = [];
  readonly #dialers: DialOutExecutor[] = [];
  #watch: NodeJS.Timeout | undefined;

  /** Installs and builds what the shape needs, which may take long. */
  static async prepare({ java }: Shape): Promise<void> {
    if (!java) return;
    if (!(await ensureJava())) throw new Error('Java and Maven could not be installed.');
    await javaClassPath(JAVA_VERSION);
  }

  constructor(shape: Shape, nodes: Installation['nodes'], arrivals: Arrivals) {
    this.#shape = shape;
    this.#nodes = nodes;
    this.#arrivals = arrivals;
  }

  async start(): Promise<void> {
    const shape = this.#shape;
    const apps = Array.from({ length: shape.apps }, (_, place) => appName(place));
    const seats = apps.flatMap((app) => Array.from({ length: shape.executors }, () => app));
    await Promise.all(seats.map((app) => this.#startOne(app)));
    if (shape.hungJobs > 0) await this.#startMock(HUNG_APP);
    await this.#awaitSpread();
    if (shape.jobs > 0 && !shape.overdue) await Promise.all(apps.map((app) => this.#prime(app)));
    if (shape.java) this.#watchJava();
  }

  async stop(): Promise<void> {
    clearInterval(this.#watch);
    await Promise.all([
      ...this.executors.map((executor) => executor.stop()),
      ...this.#dialers.map((executor) => executor.stop()),
      ...this.#jvms.map((jvm) => jvm.dispose()),
    ]);
  }

  #startOne(app: string): Promise<void> {
    if (this.#shape.java) return this.#startJava(app);
    return this.#shape.dialOut ? this.#startDialOut(app) : this.#startMock(app);
  }

  #startDialOut(app: string): Promise<void> {
    const logger = { info() {}, warn: console.error, error: console.error };
    const executor = new DialOutExecutor({ app, url: this.#nodes[0].url, token: EXECUTOR_TOKEN, logger });
    const ok: Handler = ({ job, attemptId }) => void this.#arrivals.note(placeOf(job), attemptId);
    executor.register({ shard() {}, ok });
    this.#dialers.push(executor);
    return executor.start();
  }

  #startMock(app: string): Promise<void> {
    const { variants, callbacks, latencyMs } = this.#shape;
    // A job with retries succeeds at its last attempt.
    const onRun = ({ executorHandler, logId }: RunRequest): boolean => {
      const place = placeOf(executorHandler);
      return this.#arrivals.note(place, logId) % (1 + (variants[place % variants.length]?.retry?.times ?? 0)) === 0;
    };
    const urls = this.#nodes.map(({ url }) => url);
    const executor = new Executor({
      urls,
      token: EXECUTOR_TOKEN,
      app,
      callbacks,
      latencyMs,
      hung: app === HUNG_APP,
      onRun,
    });
    this.executors.push(executor);
    return executor.start();
  }

  async #startJava(app: string): Promise<void> {
    const admins = this.#nodes.map(({ url }) => url);
    this.#jvms.push(await JavaExecutor.start({ version: JAVA_VERSION, admins, app, token: EXECUTOR_TOKEN }));
  }

  #watchJava(): void {
    this.#watch = setInterval(() => {
      for (const { handler, attemptId } of this.#jvms.flatMap(({ calls }) => calls.splice(0))) {
        if (handler === 'ok') this.#arrivals.note(0, attemptId);
      }
    }, 5);
  }

  async #awaitSpread(): Promise<void> {
    const { items } = await settled(
      'the apps to spread',
      () => this.#nodes[0].call<{ items: Node[] }>('GET', '/nodes'),
      ({ items }) => {
        const counts = items.map(({ apps }) => apps.length);
        return (
          Math.max(...counts) - Math.min(...counts) <= 1 &&
          counts.reduce((sum, count) => sum + count) >= this.#shape.apps
        );
      },
    );
    if (!this.#shape.throughMailbox) return;
    for (const { app, reporter } of this.executors) {
      const owner = items.find(({ apps }) => apps.includes(app));
      const next = (this.#nodes.findIndex(({ pid }) => pid === owner?.pid) + 1) % this.#nodes.length;
      reporter.urls = [(this.#nodes[next] as ServerProcess).url];
    }
  }

  /** Has every executor run something, as one in service has. Until then it is sent only a few runs at a time. */
  async #prime(app: string): Promise<void> {
    const [node] = this.#nodes;
    await settled(
      `the executors of ${app}`,
      () => node.call<{ items: { health: string }[] }>('GET', `/apps/${app}/executors?limit=1000`),
      ({ items }) => items.filter(({ health }) => health === 'reachable').length === this.#shape.executors,
    );
    await node.call('PUT', `/apps/${app}/jobs/primer`, { handler: 'shard', route: 'broadcast' });
    const { id } = await node.call<{ id: number }>('POST', `/apps/${app}/jobs/primer/runs`, {});
    await settled(
      `the first run of ${app}`,
      () => node.call<{ state: string }>('GET', `/runs/${id}`),
      ({ state }) => state === 'succeeded',
    );
  }
}
