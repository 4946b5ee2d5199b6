/** What job files need to know of an app. */
import type { Reader } from './reader.ts';

/** When a job of the app was last saved or deleted, or 0. */
export async function latestEditAt(db: Reader, appId: number): Promise<number> {
  const { saved, deleted } = await db
    .selectFrom('belfry_jobs')
    .select(({ fn }) => [fn.max('updated_at').as('saved'), fn.max('archived_at').as('deleted')])
    .where('app_id', '=', appId)
    .executeTakeFirstOrThrow();
  return Math.max(saved ?? 0, deleted ?? 0);
}
