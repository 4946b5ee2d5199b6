import type { Logger } from 'pino';
import { Problem } from '../problem.ts';
import { type Database, StoreError } from './database.ts';
import type { Backend } from './drivers/backend.ts';
import { databaseOn } from './drivers/lanes.ts';
import { migrate } from './migrations/migrate.ts';

export interface OpenOptions {
  /** `mysql://` or `postgres://`. Without it the database is SQLite, in `dataDir`. */
  url?: string;
  dataDir: string;
  log: Logger;
  /** False opens a SQLite database that exists already, beside the server that may be using it. */
  exclusive?: boolean;
}

async function connect({ dataDir, log, exclusive = true }: OpenOptions): Promise<Backend> {
  return (await import('./sqlite/backend.ts')).openSqlite(dataDir, exclusive, log);
}

/** Connects and migrates. What the operator can put right is thrown as a `Problem` of one line. */
export async function openDatabase(options: OpenOptions): Promise<Database> {
  const backend = await connect(options);
  try {
    await migrate(backend, options.log);
    return databaseOn(backend);
  } catch (error) {
    await backend.close();
    if (!(error instanceof StoreError)) throw error;
    throw new Problem('unavailable', 'database-unusable', `Cannot open the database: ${error.message}`);
  }
}
