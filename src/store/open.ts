import type { Logger } from 'pino';
import { Problem } from '../problem.ts';
import { refuseHalfRestored } from './backup/marker.ts';
import { type Database, StoreError } from './database.ts';
import type { Backend } from './drivers/backend.ts';
import { databaseOn, kyselyOn } from './drivers/lanes.ts';
import { openServer } from './drivers/server-backend.ts';
import { parseServerUrl } from './drivers/server-url.ts';
import { migrate } from './migrations/migrate.ts';

export interface OpenOptions {
  /** `mysql://` or `postgres://`. Without it the database is SQLite, in `dataDir`. */
  url?: string;
  dataDir: string;
  log: Logger;
  /** False opens a SQLite database that exists already, beside the server that may be using it. */
  exclusive?: boolean;
}

/** Loads only the driver that is needed. */
async function connect({ url, dataDir, log, exclusive = true }: OpenOptions): Promise<Backend> {
  if (!url) return (await import('./sqlite/backend.ts')).openSqlite(dataDir, exclusive, log);
  const server = parseServerUrl(url);
  const driver =
    server.kind === 'mysql'
      ? (await import('./mysql/driver.ts')).mysqlDriver
      : (await import('./postgres/driver.ts')).postgresDriver;
  return openServer(driver, server, log);
}

/** Connects and does what `prepare` says. What the operator can put right is thrown as a `Problem` of one line. */
export async function openBackend(
  options: OpenOptions,
  prepare: (backend: Backend) => Promise<void>,
): Promise<Backend> {
  const backend = await connect(options);
  try {
    await prepare(backend);
    return backend;
  } catch (error) {
    await backend.close();
    if (!(error instanceof StoreError)) throw error;
    throw new Problem('unavailable', 'database-unusable', `Cannot open the database: ${error.message}`);
  }
}

/** Connects and migrates. */
export async function openDatabase(options: OpenOptions): Promise<Database> {
  const prepare = async (backend: Backend): Promise<void> => {
    await migrate(backend, options.log);
    await refuseHalfRestored(kyselyOn(backend.lanes.write));
  };
  return databaseOn(await openBackend(options, prepare));
}
