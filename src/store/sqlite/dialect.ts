import { SqliteAdapter, SqliteIntrospector, SqliteQueryCompiler, sql } from 'kysely';
import type { Dialect } from '../drivers/backend.ts';
import { sqliteBulk } from './bulk-sql.ts';

export const sqliteDialect: Dialect = {
  kind: 'sqlite',
  createAdapter: () => new SqliteAdapter(),
  createQueryCompiler: () => new SqliteQueryCompiler(),
  createIntrospector: (db) => new SqliteIntrospector(db),

  begin: 'begin immediate',
  beginSnapshot: 'begin',
  commitsInOneTrip: true,
  bulk: sqliteBulk,
  clock: sql<number>`cast(round(unixepoch('subsec') * 1000) as integer)`,

  listTables: `select name from sqlite_schema where type = 'table'`,
  // An `integer` that is the whole primary key is the rowid.
  columnType: ({ type }) =>
    ({ integer: 'integer', generated: 'integer primary key autoincrement', text: 'text' })[type],
  tableOptions: () => 'strict',
  partialIndexes: true,
};
