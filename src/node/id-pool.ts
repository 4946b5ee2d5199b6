import type { IdSource } from '../engine/state/app.ts';
import type { Database } from '../store/database.ts';
import { takeNumbers } from '../store/installation.ts';

/** More than any one step of the engine uses. */
const RESERVE = 4096;
const SMALLEST_BLOCK = 16_384;
const LARGEST_BLOCK = 1 << 20;

/**
 * Ids for runs and attempts, taken from the database in blocks. Those left when the node stops are never used,
 * and some executors take only 31 bits, so a block grows only when the last was used up quickly.
 */
export class IdPool implements IdSource {
  readonly #database: Database;
  readonly #blocks: { next: number; end: number }[] = [];
  #left = 0;
  #blockSize = SMALLEST_BLOCK;
  #filledAt = -Infinity;
  #filling: Promise<void> | null = null;

  constructor(database: Database) {
    this.#database = database;
  }

  get plentiful(): boolean {
    return this.#left > RESERVE;
  }

  get isLow(): boolean {
    return this.#left < RESERVE + this.#blockSize / 4;
  }

  next(): number {
    const [block] = this.#blocks;
    if (!block) throw new Error('No run ids are left.');
    this.#left--;
    if (block.next + 1 === block.end) this.#blocks.shift();
    return block.next++;
  }

  fill(): Promise<void> {
    this.#filling ??= this.#takeBlock().finally(() => {
      this.#filling = null;
    });
    return this.#filling;
  }

  async #takeBlock(): Promise<void> {
    const usedQuickly = this.#blocks.length > 0 && performance.now() - this.#filledAt < 5000;
    const size = usedQuickly ? Math.min(2 * this.#blockSize, LARGEST_BLOCK) : SMALLEST_BLOCK;
    const next = await takeNumbers(this.#database, 'run', size);
    this.#blocks.push({ next, end: next + size });
    this.#left += size;
    this.#blockSize = size;
    this.#filledAt = performance.now();
  }

  /** Makes every later id higher than any used so far, on any node, so that an app's ids keep growing when it moves. */
  async skipPast(id: number): Promise<void> {
    for (;;) {
      for (let [block] = this.#blocks; block && block.next <= id; [block] = this.#blocks) {
        this.#left -= block.end - block.next;
        this.#blocks.shift();
      }
      if (this.plentiful) return;
      await this.fill();
    }
  }
}
