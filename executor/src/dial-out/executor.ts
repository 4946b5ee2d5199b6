import { randomBytes } from 'node:crypto';
import { type Agent, validateHeaderValue } from 'node:http';
import { hostname } from 'node:os';
import { BaseExecutor, type CommonOptions, type OpenLink } from '../base-executor.ts';
import type { Perform } from '../execution.ts';
import { required, serverUrls, wholeNumber } from '../settings.ts';
import { type Action, ADDRESS_PREFIX, type DeclaredJob, type Offers } from './protocol.ts';
import { Session } from './session.ts';

export interface ExecutorOptions extends CommonOptions {
  /** The server, or several nodes of a cluster. Default: `BELFRY_URL`, in which commas separate them. */
  url?: string | readonly string[];
  /** The app that it belongs to. Default: `BELFRY_APP`. */
  app?: string;
  /** The shared executor token, or the app's own. Default: `BELFRY_EXECUTOR_TOKEN`. */
  token?: string;
  /** Begins its address, in place of the host's name. */
  name?: string;
  /** A job that names labels runs only on executors that have them all. */
  labels?: Record<string, string>;
  /** The most attempts that it runs at once. Default: no limit. */
  capacity?: number;
  /** For a forward proxy, a private certificate authority or a client certificate. */
  agent?: Agent;
}

/**
 * Runs handlers for a Belfry server, over one WebSocket that it opens itself.
 *
 * @example
 * const executor = new Executor({ url: 'http://127.0.0.1:8080', app: 'shop', token });
 * executor.handle('greet', ({ param, log }) => log.info(`Hello, ${param}`));
 * await executor.start();
 */
export class Executor extends BaseExecutor {
  /** How the server lists it. No other process, before or after, has the same. */
  readonly address: string;
  readonly #options: ExecutorOptions;
  readonly #urls: string[];
  readonly #app: string;
  readonly #token: string;

  constructor(options: ExecutorOptions = {}) {
    super(options);
    const { env } = process;
    this.#options = options;
    this.#urls = serverUrls('url', options.url ?? env.BELFRY_URL, ', or BELFRY_URL in the environment');
    this.#app = required('app', options.app ?? env.BELFRY_APP, ', or BELFRY_APP in the environment');
    const token = options.token ?? env.BELFRY_EXECUTOR_TOKEN;
    this.#token = required('token', token, ', or BELFRY_EXECUTOR_TOKEN in the environment');
    validateHeaderValue('token', this.#token);
    if (options.capacity !== undefined) wholeNumber('capacity', options.capacity, 1);
    this.address = `${ADDRESS_PREFIX}${options.name ?? hostname()}:${process.pid}:${randomBytes(5).toString('hex')}`;
  }

  protected offers(): Offers {
    return { handlers: [...this.registry.definitions.keys()], scripts: [], http: false };
  }

  protected performerFor(action: Action): Perform | undefined {
    return action.kind === 'handler' ? this.registry.find(action.handler) : undefined;
  }

  protected async open(): Promise<OpenLink> {
    const { labels, capacity, agent } = this.#options;
    const session = new Session({
      urls: this.#urls,
      token: this.#token,
      agent,
      logger: this.logger,
      logCap: this.logCap,
      identity: { app: this.#app, address: this.address, offers: this.offers(), labels, capacity },
      jobs: this.#declaredJobs(),
      performerFor: (action) => this.performerFor(action),
    });
    await session.open();
    return session;
  }

  #declaredJobs(): DeclaredJob[] {
    return [...this.registry.definitions]
      .filter(([, { schedule, job }]) => schedule || job)
      .map(([handler, { schedule, job }]) => ({ handler, settings: { ...job, schedule } }));
  }
}
