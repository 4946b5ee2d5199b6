/** Sessions and API tokens. Only their digests are stored, and no node caches them, so revoking acts at once. */
import type { Kysely } from 'kysely';
import type { Actor } from '../engine/commands.ts';
import { Problem } from '../problem.ts';
import type { Database } from '../store/database.ts';
import type { Tables } from '../store/tables.ts';
import { writeAudit } from './audit.ts';
import { type AppRole, type GlobalRole, Principal, type Right, type Scope } from './rights.ts';
import { digestOf, newSecret } from './secrets.ts';
import { getUser } from './users.ts';

export interface Session {
  /** The cookie's value. */
  readonly secret: string;
  readonly expiresAt: number;
}

export interface TokenRequest {
  readonly user: string;
  readonly name: string;
  readonly rights: readonly Right[];
  /** Null for every app. */
  readonly apps: readonly string[] | null;
  readonly expiresAt: number;
}

export interface ApiToken extends TokenRequest {
  readonly id: number;
  readonly createdAt: number;
}

/** The ids bind: an app that is deleted and made again under the same name is another app. */
type StoredScope = Scope & Pick<TokenRequest, 'apps'>;

const ADMIN_TOKEN = new Principal(
  { name: 'belfry:admin-token', userId: null, credential: { kind: 'token', id: null } },
  ['admin'],
  [],
);

/** Expired tokens stay in lists for a while, to explain why a script stopped working. */
const KEEP_EXPIRED_MS = 7 * 86_400_000;

export async function startSession(transaction: Kysely<Tables>, userId: number, lifetime: number): Promise<Session> {
  const secret = newSecret('bfs');
  const now = Date.now();
  await transaction
    .insertInto('belfry_credentials')
    .values({ digest: digestOf(secret), kind: 'session', user_id: userId, created_at: now, expires_at: now + lifetime })
    .execute();
  return { secret, expiresAt: now + lifetime };
}

export class Credentials {
  readonly #database: Database;
  readonly #adminDigest: string | undefined;

  constructor(database: Database, adminToken: string | undefined) {
    this.#database = database;
    this.#adminDigest = adminToken && digestOf(adminToken);
  }

