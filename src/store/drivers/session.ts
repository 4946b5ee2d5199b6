import { StoreError } from '../database.ts';

export interface Statement {
  readonly sql: string;
  readonly parameters?: readonly unknown[];
  /** How many rows it must match. */
  readonly expect?: number;
}

export interface Result {
  rows: unknown[];
  /** The rows that it matched: those returned, or those written. */
  count: number;
  insertId?: number;
}

/** One connection, used by one caller at a time. */
export interface Session {
  /** False once it is broken or closed, or leads to a server that is no longer the writable one. */
  readonly usable: boolean;
  /** Runs statements in order, in as few round trips as it can. Gives the last result or the first failure. */
  run(statements: readonly Statement[]): Promise<Result>;
  /** Rolls back whatever is open. Never rejects, and never waits for a server. */
  close(): Promise<void>;
}

/** Statements were sent, and nothing is known of what became of them. */
export class Unanswered extends StoreError {
  constructor(message: string, cause?: unknown) {
    super('unavailable', message, { cause });
  }
}

/** What is wrong if a statement matched `count` rows, if anything. */
export function mismatch({ sql, expect }: Statement, count: number): StoreError | undefined {
  if (expect === undefined || expect === count) return undefined;
  return new StoreError('unexpected', `Expected to match ${expect} rows, but matched ${count}: ${sql.slice(0, 200)}`);
}

/** Settles as `work` does, or rejects with what `expire` returns once `ms` have passed. */
export function withDeadline<T>(work: Promise<T>, ms: number, expire: () => Error): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(expire()), ms);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
