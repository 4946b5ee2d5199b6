import type { Dialect as KyselyDialect, RawBuilder } from 'kysely';
import type { Column, Table } from '../migrations/schema.ts';
import type { BulkSql } from './bulk.ts';
import type { Pool } from './pool.ts';

/** How one database's SQL differs from the others'. */
export interface Dialect extends Omit<KyselyDialect, 'createDriver'> {
  readonly kind: 'sqlite' | 'mysql' | 'postgres';
  /** Begins a transaction that writes. */
  readonly begin: string;
  /** Begins a transaction that reads the database as of one moment. */
  readonly beginSnapshot: string;
  /** Whether a session can be sent COMMIT with the statements before it, and withhold it if one of those fails. */
  readonly commitsInOneTrip: boolean;
  readonly bulk: BulkSql;
  readonly clock: RawBuilder<number>;

  /** Selects the `name` of every table. */
  readonly listTables: string;
  /** Waits until no other process is migrating, and keeps them out at least until the transaction ends. */
  readonly lockSchema?: string;
  columnType(column: Column): string;
  tableOptions(table: Table): string;
  /** Otherwise indexes are whole, and are made with their table, since schema changes cannot be rolled back. */
  readonly partialIndexes: boolean;
  /** Moves a generated id past the rows that were inserted with their own, where that does not happen by itself. */
  resetSequence?(table: string, column: string): string;
}

/** The members of `Database` of the same names, and one for changing the schema. */
export type Role = 'read' | 'lookup' | 'write' | 'lease' | 'commit' | 'migrate';

export const DEADLINE_MS: Readonly<Record<Role, number>> = {
  read: 30_000,
  lookup: 10_000,
  write: 10_000,
  lease: 2_000,
  commit: 10_000,
  migrate: 600_000,
};

export const isReadOnly = (role: Role): boolean => role === 'read' || role === 'lookup';

/** The way to the database for one role. */
export interface Lane {
  readonly dialect: Dialect;
  readonly pool: Pool;
  readonly deadlineMs: number;
  readonly readOnly: boolean;
}

export interface Backend {
  readonly lanes: Readonly<Record<Role, Lane>>;
  close(): Promise<void>;
}
