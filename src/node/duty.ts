import type { Logger } from 'pino';

export const RETRY_MS = 250;

/**
 * Work that runs in the background, one pass at a time. A pass returns how long to wait before the next,
 * or Infinity to wait for `wake`. One that fails is tried again, and only the first failure of a series is logged.
 */
export class Duty {
  readonly #name: string;
  readonly #log: Logger;
  readonly #pass: () => Promise<number>;
  #timer: NodeJS.Timeout | undefined;
  #running: Promise<void> | null = null;
  #again = false;
  #stopped = false;
  #failing = false;

  constructor(name: string, log: Logger, pass: () => Promise<number>) {
    this.#name = name;
    this.#log = log;
    this.#pass = pass;
  }

  get isFailing(): boolean {
    return this.#failing;
  }

  /** Starts a pass now, or as soon as the one under way ends. It does not shorten the wait after a failure. */
  wake(): void {
    if (this.#running) this.#again = true;
    else if (!this.#failing) this.#start();
  }

  #start(): void {
    if (this.#stopped) return;
    clearTimeout(this.#timer);
    this.#running = this.#run();
  }

  async #run(): Promise<void> {
    // Lets all that arrives on this tick join the pass.
    await null;
    this.#again = false;
    let wait = RETRY_MS;
    try {
      wait = await this.#pass();
      if (this.#failing) this.#log.info(`able to ${this.#name} again`);
      this.#failing = false;
    } catch (error) {
      if (!this.#failing && !this.#stopped)
        this.#log.warn({ cause: String(error) }, `cannot ${this.#name}; trying again`);
      this.#failing = true;
    }
    this.#running = null;
    if (!this.#failing && (this.#again || wait === 0)) this.#start();
    else if (wait !== Infinity && !this.#stopped) this.#timer = setTimeout(() => this.#start(), wait);
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    clearTimeout(this.#timer);
    await this.#running;
  }
}
