import { appendFileSync, mkdirSync } from 'node:fs';
import { readdir, readFile, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { type Logger, messageOf } from '../handler.ts';

const DAY_MS = 86_400_000;

export interface LogName {
  readonly logId: number;
  readonly logDateTime: number;
}

/** One file per run, at `<folder>/<yyyy-MM-dd>/<logId>.log`, where XXL-JOB's users expect it. */
export class LogFiles {
  readonly #folder: string;
  readonly #logger: Logger;
  #failing = false;

  constructor(folder: string, logger: Logger) {
    this.#folder = folder;
    this.#logger = logger;
    mkdirSync(folder, { recursive: true });
  }

  /** Synchronous, because a server takes a missing file as a sign that the run never began. */
  append(name: LogName, text: string): void {
    if (text === '') return;
    const path = this.#pathOf(name);
    try {
      mkdirSync(dirname(path), { recursive: true });
      appendFileSync(path, text);
      this.#failing = false;
    } catch (error) {
      if (!this.#failing) this.#logger.error(`Cannot write run logs: ${messageOf(error)}`);
      this.#failing = true;
    }
  }

  /** Lines count from 1. Null if there is no such log. */
  async read(name: LogName, fromLine: number): Promise<{ text: string; lastLine: number } | null> {
    try {
      const lines = (await readFile(this.#pathOf(name), 'utf8')).split('\n').slice(0, -1);
      const wanted = lines.slice(Math.max(fromLine, 1) - 1);
      return { text: wanted.map((line) => `${line}\n`).join(''), lastLine: lines.length };
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'ENOENT') return null;
      throw error;
    }
  }

  async removeOlderThan(days: number): Promise<void> {
    const oldest = dayOf(Date.now() - days * DAY_MS);
    try {
      for (const name of await readdir(this.#folder)) {
        if (/^\d{4}-\d\d-\d\d$/.test(name) && name < oldest) await rm(join(this.#folder, name), { recursive: true });
      }
    } catch (error) {
      this.#logger.error(`Cannot remove old run logs: ${messageOf(error)}`);
    }
  }

  #pathOf({ logId, logDateTime }: LogName): string {
    return join(this.#folder, dayOf(logDateTime), `${logId}.log`);
  }
}

/** In the host's zone. */
function dayOf(time: number): string {
  return new Date(time - new Date(time).getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}
