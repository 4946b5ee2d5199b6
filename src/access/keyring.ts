import type { ExecutorIdentity, ExecutorTokens } from '../node/scheduler.ts';
import type { Database } from '../store/database.ts';
import { digestOf } from './secrets.ts';

export interface ExecutorToken extends ExecutorIdentity {
  readonly secret: string;
  readonly createdAt: number;
  readonly createdBy: string;
  readonly expiresAt: number | null;
}

const isLive = (token: ExecutorToken): boolean => token.expiresAt === null || token.expiresAt > Date.now();

/** This node's copy of the executor tokens. It answers from memory, so also while the database is down. */
export class Keyring implements ExecutorTokens {
  readonly #database: Database;
  #byDigest = new Map<string, ExecutorToken>();
  #byId = new Map<number, ExecutorToken>();
  /** Oldest first. An app whose tokens are all revoked has an empty list. */
  #byApp = new Map<number | null, ExecutorToken[]>();
  #stamp = '';
  #refreshing: Promise<unknown> = Promise.resolve();

  constructor(database: Database) {
    this.#database = database;
  }

  identify(secret: string): ExecutorIdentity | null {
    const token = this.#byDigest.get(digestOf(secret));
    return token && isLive(token) ? { tokenId: token.tokenId, appId: token.appId, appName: token.appName } : null;
  }

  secretFor(appId: number, tokenId: number | null): string | null {
    if (tokenId === null) {
      // An app that has had a token never falls back to the shared one, since its owners may have listed addresses.
      // The oldest is chosen so that a rotation changes nothing for listed executors until its overlap ends.
      return (this.#byApp.get(appId) ?? this.#byApp.get(null))?.find(isLive)?.secret ?? null;
    }
    // Whoever registered with a token since revoked must not be sent its successor.
    const token = this.#byId.get(tokenId);
    return token && isLive(token) && (token.appId ?? appId) === appId ? token.secret : null;
  }

  /** The tokens that work now, oldest first. */
  live(): ExecutorToken[] {
    return [...this.#byId.values()].filter(isLive);
  }

  /** Resolves once all that was committed before the call is known. Loads take turns, lest an older one end last. */
  refresh(): Promise<void> {
    const load = this.#refreshing.then(() => this.#load());
    this.#refreshing = load.catch(() => {});
    return load;
  }

  async #load(): Promise<void> {
    const tokens = this.#database.lookup
      .selectFrom('belfry_executor_tokens as t')
      .leftJoin('belfry_apps as a', 'a.id', 't.app_id')
      .where((where) => where.or([where('t.app_id', 'is', null), where('a.id', 'is not', null)]));
    const totals = tokens.select(({ fn }) => [
      fn.countAll().as('count'),
      fn.sum('t.id').as('ids'),
      fn.sum('t.revision').as('revisions'),
    ]);
    const stamp = JSON.stringify(await totals.execute());
    if (stamp === this.#stamp) return;
    const rows = await tokens
      .select(['t.id as tokenId', 't.app_id as appId', 'a.name as appName', 't.secret'])
      .select(['t.created_at as createdAt', 't.created_by as createdBy', 't.expires_at as expiresAt'])
      .orderBy('t.id')
      .execute();
    const unrevoked = rows.filter((row): row is typeof row & ExecutorToken => row.secret !== null);
    this.#byDigest = new Map(unrevoked.map((token) => [digestOf(token.secret), token]));
    this.#byId = new Map(unrevoked.map((token) => [token.tokenId, token]));
    this.#byApp = new Map(rows.map((row) => [row.appId, []]));
    for (const token of unrevoked) this.#byApp.get(token.appId)?.push(token);
    this.#stamp = stamp;
  }
}
