/// <reference lib="es2024.string" />
import { escape as literal } from 'mysql2';
import type { Value } from '../database.ts';
import { type Batch, type BulkSql, columnNames, quoted } from '../drivers/bulk.ts';
import type { Statement } from '../drivers/session.ts';

/** From a thousand ids on, MariaDB turns a list into a subquery. */
const IDS_PER_UPDATE = 900;
/** Each row is sought in the list from its start, so the lists are kept short. */
const ROWS_PER_VARIED_UPDATE = 100;

/** From this many rows on, reading them from JSON is cheaper than parsing their SQL. */
const ROWS_FOR_JSON = 32;
const SHORT_TEXT = 255;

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

/** The varying columns as a table, if all are numbers or short text. Long text would make it a table on disk. */
function asJsonTable({ varying, rows }: Batch): string | undefined {
  const columns: string[] = [];
  for (const [at, { index }] of varying.entries()) {
    const all = (fits: (value: Value | undefined) => boolean): boolean =>
      rows.every((row) => row[index] === null || fits(row[index]));
    const numbers = all(Number.isSafeInteger);
    const short = (value: unknown): boolean =>
      typeof value === 'string' && value.length <= SHORT_TEXT && value.isWellFormed();
    if (!numbers && !all(short)) return undefined;
    columns.push(`c${at} ${numbers ? 'bigint' : `varchar(${SHORT_TEXT}) character set utf8mb4`} path '$[${at}]'`);
  }
  const json = JSON.stringify(rows.map((row) => varying.map(({ index }) => row[index])));
  return `json_table(${literal(json)}, '$[*]' columns (${columns.join()}))`;
}

export const mysqlBulk: BulkSql = {
  insert(batch, key) {
    const head = `insert into "${batch.table}" (${quoted(columnNames(batch))})`;
    const shared = batch.shared.map(({ value }) => `${written(value)},`).join('');
    const table = !key && batch.rows.length >= ROWS_FOR_JSON && asJsonTable(batch);
    if (table) return [{ sql: `${head} select ${shared} v.* from ${table} as v` }];
    const tuple = (row: Value[]): string =>
      `(${shared}${batch.varying.map(({ index }) => written(row[index])).join()})`;
    // Here the shared values are repeated in every row, and so count towards the packet's size.
    const size = Math.ceil(500_000 / (shared.length + 1));
    return inChunks(batch.rows, size, (rows) => `${head} values ${rows.map(tuple).join()}${onDuplicate(batch, key)}`);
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
