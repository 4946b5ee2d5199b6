import type { Kysely } from 'kysely';
import type { Actor } from '../engine/commands.ts';
import { Problem } from '../problem.ts';
import type { Database } from '../store/database.ts';
import type { Tables } from '../store/tables.ts';
import { writeAudit } from './audit.ts';
import type { GroupGrants } from './group-roles.ts';
import { APP_RIGHTS, type AppRight, type AppRole, type Principal } from './rights.ts';
import { lockUser, type User } from './users.ts';

export interface Grant {
  readonly role: AppRole;
  readonly scripts: boolean;
}

export interface Member extends Grant {
  readonly user: string;
  readonly title: string;
  readonly app: string;
  readonly via: 'hand' | 'group';
}

/** Who has which role in which app. */
export class Members {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  ofApp(appId: number, limit: number, after?: readonly [user: string, via: Member['via']]): Promise<Member[]> {
    return findMembers(this.#database.read, { appId, limit, after });
  }

  ofUser(userId: number): Promise<Member[]> {
    return findMembers(this.#database.read, { userId });
  }

  async rightsByApp(principal: Principal): Promise<{ app: string; rights: AppRight[] }[]> {
    if (principal.ownApps.length === 0) return [];
    const apps = this.#database.read.selectFrom('belfry_apps').where('id', 'in', principal.ownApps).orderBy('name');
    return (await apps.select(['id', 'name']).execute()).map(({ id, name }) => ({
      app: name,
      rights: APP_RIGHTS.filter((right) => principal.can(right, id)),
    }));
  }

  /** Replaces what was given to the user by hand, or with null removes it. What groups give is left alone. */
  async set(appId: number, name: string, grant: Grant | null, granter: Principal, by: Actor): Promise<void> {
    await this.#database.write.transaction().execute(async (transaction) => {
      const user = await lockUser(transaction, name);
      const held = (await findMembers(transaction, { appId, userId: user.id })).find(({ via }) => via === 'hand');
      if (grant?.scripts && !held?.scripts && !granter.can('edit-scripts', appId)) {
        throw new Problem('forbidden', 'missing-right', 'Only someone who may edit scripts can let others.', 'scripts');
      }
      if (held?.role === grant?.role && held?.scripts === grant?.scripts) return;
      const key = { user_id: user.id, app_id: appId, via: 'hand' } as const;
      await transaction
        .deleteFrom('belfry_members')
        .where((where) => where.and(key))
        .execute();
      if (grant) {
        const row = { ...key, role: grant.role, scripts: Number(grant.scripts) };
        await transaction.insertInto('belfry_members').values(row).execute();
      }
      const before = held && { role: held.role, scripts: held.scripts };
      const action = grant ? 'member.set' : 'member.remove';
      await writeAudit(transaction, by, { action, appId, target: user.name, before, after: grant });
    });
  }
}

/** Makes the user's roles from groups those in `grants`. Apps that do not exist yet wait for a later sign-in. */
export async function applyGroupGrants(
  transaction: Kysely<Tables>,
  user: User,
  grants: GroupGrants,
  by: Actor,
): Promise<void> {
  const summary = async (role: string | null): Promise<object> => ({
    role,
    apps: (await findMembers(transaction, { userId: user.id }))
      .filter(({ via }) => via === 'group')
      .map(({ app, role, scripts }) => ({ app, role, scripts })),
  });
  const before = await summary(user.group_role);
  await transaction.updateTable('belfry_users').set({ group_role: grants.role }).where('id', '=', user.id).execute();
  await transaction.deleteFrom('belfry_members').where('user_id', '=', user.id).where('via', '=', 'group').execute();
  if (grants.apps.size > 0) {
    const named = transaction.selectFrom('belfry_apps').where('name', 'in', [...grants.apps.keys()]);
    const rows = (await named.select(['id', 'name']).execute()).map(({ id, name }) => {
      const { role, scripts } = grants.apps.get(name) as Grant;
      return { user_id: user.id, app_id: id, via: 'group' as const, role, scripts: Number(scripts) };
    });
    if (rows.length > 0) await transaction.insertInto('belfry_members').values(rows).execute();
  }
  const after = await summary(grants.role);
  if (JSON.stringify(before) === JSON.stringify(after)) return;
  await writeAudit(transaction, by, { action: 'user.groups', target: user.name, before, after });
}

async function findMembers(
  store: Kysely<Tables>,
  filter: { appId?: number; userId?: number; limit?: number; after?: readonly [string, Member['via']] },
): Promise<Member[]> {
  const { appId, userId, limit, after } = filter;
  let query = store
    .selectFrom('belfry_members')
    .innerJoin('belfry_users as u', 'u.id', 'user_id')
    .innerJoin('belfry_apps as a', 'a.id', 'app_id')
    .select(['u.name as user', 'u.title', 'a.name as app', 'belfry_members.role', 'scripts', 'via'])
    .orderBy('a.name')
    .orderBy('u.name')
    .orderBy('via');
  if (appId !== undefined) query = query.where('app_id', '=', appId);
  if (userId !== undefined) query = query.where('user_id', '=', userId);
  if (after) query = query.where((where) => where(where.refTuple('u.name', 'via'), '>', where.tuple(...after)));
  if (limit !== undefined) query = query.limit(limit);
  return (await query.execute()).map((row) => ({ ...row, role: row.role as AppRole, scripts: row.scripts === 1 }));
}
