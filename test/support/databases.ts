import { mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export type DatabaseKind = 'sqlite' | 'mariadb' | 'mysql' | 'postgres';

/** The databases to test on, for `describe.each`. */
export const DATABASE_KINDS: DatabaseKind[] = ['sqlite'];

/** A fresh, empty database and data folder, to spread into the options of `openDatabase`. */
export async function scratchDatabase(_kind: DatabaseKind): Promise<{ url?: string; dataDir: string }> {
  return { dataDir: await mkdtemp(join(tmpdir(), 'belfry-')) };
}
