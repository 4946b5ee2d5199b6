/**
 * Values are written into the SQL, which makes each statement one message. PostgreSQL's limit on an idle
 * transaction does not run between a statement and its parameters, where a node could freeze with its locks held.
 */
import type { Value } from '../database.ts';
import { type Batch, type BulkSql, columnNames, onConflict, quoted } from '../drivers/bulk.ts';
import { TABLES } from '../migrations/catalog.ts';
import { escapeNul } from './text.ts';

/** Sessions have standard_conforming_strings on, so the quote is the only special character. */
const literal = (value: Value): string =>
  value === null ? 'null' : `'${escapeNul(String(value)).replaceAll("'", "''")}'`;

function element(value: Value | undefined): string | number {
  return typeof value === 'string' ? `"${value.replace(/["\\]/g, '\\$&')}"` : (value ?? 'null');
}

function arrays({ table, varying, rows }: Batch): string[] {
  const columns = TABLES.get(table)?.columns;
  return varying.map(({ name, index }) => {
    const type = columns?.[name]?.type === 'text' ? 'text' : 'bigint';
    return `${literal(`{${rows.map((row) => element(row[index])).join(',')}}`)}::${type}[]`;
  });
}

export const postgresBulk: BulkSql = {
  insert(batch, key) {
    const values = [...batch.shared.map(({ value }) => literal(value)), ...arrays(batch).map((a) => `unnest(${a})`)];
    const columns = quoted(columnNames(batch));
    return [{ sql: `insert into "${batch.table}" (${columns}) select ${values.join()}${onConflict(batch, key)}` }];
  },

  update(batch) {
    const names = batch.varying.map(({ name }) => `"${name}"`);
    const [key, ...others] = names;
    const sets = [
      ...batch.shared.map(({ name, value }) => `"${name}" = ${literal(value)}`),
      ...others.map((name) => `${name} = v.${name}`),
    ];
    const values = arrays(batch).join();
    const rows = others.length
      ? `from unnest(${values}) as v (${names.join()}) where t.${key} = v.${key}`
      : `where ${key} = any(${values})`;
    return [{ sql: `update "${batch.table}" as t set ${sets.join()} ${rows}` }];
  },
};
