import { CompiledQuery, type Kysely, sql } from 'kysely';
import type { Logger } from 'pino';
import { Problem } from '../../problem.ts';
import type { Backend, Dialect } from '../drivers/backend.ts';
import { quoted, statementsFor } from '../drivers/bulk.ts';
import { kyselyOn } from '../drivers/lanes.ts';
import type { Statement } from '../drivers/session.ts';
import type { Tables } from '../tables.ts';
import { MIGRATIONS } from './catalog.ts';
import { integer, type Migration, type Table } from './schema.ts';

const HISTORY: Table = { columns: { version: integer, applied_at: integer }, key: ['version'] };

function createTable(name: string, table: Table, dialect: Dialect): Statement[] {
  const { columns, key, indexes = {} } = table;
  const parts = Object.entries(columns).map(
    ([column, type]) => `"${column}" ${dialect.columnType(type)}${type.nullable ? '' : ' not null'}`,
  );
  if (!Object.values(columns).some(({ type }) => type === 'generated')) parts.push(`primary key (${quoted(key)})`);
  const afterwards: Statement[] = [];
  for (const [suffix, { columns, unique, where }] of Object.entries(indexes)) {
    const index = `${unique ? 'unique ' : ''}index "${name}_${suffix}"`;
    const condition = where ? ` where ${where}` : '';
    if (dialect.partialIndexes)
      afterwards.push({ sql: `create ${index} on "${name}" (${quoted(columns)})${condition}` });
    else parts.push(`${index} (${quoted(columns)})`);
  }
  return [
    { sql: `create table if not exists "${name}" (${parts.join(', ')}) ${dialect.tableOptions(table)}` },
    ...afterwards,
  ];
}

function statementsOf({ tables, seeds = [] }: Migration, dialect: Dialect): Statement[] {
  return [
    ...Object.entries<Table>(tables).flatMap(([name, table]) => createTable(name, table, dialect)),
    ...seeds.flatMap((seed) => statementsFor(seed, dialect.bulk)),
  ];
}

/** How many migrations the database has had. */
export async function schemaVersion(db: Kysely<Tables>, dialect: Dialect): Promise<number> {
  const tables = await sql.raw<{ name: string }>(dialect.listTables).execute(db);
  if (!tables.rows.some(({ name }) => name === 'belfry_migrations')) return 0;
  const { rows } = await sql<{ version: number | null }>`select max(version) as version from belfry_migrations`.execute(
    db,
  );
  const version = rows[0]?.version ?? 0;
  if (version <= MIGRATIONS.length) return version;
  const versions = `its schema is version ${version}, and this Belfry knows only up to ${MIGRATIONS.length}`;
  throw new Problem(
    'conflict',
    'schema-too-new',
    `A newer Belfry has used this database: ${versions}. Upgrade Belfry.`,
  );
}

/** Brings the schema up to date. Of several processes that try at once, one does it and the others wait. */
export async function migrate({ lanes }: Backend, log: Logger): Promise<void> {
  const { dialect } = lanes.migrate;
  if ((await schemaVersion(kyselyOn(lanes.write), dialect)) === MIGRATIONS.length) return;
  const from = await kyselyOn(lanes.migrate)
    .transaction()
    .execute(async (db) => {
      const run = async (statements: Statement[]): Promise<void> => {
        for (const { sql, parameters = [] } of statements)
          await db.executeQuery(CompiledQuery.raw(sql, [...parameters]));
      };
      if (dialect.lockSchema) await run([{ sql: dialect.lockSchema }]);
      const found = await schemaVersion(db, dialect);
      await run(createTable('belfry_migrations', HISTORY, dialect));
      for (const [done, migration] of MIGRATIONS.entries()) {
        if (done < found) continue;
        await run(statementsOf(migration, dialect));
        await sql`insert into belfry_migrations values (${done + 1}, ${dialect.clock})`.execute(db);
      }
      return found;
    })
    // MySQL's lock lasts as long as the connection.
    .finally(() => dialect.lockSchema && lanes.migrate.pool.closeIdle());
  if (from < MIGRATIONS.length) log.info({ from, to: MIGRATIONS.length }, 'database migrated');
}
