import type { Kysely } from 'kysely';
import { Problem } from '../../problem.ts';
import type { Tables } from '../tables.ts';

/** A restore takes many transactions. This setting is written by its first and removed by its last. */
export const RESTORING = 'restoring';

export async function isHalfRestored(db: Kysely<Tables>): Promise<boolean> {
  return (await db.selectFrom('belfry_settings').select('name').where('name', '=', RESTORING).execute()).length > 0;
}

export async function refuseHalfRestored(db: Kysely<Tables>): Promise<void> {
  if (!(await isHalfRestored(db))) return;
  const message = 'A restore into this database has not finished. Wait for it, or run belfry restore again.';
  throw new Problem('conflict', 'restore-unfinished', message);
}
