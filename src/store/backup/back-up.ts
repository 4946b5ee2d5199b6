import { existsSync } from 'node:fs';
import { type Kysely, type RawBuilder, sql } from 'kysely';
import { Problem } from '../../problem.ts';
import type { Value } from '../database.ts';
import { kyselyOn } from '../drivers/lanes.ts';
import { MIGRATIONS, TABLES } from '../migrations/catalog.ts';
import { schemaVersion } from '../migrations/migrate.ts';
import type { Table } from '../migrations/schema.ts';
import { type OpenOptions, openBackend } from '../open.ts';
import type { Tables } from '../tables.ts';
import { type BackupSummary, type Page, writeBackupFile } from './file.ts';
import { refuseHalfRestored } from './marker.ts';

type Row = Record<string, Value>;

const PAGE_ROWS = 4096;
const PAGE_BYTES = 8_000_000;

/** What concerns the nodes that were running means nothing after a restore. */
const WITHOUT_NODES: Record<string, (rows: Row[]) => Row[]> = {
  belfry_nodes: () => [],
  belfry_leases: (rows) => rows.map((row) => ({ ...row, node_id: null })),
  belfry_mailbox: (rows) => rows.filter((row) => row.node_id === null),
};

/** Spelt out, since MySQL would not use an index for `(a, b) > (1, 2)`. */
function after(row: Row, [first, ...rest]: readonly string[]): RawBuilder<unknown> {
  const [column, value] = [sql.ref(first as string), row[first as string]];
  if (rest.length === 0) return sql`${column} > ${value}`;
  return sql`${column} >= ${value} and (${column} > ${value} or (${after(row, rest)}))`;
}

/** A row may hold megabytes, so each page is weighed before it is read. */
async function readPage(
  db: Kysely<Tables>,
  name: string,
  table: Table,
  last: Row | undefined,
  limit: number,
): Promise<Row[]> {
  const order = sql.join(table.key.map((column) => sql.ref(column)));
  const where = last ? sql`where ${after(last, table.key)}` : sql``;
  const from = sql`from ${sql.table(name)} ${where} order by ${order} limit ${sql.lit(limit)}`;
  const sizes = Object.entries(table.columns)
    .filter(([, { type, length }]) => type === 'text' && !length)
    .map(([column]) => sql`coalesce(octet_length(${sql.ref(column)}), 0)`);
  if (sizes.length > 0 && limit > 1) {
    const weigh = sql<{
      bytes: number;
    }>`select sum(size) as bytes from (select ${sql.join(sizes, sql` + `)} as size ${from}) page`;
    const bytes = (await weigh.execute(db)).rows[0]?.bytes ?? 0;
    if (bytes > PAGE_BYTES) return readPage(db, name, table, last, Math.ceil(limit / 4));
  }
  return (await sql<Row>`select * ${from}`.execute(db)).rows;
}

async function* allPages(db: Kysely<Tables>): AsyncGenerator<Page> {
  for (const [name, table] of TABLES) {
    const columns = Object.keys(table.columns);
    let rows = await readPage(db, name, table, undefined, PAGE_ROWS);
    while (rows.length > 0) {
      const kept = WITHOUT_NODES[name]?.(rows) ?? rows;
      yield {
        table: name as keyof Tables,
        columns,
        rows: kept.map((row) => columns.map((column) => row[column] as Value)),
      };
      rows = await readPage(db, name, table, rows.at(-1), Math.min(PAGE_ROWS, rows.length * 2));
    }
  }
}

/** Copies the database as of one moment, and changes nothing in it. Servers may be using it. */
export async function backUp(file: string, options: OpenOptions): Promise<BackupSummary> {
  if (existsSync(file)) throw new Problem('conflict', 'backup-exists', `${file} exists already. Choose a new name.`);
  const backend = await openBackend({ ...options, exclusive: false }, async ({ lanes: { read } }) => {
    const version = await schemaVersion(kyselyOn(read), read.dialect);
    if (version === MIGRATIONS.length) return;
    const fault = version === 0 ? 'holds no Belfry tables' : 'belongs to an older Belfry: back it up with that version';
    throw new Problem('conflict', 'schema-too-old', `This database ${fault}.`);
  });
  const { read } = backend.lanes;
  return kyselyOn(read)
    .transaction()
    .execute(async (db) => {
      await refuseHalfRestored(db);
      const { now } = await db.selectNoFrom(read.dialect.clock.as('now')).executeTakeFirstOrThrow();
      return writeBackupFile(file, now, allPages(db));
    })
    .finally(() => backend.close());
}
