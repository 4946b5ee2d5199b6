import { MysqlAdapter, MysqlIntrospector, MysqlQueryCompiler, sql } from 'kysely';
import type { Dialect } from '../drivers/backend.ts';
import { mysqlBulk } from './bulk-sql.ts';

/** By code point, with trailing spaces counted. MariaDB obeys the first comment and MySQL the second. */
export const UTF8 = 'utf8mb4 /*M! collate utf8mb4_nopad_bin */ /*!80000 collate utf8mb4_0900_bin */';

export const mysqlDialect: Dialect = {
  kind: 'mysql',
  createAdapter: () => new MysqlAdapter(),
  createQueryCompiler: () => new MysqlQueryCompiler(),
  createIntrospector: (db) => new MysqlIntrospector(db),

  begin: 'start transaction',
  beginSnapshot: 'start transaction with consistent snapshot',
  commitsInOneTrip: false,
  bulk: mysqlBulk,
  clock: sql<number>`cast(unix_timestamp(now(3)) * 1000 as signed)`,

  listTables: 'select table_name as name from information_schema.tables where table_schema = database()',
  lockSchema: `select get_lock(left(concat('belfry:', database()), 64), 86400)`,
  columnType({ type, length }) {
    if (type === 'text') return length ? `varchar(${length})` : 'longtext';
    return type === 'integer' ? 'bigint' : 'bigint auto_increment primary key';
  },
  tableOptions: () => `engine = InnoDB row_format = dynamic character set ${UTF8}`,
  partialIndexes: false,
};
