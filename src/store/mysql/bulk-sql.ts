import { escape as literal } from 'mysql2';
import type { Value } from '../database.ts';
import { type Batch, type BulkSql, columnNames, quoted } from '../drivers/bulk.ts';
import type { Statement } from '../drivers/session.ts';

/** From a thousand ids on, MariaDB turns a list into a subquery. */
const IDS_PER_UPDATE = 900;
/** Each row is sought in the list from its start, so the lists are kept short. */
const ROWS_PER_VARIED_UPDATE = 100;

const written = (value: Value | undefined): string | number => (typeof value === 'number' ? value : literal(value));

/** MySQL's upsert would overwrite a row that clashes on any unique key. This overflows unless the key is the same. */
const keyGuard = (column: string): string =>
  `"${column}" = if("${column}" = values("${column}"), "${column}", ~0 + (1 + length("${column}")))`;

function onDuplicate(batch: Batch, key: readonly string[] | undefined): string {
  if (!key) return '';
  const sets = columnNames(batch).map((name) =>
    key.includes(name) ? keyGuard(name) : `"${name}" = values("${name}")`,
  );
  return ` on duplicate key update ${sets.join()}`;
}

function inChunks(rows: Value[][], size: number, sqlFor: (chunk: Value[][]) => string): Statement[] {
  const statements: Statement[] = [];
  for (let at = 0; at < rows.length; at += size) statements.push({ sql: sqlFor(rows.slice(at, at + size)) });
  return statements;
}

export const mysqlBulk: BulkSql = {
  insert(batch, key) {
    const head = `insert into "${batch.table}" (${quoted(columnNames(batch))}) values `;
    const shared = batch.shared.map(({ value }) => `${written(value)},`).join('');
    const tuple = (row: Value[]): string =>
      `(${shared}${batch.varying.map(({ index }) => written(row[index])).join()})`;
    // Here the shared values are repeated in every row, and so count towards the packet's size.
    const size = Math.ceil(500_000 / (shared.length + 1));
    return inChunks(batch.rows, size, (rows) => head + rows.map(tuple).join() + onDuplicate(batch, key));
  },

  update({ table, shared, varying, rows }) {
    const key = `"${varying[0]?.name}"`;
    const others = varying.slice(1);
    const sharedSets = shared.map(({ name, value }) => `"${name}" = ${written(value)}`);
    return inChunks(rows, others.length ? ROWS_PER_VARIED_UPDATE : IDS_PER_UPDATE, (chunk) => {
      const ids = chunk.map((row) => written(row[0]));
      const sets = others.map(({ name, index }) => {
        const cases = chunk.map((row, at) => `when ${ids[at]} then ${written(row[index])}`);
        return `"${name}" = case ${key} ${cases.join(' ')} end`;
      });
      const first = ids[0] as number;
      const consecutive = ids.every((id, at) => id === first + at);
      const which = consecutive ? `between ${first} and ${ids.at(-1)}` : `in (${ids.join()})`;
      return `update "${table}" force index (primary) set ${[...sharedSets, ...sets].join()} where ${key} ${which}`;
    });
  },
};
