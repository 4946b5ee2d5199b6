import type { Execution } from '../execution.ts';
import type { Standing } from './protocol.ts';

/**
 * Which attempts this process has had. Its word is what allows the server to send an attempt elsewhere,
 * so it says `absent` only when it can prove it, and then makes it stay true.
 */
export class Ledger {
  /** From acceptance until the server acknowledges the result. */
  readonly held = new Map<number, Execution>();
  readonly #generationSize: number;
  #recent = new Generation();
  #older = new Generation();
  /** No attempt that has been forgotten was sent later than this. */
  #forgottenThrough = Number.NEGATIVE_INFINITY;
  /** Deliveries that were called absent, and may still be on their way through another node. */
  readonly #barred = new Set<string>();

  constructor(generationSize = 100_000) {
    this.#generationSize = generationSize;
  }

  has(id: number): boolean {
    return this.held.has(id) || this.#recent.ids.has(id) || this.#older.ids.has(id);
  }

  isBarred(id: number, sentAt: number): boolean {
    return this.#barred.size > 0 && this.#barred.has(`${id}@${sentAt}`);
  }

  /** The server has its result. */
  release({ task }: Execution): void {
    this.held.delete(task.id);
    this.#recent.ids.add(task.id);
    this.#recent.latestSentAt = Math.max(this.#recent.latestSentAt, task.sentAt);
    if (this.#recent.ids.size < this.#generationSize) return;
    this.#forgottenThrough = Math.max(this.#forgottenThrough, this.#older.latestSentAt);
    this.#older = this.#recent;
    this.#recent = new Generation();
  }

  /** Says where a delivery stands. One that has not arrived is barred from starting later. */
  settle(id: number, sentAt: number): Standing {
    const execution = this.held.get(id);
    if (execution) return execution.ending ? 'reporting' : 'running';
    if (this.has(id)) return 'ended';
    this.#barred.add(`${id}@${sentAt}`);
    if (this.#barred.size > this.#generationSize) this.#barred.delete(this.#barred.values().next().value as string);
    return sentAt > this.#forgottenThrough ? 'absent' : 'unknown';
  }
}

class Generation {
  readonly ids = new Set<number>();
  latestSentAt = Number.NEGATIVE_INFINITY;
}
