/** The words in which a migration describes tables, for all three databases. */
import type { Selectable } from 'kysely';
import type { Write } from '../database.ts';
import type { Tables } from '../tables.ts';

export interface Column {
  type: 'integer' | 'generated' | 'text';
  /** The most characters that it must hold. */
  length?: number;
  nullable?: boolean;
}

/** 64 bits: ids, times, counts and flags. */
export const integer: Column = { type: 'integer' };
/** A primary key that the database counts up, and never gives out twice. */
export const generatedId: Column = { type: 'generated' };
/** Text of any size. It cannot be part of a key or index. */
export const text: Column = { type: 'text' };
/** Short text. Only MySQL refuses what is longer, so check the length before storing. */
export const varchar = (length: number): Column => ({ type: 'text', length });
/** A state, reason or other word of Belfry's own. */
export const word = varchar(64);
export const name = varchar(128);
export const nullable = (column: Column): Column => ({ ...column, nullable: true });

export interface Index<Name extends string = string> {
  columns: readonly Name[];
  unique?: boolean;
  /** Leaves out the other rows, where the database can. A query must repeat this condition, with literal values. */
  where?: string;
}

export interface Table<Name extends string = string> {
  columns: Record<Name, Column>;
  key: readonly Name[];
  /** By name, which is put after the table's. */
  indexes?: Record<string, Index<Name>>;
  /** Most of its rows are updated again and again, in columns that no index has. */
  rewrittenOften?: boolean;
}

/** MySQL cannot roll back a change of schema, so all that a migration does must be safe to do again. */
export interface Migration {
  tables: { [T in keyof Tables]?: Table<keyof Selectable<Tables[T]> & string> };
  seeds?: Extract<Write, { kind: 'upsert' }>[];
}
