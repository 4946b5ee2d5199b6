/** Two releases of better-sqlite3 are optional dependencies: 13 needs Node 22 and no compiler, and 12 the reverse. */
import { createRequire } from 'node:module';
import type Library from 'better-sqlite3';
import { Problem } from '../../problem.ts';

export type { Database as Connection, Statement as Prepared } from 'better-sqlite3';

// Chosen by version and not by trying, since 13 crashes Node 20.
const NAME = Number.parseInt(process.versions.node, 10) >= 22 ? 'better-sqlite3-prebuilt' : 'better-sqlite3';

function load(): typeof Library {
  try {
    return createRequire(import.meta.url)(NAME);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'MODULE_NOT_FOUND') throw error;
    const message =
      `SQLite's driver, ${NAME}, is not installed. Install Belfry again with this Node and its optional ` +
      'dependencies; Node 20 may also need python3, make and a C++ compiler. Or give --database a MySQL or PostgreSQL URL.';
    throw new Problem('unavailable', 'no-sqlite', message);
  }
}

export const Sqlite = load();
