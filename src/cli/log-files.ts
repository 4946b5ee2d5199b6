import { createWriteStream, mkdirSync, type WriteStream } from 'node:fs';
import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { UNIT_MS } from '../schedule/duration.ts';

const DAYS_KEPT = 14;
const MAX_WAITING_BYTES = 16 * 1024 * 1024;

const fileOfDay = (time: number): string => `belfry.${new Date(time).toISOString().slice(0, 10)}.log`;

/** A copy of the log, in a file for each UTC day. A full or stalled disk costs only the copy. */
export class LogFiles {
  readonly #folder: string;
  #name = '';
  #stream: WriteStream | undefined;

  constructor(folder: string) {
    this.#folder = folder;
  }

  write(line: string): void {
    const name = fileOfDay(Date.now());
    if (name !== this.#name) this.#open(name);
    if (this.#stream?.writable && this.#stream.writableLength < MAX_WAITING_BYTES) this.#stream.write(line);
  }

  close(): Promise<unknown> {
    return new Promise((done) => (this.#stream ? this.#stream.end(done) : done(null)));
  }

  #open(name: string): void {
    const complain = (error: unknown): unknown => process.stderr.write(`belfry: cannot keep log files: ${error}\n`);
    this.#name = name;
    this.#stream?.end();
    try {
      mkdirSync(this.#folder, { recursive: true });
      this.#stream = createWriteStream(join(this.#folder, name), { flags: 'a' }).on('error', complain);
      this.#removeOld().catch(complain);
    } catch (error) {
      complain(error);
    }
  }

  async #removeOld(): Promise<void> {
    const oldest = fileOfDay(Date.now() - DAYS_KEPT * UNIT_MS.d);
    for (const name of await readdir(this.#folder)) {
      if (/^belfry\.[\d-]{10}\.log$/.test(name) && name < oldest) await rm(join(this.#folder, name), { force: true });
    }
  }
}
