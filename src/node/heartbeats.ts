import { setTimeout as sleep } from 'node:timers/promises';
import type { Letter } from '../engine/events.ts';
import { RETRY_MS } from './duty.ts';

/** Node's executor exits if a registry call fails, so it is answered by then whatever has become of it. */
const ANSWER_WITHIN_MS = 1000;
const MAX_WAITING = 100_000;

/** Passes executors' registrations on to their apps, keeping only each executor's latest while they cannot be stored. */
export class Heartbeats {
  readonly #store: (app: string, letter: Letter) => Promise<void>;
  readonly #waiting = new Map<string, { letter: Letter; done: Promise<void> }>();
  #stopped = false;

  constructor(store: (app: string, letter: Letter) => Promise<void>) {
    this.#store = store;
  }

  async pass(app: string, address: string, letter: Letter): Promise<void> {
    const key = `${app}/${address}`;
    const waiting = this.#waiting.get(key) ?? { letter, done: Promise.resolve() };
    waiting.letter = letter;
    if (!this.#waiting.has(key) && this.#waiting.size < MAX_WAITING) {
      this.#waiting.set(key, waiting);
      waiting.done = this.#storeLatest(app, key, waiting);
    }
    await Promise.race([waiting.done, sleep(ANSWER_WITHIN_MS, null, { ref: false })]);
  }

  async #storeLatest(app: string, key: string, waiting: { letter: Letter }): Promise<void> {
    for (let stored: Letter | null = null; stored !== waiting.letter && !this.#stopped; ) {
      const { letter } = waiting;
      stored = await this.#store(app, letter).then(
        () => letter,
        () => sleep(4 * RETRY_MS, null),
      );
    }
    this.#waiting.delete(key);
  }

  stop(): void {
    this.#stopped = true;
  }
}
