import { chmodSync, existsSync, mkdirSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Problem } from '../../problem.ts';
import { type Connection, Sqlite } from './library.ts';

export interface DataFolder {
  /** The database's file. */
  file: string;
  unlock(): void;
}

const databaseIn = (folder: string): string => resolve(folder, 'belfry.db');

/** The operating system drops this lock when the process dies, however it dies. */
function lock(folder: string): Connection {
  const holder = new Sqlite(join(folder, 'belfry.lock'), { timeout: 0 });
  try {
    return holder.exec('pragma journal_mode = memory; begin exclusive');
  } catch (error) {
    holder.close();
    throw error;
  }
}

/** Makes the folder and its database file, for their owner's eyes alone, and keeps other servers out. */
export function claimDataFolder(folder: string): DataFolder {
  const file = databaseIn(folder);
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    // A folder that holds other things, or is another user's, is not ours to close off.
    if (readdirSync(folder).length === 0 && statSync(folder).uid === process.getuid?.()) chmodSync(folder, 0o700);
    if (!existsSync(file)) writeFileSync(file, '', { flag: 'a', mode: 0o600 });
    const holder = lock(folder);
    return { file, unlock: () => holder.close() };
  } catch (error) {
    if (error instanceof Sqlite.SqliteError && error.code === 'SQLITE_BUSY') {
      const advice = 'Stop it, or choose another folder with --data. Several servers need MySQL or PostgreSQL.';
      throw new Problem(
        'conflict',
        'data-folder-in-use',
        `Another Belfry server is using ${resolve(folder)}. ${advice}`,
      );
    }
    const message = `Cannot use the data folder ${resolve(folder)}: ${(error as Error).message}`;
    throw new Problem('invalid', 'data-folder-unusable', message);
  }
}

/** For working beside the server that may be using the folder. */
export function visitDataFolder(folder: string): DataFolder {
  const file = databaseIn(folder);
  if (existsSync(file)) return { file, unlock: () => {} };
  const message = `There is no Belfry database in ${resolve(folder)}. Name the server's folder with --data.`;
  throw new Problem('not-found', 'database-missing', message);
}
