import { setTimeout as sleep } from 'node:timers/promises';
import { DEFAULT_LOG_CAP, type LogCap } from './capped-log.ts';
import type { Handler, HandlerDefinition, Logger } from './handler.ts';
import { Registry } from './registry.ts';
import { wholeNumber } from './settings.ts';
import { stopOnSignals } from './signals.ts';

export interface CommonOptions {
  /** How long a shutdown lets runs finish before it aborts them. Default: 30,000. */
  graceMs?: number;
  /** How long it then waits for them to end and for the server to take their results. Default: 5,000. */
  abortWaitMs?: number;
  /** Whether SIGTERM and SIGINT stop the executor. Default: true. */
  signals?: boolean;
  /** How many characters to keep from the start and from the end of each run's log. Default: 1 Mi and 256 Ki. */
  logCap?: Partial<LogCap>;
  /** For the executor's own messages. Default: the console. */
  logger?: Logger;
}

/** A link to a server, as a shutdown drives it. */
export interface OpenLink {
  /** Leaves routing and takes no more work. */
  drain(): void;
  /** Whether nothing is running and the server has every result. */
  isSettled(): boolean;
  stopAll(reason: string): void;
  close(): Promise<void>;
}

const SETTLE_POLL_MS = 20;
const MAX_LOG_CAP = 1024 * 1024;

/** What both links share: the handlers, and the order of starting and stopping. */
export abstract class BaseExecutor {
  protected readonly registry = new Registry();
  protected readonly logger: Logger;
  protected readonly logCap: LogCap;
  readonly #graceMs: number;
  readonly #abortWaitMs: number;
  readonly #signals: boolean;
  #opening: Promise<OpenLink> | null = null;
  #stopping: Promise<void> | null = null;
  #graceEndsAt = Number.POSITIVE_INFINITY;
  #ignoreSignals = (): void => {};

  constructor(options: CommonOptions) {
    this.logger = options.logger ?? console;
    this.logCap = {
      start: wholeNumber('logCap.start', options.logCap?.start ?? DEFAULT_LOG_CAP.start, 1, MAX_LOG_CAP),
      end: wholeNumber('logCap.end', options.logCap?.end ?? DEFAULT_LOG_CAP.end, 1, MAX_LOG_CAP),
    };
    this.#graceMs = wholeNumber('graceMs', options.graceMs ?? 30_000, 0);
    this.#abortWaitMs = wholeNumber('abortWaitMs', options.abortWaitMs ?? 5000, 0);
    this.#signals = options.signals ?? true;
  }

  protected abstract open(): Promise<OpenLink>;

  /** Adds a handler. An empty or repeated name is an error. */
  handle<Param = string>(name: string, handler: Handler<NoInfer<Param>> | HandlerDefinition<Param>): this {
    this.registry.add(name, handler);
    return this;
  }

  /** Adds an object's `@job` methods, or all its methods if none is marked. Its `init` and `destroy` are called too. */
  register(handlers: object): this {
    this.registry.addAll(handlers);
    return this;
  }

  /** Rejects if an `init` throws or the server refuses the executor. A server that is merely down is tried until it is up. */
  async start(): Promise<void> {
    if (this.#opening || this.#stopping) throw new Error('An executor can be started only once.');
    this.#opening = this.registry.init().then(() => {
      // Not before, or a process whose `init` hangs could not be ended.
      if (this.#signals) this.#ignoreSignals = stopOnSignals((hurry) => this.stop(hurry ? { graceMs: 0 } : {}));
      return this.open();
    });
    try {
      await this.#opening;
    } catch (error) {
      await this.stop();
      throw error;
    }
  }

  /** Leaves routing at once, and resolves when the runs under way have ended. A later call can shorten the grace. */
  stop({ graceMs = this.#graceMs }: { graceMs?: number } = {}): Promise<void> {
    this.#graceEndsAt = Math.min(this.#graceEndsAt, performance.now() + graceMs);
    this.#stopping ??= this.#shutDown();
    return this.#stopping;
  }

  async #shutDown(): Promise<void> {
    const link = await this.#opening?.catch(() => null);
    if (link) {
      link.drain();
      await settle(link, () => this.#graceEndsAt);
      link.stopAll('The executor is shutting down.');
      const givesUpAt = performance.now() + this.#abortWaitMs;
      await settle(link, () => givesUpAt);
      if (!link.isSettled())
        this.logger.warn('Stopping with runs that have not ended, or whose results the server lacks.');
      await link.close();
    }
    await this.registry.destroy(this.logger);
    this.#ignoreSignals();
  }
}

async function settle(link: OpenLink, deadline: () => number): Promise<void> {
  while (!link.isSettled() && performance.now() < deadline()) await sleep(SETTLE_POLL_MS);
}
