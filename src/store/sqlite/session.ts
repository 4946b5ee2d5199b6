import { createRequire } from 'node:module';
import { Worker } from 'node:worker_threads';
import { StoreError } from '../database.ts';
import { type Result, type Session, type Statement, Unanswered } from '../drivers/session.ts';
import type { Reply, Request, WorkerOptions } from './worker.ts';

export class SqliteSession implements Session {
  usable = true;
  readonly #worker: Worker;
  readonly #exited: Promise<void>;
  #pending: { resolve(result: Result): void; reject(error: StoreError): void } | undefined;

  /** `onLogSize` hears the size of the write-ahead log after each answer. */
  constructor(options: WorkerOptions, onLogSize?: (bytes: number) => void) {
    this.#worker = new Worker(createRequire(import.meta.url).resolve('#sqlite-worker'), {
      workerData: options,
      execArgv: [],
      resourceLimits: { maxYoungGenerationSizeMb: 6 },
    });
    this.#worker.on('message', (reply: Reply) => {
      if ('failure' in reply) return this.#pending?.reject(new StoreError(reply.failure, reply.message));
      this.#pending?.resolve(reply.result);
      onLogSize?.(reply.logBytes);
    });
    this.#worker.on('error', (error) => this.#end(`The SQLite thread failed: ${error.message}`, error));
    this.#exited = new Promise((resolve) => {
      this.#worker.on('exit', () => resolve(this.#end('The SQLite thread ended')));
    });
  }

  run(statements: readonly Statement[]): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.#pending = { resolve, reject };
      try {
        this.#worker.postMessage(statements satisfies Request);
      } catch (error) {
        reject(new StoreError('rejected', (error as Error).message, { cause: error }));
      }
    });
  }

  /** A statement that is under way cannot be interrupted, so this waits for it. */
  close(): Promise<void> {
    this.usable = false;
    this.#worker.postMessage(null satisfies Request);
    return this.#exited;
  }

  #end(message: string, cause?: unknown): void {
    this.usable = false;
    this.#pending?.reject(new Unanswered(message, cause));
  }
}
