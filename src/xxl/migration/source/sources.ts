import { sql } from 'kysely';
import { Problem } from '../../../problem.ts';
import type { Database } from '../../../store/database.ts';
import { parseServerUrl } from '../../../store/drivers/server-url.ts';
import { LiveDatabase, ownSchema } from './live-database.ts';
import { tableNamed } from './source.ts';

/** In place of a URL: the database in which Belfry keeps its own tables. */
export const SELF = 'self';

/** This node's way to XXL-JOB's databases. */
export class Sources {
  readonly #ownUrl: string | undefined;
  #line: Promise<unknown> = Promise.resolve();

  constructor(ownUrl: string | undefined) {
    this.#ownUrl = ownUrl;
  }

  async use<Value>(url: string, work: (old: LiveDatabase) => Promise<Value>): Promise<Value> {
    const real = url === SELF ? this.#ownUrl : url;
    if (real) return LiveDatabase.use(real, work);
    throw new Problem('invalid', 'not-xxl-job', "Belfry is on SQLite, and not on XXL-JOB's database.", 'url');
  }

  /** Imports take turns, since each plans against what the last has left. */
  alone<Value>(work: () => Promise<Value>): Promise<Value> {
    const done = this.#line.then(work);
    this.#line = done.catch(() => {});
    return done;
  }
}

/** How many jobs XXL-JOB has in Belfry's own database. Null if its tables are not there. */
export async function jobsInOwn({ kind, read }: Database): Promise<number | null> {
  if (kind === 'sqlite') return null;
  const { rows: tables } = await sql<{ name: string }>`
    select table_name as name from information_schema.tables
    where table_schema = ${ownSchema(kind)} and lower(table_name) like 'xxl%' order by table_name`.execute(read);
  const table = tables.find(({ name }) => tableNamed(name) === 'info');
  if (!table) return null;
  const { rows } = await sql<{ jobs: number }>`select count(*) as jobs from ${sql.id(table.name)}`.execute(read);
  return rows[0]?.jobs ?? null;
}

/** Without the password and options. */
export function shownUrl(url: string | null): string | null {
  if (url === null || url === SELF) return url;
  const { kind, user, hosts, database } = parseServerUrl(url.replace(/\?[^@]*$/, ''));
  return `${kind}://${user}@${hosts.map(({ name, port }) => `${name}:${port}`).join(',')}/${database}`;
}
