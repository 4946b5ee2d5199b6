/** The table through which nodes reach each other. */
import type { Database, Value } from './database.ts';

/** For whichever node owns an app, or for one node. */
export type Mail = ({ appId: number; nodeId?: undefined } | { nodeId: string; appId?: undefined }) & { body: unknown };

export const MAIL_COLUMNS = ['app_id', 'node_id', 'body'] as const;

export function mailValues({ appId, nodeId, body }: Mail): Value[] {
  return [appId ?? null, nodeId ?? null, JSON.stringify(body)];
}

export function putMail(database: Database, mail: readonly Mail[]): Promise<void> {
  return database.commit([
    { kind: 'insert', table: 'belfry_mailbox', columns: MAIL_COLUMNS, rows: mail.map(mailValues) },
  ]);
}

/** Stores one letter so that it can be withdrawn, and returns its id. */
export function putTrackedMail(database: Database, appId: number, body: unknown): Promise<number> {
  return database.insertReturningId(database.write, 'belfry_mailbox', { app_id: appId, body: JSON.stringify(body) });
}

/** Ids commit out of order, so a cursor would lose rows: the caller names those that it already has. */
export function fetchMail(
  { lookup }: Database,
  nodeId: string,
  except: readonly number[],
  limit: number,
): Promise<{ id: number; app_id: number | null; body: string }[]> {
  const owned = lookup.selectFrom('belfry_leases').select('app_id').where('belfry_leases.node_id', '=', nodeId);
  return lookup
    .selectFrom('belfry_mailbox')
    .select(['id', 'app_id', 'body'])
    .where((row) => row.or([row('node_id', '=', nodeId), row('app_id', 'in', owned)]))
    .$if(except.length > 0, (query) => query.where('id', 'not in', except))
    .orderBy('id')
    .limit(limit)
    .execute();
}

/** Returns how many were still there. */
export async function removeMail({ write }: Database, ids: readonly number[]): Promise<number> {
  return Number((await write.deleteFrom('belfry_mailbox').where('id', 'in', ids).executeTakeFirst()).numDeletedRows);
}

/** Removes letters to nodes and apps that no longer exist. */
export async function removeUndeliverableMail(database: Database): Promise<void> {
  const { lookup } = database;
  const apps = lookup.selectFrom('belfry_apps').select('id');
  const nodes = lookup.selectFrom('belfry_nodes').select('id');
  const rows = await lookup
    .selectFrom('belfry_mailbox')
    .select('id')
    .where((row) =>
      row.or([
        row.and([row('app_id', 'is not', null), row('app_id', 'not in', apps)]),
        row.and([row('node_id', 'is not', null), row('node_id', 'not in', nodes)]),
      ]),
    )
    .limit(5000)
    .execute();
  const ids = rows.map(({ id }) => id);
  if (ids.length > 0) await removeMail(database, ids);
}
