/**
 * `or fail` spares SQLite the copy of every page that it would keep to undo one statement: a failure rolls back
 * the whole transaction anyway.
 */
import { type Batch, type BulkSql, columnNames, onConflict, quoted } from '../drivers/bulk.ts';
import type { Statement } from '../drivers/session.ts';

/** Statements take only these numbers of rows, so that they are prepared once and used again. */
const ROW_COUNTS = [128, 16, 4, 1];

/** `around` makes a statement whose parameters are the shared values, and then those of the VALUES that it is given. */
function overValues({ shared, varying, rows }: Batch, around: (values: string) => string): Statement[] {
  const statements: Statement[] = [];
  const tuple = `(${varying.map(() => '?')})`;
  let at = 0;
  for (const count of ROW_COUNTS) {
    let sql: string | undefined;
    while (rows.length - at >= count) {
      sql ??= around(`(values ${`${tuple},`.repeat(count - 1)}${tuple})`);
      const parameters: unknown[] = shared.map(({ value }) => value);
      for (const end = at + count; at < end; at++) for (const { index } of varying) parameters.push(rows[at]?.[index]);
      statements.push({ sql, parameters });
    }
  }
  return statements;
}

export const sqliteBulk: BulkSql = {
  insert(batch, key) {
    const head = `insert or fail into "${batch.table}" (${quoted(columnNames(batch))})`;
    const select = `select ${'?, '.repeat(batch.shared.length)}*`;
    return overValues(batch, (values) => `${head} ${select} from ${values} where true${onConflict(batch, key)}`);
  },

  update(batch) {
    const { table, shared, varying, rows } = batch;
    const [key, ...others] = varying.map(({ name }) => `"${name}"`);
    const sets = [
      ...shared.map(({ name }) => `"${name}" = ?`),
      ...others.map((name, i) => `${name} = v.column${i + 2}`),
    ];
    const head = `update or fail "${table}" set ${sets}`;
    if (others.length > 0) return overValues(batch, (values) => `${head} from ${values} as v where ${key} = v.column1`);
    const parameters = [...shared.map(({ value }) => value), JSON.stringify(rows.map((row) => row[0]))];
    return [{ sql: `${head} where ${key} in (select value from json_each(?))`, parameters }];
  },
};
