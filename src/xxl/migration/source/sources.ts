import { sql } from 'kysely';
import { Problem } from '../../../problem.ts';
import { parseServerUrl } from '../../../store/drivers/server-url.ts';
import { LiveDatabase } from './live-database.ts';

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

  /** How many jobs XXL-JOB has in Belfry's own database. Null if its tables are not there. */
  async jobsInOwn(): Promise<number | null> {
    try {
      const [row] = await this.use(SELF, (old) => old.query(sql`select count(*) as jobs from ${old.table('info')}`));
      return Number(row?.jobs);
    } catch (error) {
      if (error instanceof Problem) return null;
      throw error;
    }
  }
}

/** Without the password and options. */
export function shownUrl(url: string | null): string | null {
  if (url === null || url === SELF) return url;
  const { kind, user, hosts, database } = parseServerUrl(url.replace(/\?[^@]*$/, ''));
  return `${kind}://${user}@${hosts.map(({ name, port }) => `${name}:${port}`).join(',')}/${database}`;
}
