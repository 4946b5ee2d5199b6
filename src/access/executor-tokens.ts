/** Making and ending executor tokens. An `appId` of null means the token that all apps share. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { Kysely } from 'kysely';
import type { Actor } from '../engine/commands.ts';
import { Problem } from '../problem.ts';
import type { Database } from '../store/database.ts';
import type { ExecutorRow, Tables } from '../store/tables.ts';
import { writeAudit } from './audit.ts';
import type { ExecutorToken, Keyring } from './keyring.ts';
import type { Principal } from './rights.ts';
import { newSecret } from './secrets.ts';

/** How often each node looks for changes to the tokens. */
export const REFRESH_MS = 1000;
/** How long a change is given to reach every node. */
const SPREAD_MS = 3 * REFRESH_MS;

export const newExecutorSecret = (): string => newSecret('bfx');

const ofApp = (appId: number | null) => ['app_id', appId === null ? 'is' : '=', appId] as const;

/** Adds a token. Its predecessors work for `overlapMs` more at most. */
export async function rotateToken(
  transaction: Kysely<Tables>,
  { appId, secret, overlapMs }: { appId: number | null; secret: string; overlapMs: number },
  by: Actor,
): Promise<void> {
  const now = Date.now();
  const overlapEndsAt = now + overlapMs;
  await transaction
    .updateTable('belfry_executor_tokens')
    .set((row) => ({
      expires_at: overlapEndsAt,
      revision: row('revision', '+', 1),
      // Erased, so that it ends at once even on a node whose clock is behind.
      secret: overlapMs === 0 ? null : undefined,
    }))
    .where(...ofApp(appId))
    .where((where) => where.or([where('expires_at', 'is', null), where('expires_at', '>', overlapEndsAt)]))
    .execute();
  await transaction
    .insertInto('belfry_executor_tokens')
    .values({ app_id: appId, secret, revision: 0, created_at: now, created_by: by.name })
    .execute();
  const { id } = await transaction
    .selectFrom('belfry_executor_tokens')
    .select((row) => row.fn.max('id').as('id'))
    .where('secret', '=', secret)
    .executeTakeFirstOrThrow();
  await writeAudit(transaction, by, { action: 'executor-token.create', appId, target: `${id}`, after: { overlapMs } });
}

export class ExecutorTokenChanges {
  readonly #database: Database;
  readonly #keyring: Keyring;

  constructor(database: Database, keyring: Keyring) {
    this.#database = database;
    this.#keyring = keyring;
  }

  async list(appId: number | null): Promise<ExecutorToken[]> {
    await this.#keyring.refresh();
    return this.#keyring.live().filter((token) => token.appId === appId);
  }

  async rotate(appId: number | null, overlapMs: number, by: Actor, supplied?: string): Promise<ExecutorToken> {
    const secret = supplied ?? newExecutorSecret();
    await this.#keyring.refresh();
    if (this.#keyring.identify(secret)) {
      throw new Problem('conflict', 'token-in-use', 'Another executor token has this secret.', 'secret');
    }
    await this.#change((transaction) => rotateToken(transaction, { appId, secret, overlapMs }, by));
    const token = this.#keyring.live().find((each) => each.secret === secret);
    if (!token) throw new Problem('conflict', 'token-replaced', 'Someone replaced the new token at once.');
    return token;
  }

  revoke(appId: number | null, id: number, by: Actor): Promise<void> {
    return this.#change(async (transaction) => {
      const { numUpdatedRows } = await transaction
        .updateTable('belfry_executor_tokens')
        .set((row) => ({ secret: null, revision: row('revision', '+', 1) }))
        .where('id', '=', id)
        .where(...ofApp(appId))
        .where('secret', 'is not', null)
        .executeTakeFirstOrThrow();
      if (!numUpdatedRows) throw new Problem('not-found', 'token-not-found', 'There is no such token.');
      await writeAudit(transaction, by, { action: 'executor-token.revoke', appId, target: `${id}` });
    });
  }

  /** Forgets the app's own tokens. Its list must be empty, as whatever is listed next is sent the shared token. */
  returnToShared(appId: number, by: Actor): Promise<void> {
    return this.#change(async (transaction) => {
      // An address taken off the list keeps its row, and is still called, until its last attempt ends.
      const executors = await executorsOf(transaction, appId);
      if (executors.some(({ listed, beat_at }) => listed !== null || beat_at === null)) {
        const message = "Empty the app's list of addresses and let their runs end: they would get the shared token.";
        throw new Problem('conflict', 'addresses-listed', message);
      }
      await transaction.deleteFrom('belfry_executor_tokens').where('app_id', '=', appId).execute();
      await writeAudit(transaction, by, { action: 'executor-token.forget', appId, target: null });
    });
  }

  /**
   * Only an administrator may add an address that would receive the shared token. That holds while the shared token
   * is switched off too, since it can be switched on again.
   */
  async checkAddresses(principal: Principal, appId: number, addresses: readonly string[]): Promise<void> {
    if (principal.can('admin')) return;
    const { read, kind } = this.#database;
    const listed = new Set((await executorsOf(read, appId)).flatMap((row) => (row.listed === null ? [] : row.address)));
    if (addresses.every((address) => listed.has(address))) return;
    const own = read.selectFrom('belfry_executor_tokens').select('created_at').where('app_id', '=', appId);
    const first = await own.orderBy('id').limit(1).executeTakeFirst();
    if (!first) {
      const message =
        'A listed address would be sent the executor token that all apps share, so only an administrator may add ' +
        'one. Or first give the app an executor token of its own.';
      throw new Problem('forbidden', 'shared-token', message, 'addresses');
    }
    // The node that owns the app would send the shared token until it has heard of the app's first.
    const unheardMs = Math.min(SPREAD_MS, first.created_at + SPREAD_MS - Date.now());
    if (kind !== 'sqlite' && unheardMs > 0) await sleep(unheardMs);
    await this.#keyring.refresh();
  }

  async #change(change: (transaction: Kysely<Tables>) => Promise<void>): Promise<void> {
    await this.#database.write.transaction().execute(change);
    await this.#keyring.refresh();
  }
}

function executorsOf(store: Kysely<Tables>, appId: number): Promise<ExecutorRow[]> {
  return store.selectFrom('belfry_executors').selectAll().where('app_id', '=', appId).execute();
}
