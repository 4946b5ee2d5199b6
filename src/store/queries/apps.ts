import type { Selectable } from 'kysely';
import type { ExecutorRecord, Health } from '../../engine/records.ts';
import type { AppRow } from '../tables.ts';
import { type AppScope, holds, inScope, type Reader, type Slice, sliceOf } from './reader.ts';

export type StoredApp = Selectable<AppRow> & { node_id: string | null };

export interface StoredExecutor extends ExecutorRecord {
  readonly appId: number;
  readonly app: string;
}

export interface AppSearch {
  scope: AppScope;
  /** Part of the name or title. */
  text?: string;
  after?: string;
  limit?: number;
}

/** Apps by name, each with the living node that owns it. */
export function searchApps(db: Reader, { scope, text, after, limit }: AppSearch): Promise<StoredApp[]> {
  let query = db
    .selectFrom('belfry_apps as app')
    .leftJoin('belfry_leases as lease', 'lease.app_id', 'app.id')
    .leftJoin('belfry_nodes as node', 'node.id', 'lease.node_id')
    .selectAll('app')
    .select('node.id as node_id')
    .where(inScope('app.id', scope))
    .orderBy('app.name');
  if (text) query = query.where((eb) => eb.or([holds('app.name', text), holds('app.title', text)]));
  if (after !== undefined) query = query.where('app.name', '>', after);
  return (limit === undefined ? query : query.limit(limit)).execute();
}

export function readApps(db: Reader, scope: AppScope): Promise<StoredApp[]> {
  return searchApps(db, { scope });
}

export async function findAppId(db: Reader, name: string): Promise<number | undefined> {
  return (await db.selectFrom('belfry_apps').select('id').where('name', '=', name).executeTakeFirst())?.id;
}

export async function existingAppId(db: Reader, id: number): Promise<number | undefined> {
  return (await db.selectFrom('belfry_apps').select('id').where('id', '=', id).executeTakeFirst())?.id;
}

export interface ExecutorSearch {
  scope: AppScope;
  health?: Health;
  after?: readonly [appId: number, address: string];
  limit?: number;
}

export async function readExecutors(
  db: Reader,
  { scope, health, after, limit = Number.POSITIVE_INFINITY }: ExecutorSearch,
): Promise<Slice<StoredExecutor, [number, string]>> {
  let query = db
    .selectFrom('belfry_executors as executor')
    .innerJoin('belfry_apps as app', 'app.id', 'executor.app_id')
    .selectAll('executor')
    .select('app.name')
    .where(inScope('executor.app_id', scope))
    .orderBy('executor.app_id')
    .orderBy('executor.address');
  if (health) query = query.where('health', '=', health);
  if (after) query = query.where((eb) => eb(eb.refTuple('app_id', 'address'), '>', eb.tuple(after[0], after[1])));
  if (Number.isFinite(limit)) query = query.limit(limit + 1);
  const executors = (await query.execute()).map(
    (row): StoredExecutor => ({
      ...JSON.parse(row.detail),
      appId: row.app_id,
      app: row.name,
      address: row.address,
      listed: row.listed,
      beatAt: row.beat_at,
      health: row.health,
    }),
  );
  return sliceOf(executors, limit, (executor) => [executor.appId, executor.address]);
}

export interface AppWithExecutors extends StoredApp {
  executors: StoredExecutor[];
  /** The hand-made list, in its order. */
  addresses: string[];
}

export async function withExecutors(db: Reader, apps: readonly StoredApp[]): Promise<AppWithExecutors[]> {
  const executorsOf = new Map(apps.map((app): [number, StoredExecutor[]] => [app.id, []]));
  const { rows } = await readExecutors(db, { scope: [...executorsOf.keys()] });
  for (const executor of rows) executorsOf.get(executor.appId)?.push(executor);
  return apps.map((app) => {
    const executors = executorsOf.get(app.id) ?? [];
    const listed = executors
      .filter(({ listed }) => listed !== null)
      .sort((a, b) => Number(a.listed) - Number(b.listed));
    return { ...app, executors, addresses: listed.map(({ address }) => address) };
  });
}
