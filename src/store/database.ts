import type { Compilable, Insertable, Kysely, RawBuilder } from 'kysely';
import type { Tables } from './tables.ts';

export type Value = string | number | null;

/** One step of a bulk write. Each row has one value per column, in order. */
export type Write =
  | { kind: 'insert'; table: keyof Tables; columns: readonly string[]; rows: Value[][] }
  /** Inserts, or overwrites the row with the same key. The first `keys` columns are the primary key. */
  | { kind: 'upsert'; table: keyof Tables; keys: number; columns: readonly string[]; rows: Value[][] }
  /** The first column is the table's whole primary key, a number. Rows that do not exist are passed over. */
  | { kind: 'update'; table: keyof Tables; columns: readonly string[]; rows: Value[][] }
  /** Any other statement. With `expect`, the whole write fails unless it matches exactly that many rows. */
  | { kind: 'statement'; query: { sql: string; parameters: readonly unknown[] }; expect?: number };

export function statement(query: Compilable, expect?: number): Write {
  const { sql, parameters } = query.compile();
  return { kind: 'statement', query: { sql, parameters }, expect };
}

/**
 * A connection to SQLite, MySQL or PostgreSQL on which all three behave alike: 64-bit integers, counts and sums
 * come back as numbers, any string (NUL and emoji included) comes back as it was stored, names compare by code
 * point, an update counts the rows that it matched, and every call has a deadline. Failures are `StoreError`s.
 * A statement that fails inside a transaction fails the whole transaction, even if its error is caught.
 * Numbers stored must be whole. A lone surrogate, which UTF-8 cannot hold, comes back as U+FFFD.
 */
export interface Database {
  readonly kind: 'sqlite' | 'mysql' | 'postgres';
  /** For people's queries, which may be slow. Read only. */
  readonly read: Kysely<Tables>;
  /** For the scheduler's own short reads, which people's queries cannot crowd out. Read only. */
  readonly lookup: Kysely<Tables>;
  /** For small writes and transactions outside the group commit. On SQLite these take turns with it: be brief. */
  readonly write: Kysely<Tables>;
  /** For renewing leases: one connection that nothing else uses. */
  readonly lease: Kysely<Tables>;
  /** SQL for the database's own time in epoch milliseconds, which moves on during a transaction. */
  readonly clock: RawBuilder<number>;
  /** Inserts a row whose `id` is generated. `db` is `write` or one of its transactions. */
  insertReturningId<T extends keyof Tables>(
    db: Kysely<Tables>,
    table: T,
    values: Insertable<Tables[T]>,
  ): Promise<number>;
  /** Performs the writes in order, in one transaction that is on disk when this resolves. */
  commit(writes: readonly Write[]): Promise<void>;
  close(): Promise<void>;
}

export type StoreFailure =
  /** The database could not be reached or would not write: down, read-only, deadlocked, timed out or full. */
  | 'unavailable'
  /** A unique key refused a row. */
  | 'duplicate'
  /** A statement with `expect` matched another number of rows. */
  | 'unexpected'
  /** The database refused the statement or its data. The same again would fail again. */
  | 'rejected';

export class StoreError extends Error {
  readonly failure: StoreFailure;
  /** A commit was sent and never answered, so it may have taken effect. */
  readonly inDoubt: boolean;

  constructor(failure: StoreFailure, message: string, options: { inDoubt?: boolean; cause?: unknown } = {}) {
    super(message, { cause: options.cause });
    this.failure = failure;
    this.inDoubt = options.inDoubt ?? false;
  }
}