  /** One indexed query brings the credential, its user and the user's roles. */
  async authenticate(kind: 'session' | 'token', secret: string): Promise<Principal | null> {
    const digest = digestOf(secret);
    if (kind === 'token' && digest === this.#adminDigest) return ADMIN_TOKEN;
    const rows = await this.#database.read
      .selectFrom('belfry_credentials as c')
      .innerJoin('belfry_users as u', 'u.id', 'c.user_id')
      .leftJoin('belfry_members as m', 'm.user_id', 'u.id')
      .select(['c.id', 'c.kind', 'c.name as token', 'c.scope', 'c.expires_at', 'c.user_id'])
      .select(['u.name', 'u.disabled', 'u.role', 'u.group_role', 'm.app_id', 'm.role as app_role', 'm.scripts'])
      .where('c.digest', '=', digest)
      .execute();
    const [row] = rows;
    if (!row || row.kind !== kind || row.disabled || row.expires_at <= Date.now()) return null;
    const name = row.token === null ? row.name : `${row.name}/${row.token}`;
    return new Principal(
      { name, userId: row.user_id, credential: { kind, id: row.id } },
      [row.role, row.group_role].filter((role) => role !== null) as GlobalRole[],
      rows.flatMap(({ app_id, app_role, scripts }) =>
        app_id === null ? [] : [{ appId: app_id, role: app_role as AppRole, scripts: scripts === 1 }],
      ),
      row.scope === null ? null : (JSON.parse(row.scope) as Scope),
    );
  }

  async endSession({ credential }: Principal, by: Actor): Promise<void> {
    await this.#database.write.transaction().execute(async (transaction) => {
      await transaction.deleteFrom('belfry_credentials').where('id', '=', credential.id).execute();
      await writeAudit(transaction, by, { action: 'session.end', target: by.name });
    });
  }

  /** The secret is returned this once. Apps that `maker` cannot see are refused like unknown ones. */
  async createToken(request: TokenRequest, maker: Principal, by: Actor): Promise<ApiToken & { secret: string }> {
    const { name, apps, expiresAt } = request;
    const rights = [...new Set<Right>(['view', ...request.rights])];
    const scope: StoredScope = { rights, apps, appIds: apps && (await this.#idsOf(apps, maker)) };
    const secret = newSecret('bft');
    const digest = digestOf(secret);
    return this.#database.write.transaction().execute(async (transaction) => {
      const user = await getUser(transaction, request.user);
      const row = { digest, name, user_id: user.id, created_at: Date.now(), expires_at: expiresAt };
      await transaction
        .insertInto('belfry_credentials')
        .values({ ...row, kind: 'token', scope: JSON.stringify(scope) })
        .execute();
      const [token] = (await findTokens(transaction, { digest }, 1)) as [ApiToken];
      await writeAudit(transaction, by, { action: 'token.create', target: `${user.name}/${name}`, after: token });
      return { ...token, secret };
    });
  }

  /** Newest first. Everyone's if `userId` is undefined. */
  listTokens(userId: number | undefined, limit: number, beforeId?: number): Promise<ApiToken[]> {
    return findTokens(this.#database.read, { userId, beforeId }, limit);
  }

  /** With `userId`, another user's token is refused like an unknown one. */
  async revokeToken(id: number, userId: number | undefined, by: Actor): Promise<void> {
    await this.#database.write.transaction().execute(async (transaction) => {
      const [token] = await findTokens(transaction, { id, userId }, 1);
      if (!token) throw new Problem('not-found', 'token-not-found', 'There is no such token.');
      await transaction.deleteFrom('belfry_credentials').where('id', '=', id).execute();
      const target = `${token.user}/${token.name}`;
      await writeAudit(transaction, by, { action: 'token.revoke', target, before: token });
    });
  }

  async prune(): Promise<void> {
    const before = Date.now() - KEEP_EXPIRED_MS;
    await this.#database.write.deleteFrom('belfry_credentials').where('expires_at', '<', before).execute();
  }

  async #idsOf(names: readonly string[], maker: Principal): Promise<number[]> {
    const named = this.#database.read.selectFrom('belfry_apps').select(['id', 'name']).where('name', 'in', names);
    const ids = new Map((await named.execute()).map(({ name, id }) => [name, id]));
    return names.map((name) => {
      const id = ids.get(name);
      if (id !== undefined && maker.can('view', id)) return id;
      throw new Problem('not-found', 'app-not-found', `There is no app named ${name}.`, 'apps');
    });
  }
}

async function findTokens(
  store: Kysely<Tables>,
  { id, digest, userId, beforeId }: { id?: number; digest?: string; userId?: number; beforeId?: number },
  limit: number,
): Promise<ApiToken[]> {
  let query = store
    .selectFrom('belfry_credentials as c')
    .innerJoin('belfry_users as u', 'u.id', 'c.user_id')
    .select(['c.id', 'u.name as user', 'c.name', 'c.scope', 'c.created_at as createdAt', 'c.expires_at as expiresAt'])
    .where('c.kind', '=', 'token');
  if (id !== undefined) query = query.where('c.id', '=', id);
  if (digest !== undefined) query = query.where('c.digest', '=', digest);
  if (userId !== undefined) query = query.where('c.user_id', '=', userId);
  if (beforeId !== undefined) query = query.where('c.id', '<', beforeId);
  return (await query.orderBy('c.id', 'desc').limit(limit).execute()).map(({ scope, name, ...row }) => {
    const { rights, apps } = JSON.parse(scope as string) as StoredScope;
    return { ...row, name: name as string, rights, apps };
  });
}
