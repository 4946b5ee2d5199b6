import type { Insertable, Kysely, Selectable } from 'kysely';
import { z } from 'zod';
import type { Actor } from '../engine/commands.ts';
import { Problem } from '../problem.ts';
import type { UserRow } from '../store/access-tables.ts';
import { type Database, StoreError } from '../store/database.ts';
import type { Tables } from '../store/tables.ts';
import { writeAudit } from './audit.ts';
import type { Passwords } from './passwords.ts';
import type { GlobalRole, Principal } from './rights.ts';

/** The user that the first start makes. */
export const ADMIN = 'admin';

export type User = Selectable<UserRow>;

/** The form in which names are stored and compared. */
export function foldName(name: string): string {
  return name.normalize('NFKC').trim().toLowerCase();
}

export const userNameSpec = z
  .string()
  .overwrite(foldName)
  .regex(/^[\p{L}\p{N}][\p{L}\p{M}\p{N}._@+' -]{0,127}$/u, "must be up to 128 letters, digits and . _ @ + ' -")
  .refine((name) => name !== 'anonymous', 'is what the audit trail calls unknown callers');

export interface UserChanges {
  readonly title?: string;
  readonly role?: GlobalRole | null;
  readonly disabled?: boolean;
  readonly password?: string;
}

export function findUser(store: Kysely<Tables>, name: string): Promise<User | undefined> {
  return store.selectFrom('belfry_users').selectAll().where('name', '=', foldName(name)).executeTakeFirst();
}

export async function getUser(store: Kysely<Tables>, name: string): Promise<User> {
  const user = await findUser(store, name);
  if (!user) throw new Problem('not-found', 'user-not-found', 'There is no such user.');
  return user;
}

/** Locks the user's row, so that changes made at once take turns and each is audited against the last. */
export async function lockUser(transaction: Kysely<Tables>, name: string): Promise<User> {
  const unchanged = transaction.updateTable('belfry_users').set((row) => ({ disabled: row.ref('disabled') }));
  await unchanged.where('name', '=', foldName(name)).execute();
  return getUser(transaction, name);
}

export async function insertUser(
  transaction: Kysely<Tables>,
  row: Pick<UserRow, 'name' | 'source'> & Partial<Insertable<UserRow>>,
  by: Actor,
): Promise<User> {
  const values = { title: '', disabled: 0, created_at: Date.now(), ...row };
  await transaction.insertInto('belfry_users').values(values).execute();
  const user = await getUser(transaction, row.name);
  await writeAudit(transaction, by, { action: 'user.create', target: user.name, after: audited(user) });
  return user;
}

/** Ends a user's sessions, apart from the one with the id `keep`. */
export async function endSessions(transaction: Kysely<Tables>, userId: number, keep: number | null): Promise<void> {
  await transaction
    .deleteFrom('belfry_credentials')
    .where('user_id', '=', userId)
    .where('kind', '=', 'session')
    .where('id', '!=', keep ?? 0)
    .execute();
}

export function isDuplicate(error: unknown): boolean {
  return error instanceof StoreError && error.failure === 'duplicate';
}

function audited({ title, source, role, disabled }: User): object {
  return { title, source, role, disabled: disabled === 1 };
}

export class Users {
  readonly #database: Database;
  readonly #passwords: Passwords;

  constructor(database: Database, passwords: Passwords) {
    this.#database = database;
    this.#passwords = passwords;
  }

  get(name: string): Promise<User> {
    return getUser(this.#database.read, name);
  }

  /** Null for the admin token, which belongs to no user. */
  async behind({ userId }: Principal): Promise<User | null> {
    const users = this.#database.read.selectFrom('belfry_users').selectAll();
    return (await users.where('id', '=', userId).executeTakeFirst()) ?? null;
  }

  list(limit: number, afterName = ''): Promise<User[]> {
    const users = this.#database.read.selectFrom('belfry_users').selectAll();
    return users.where('name', '>', afterName).orderBy('name').limit(limit).execute();
  }

  /** A user without a password cannot sign in, and serves to hold API tokens. */
  async create(name: string, { title = '', role, disabled, password }: UserChanges, by: Actor): Promise<User> {
    const password_hash = password === undefined ? null : await this.#passwords.hash(password);
    const row = {
      name,
      source: 'local',
      title,
      role: role ?? null,
      disabled: disabled ? 1 : 0,
      password_hash,
    } as const;
    try {
      return await this.#database.write.transaction().execute((transaction) => insertUser(transaction, row, by));
    } catch (error) {
      throw isDuplicate(error) ? new Problem('conflict', 'user-exists', `The user ${name} exists.`, 'name') : error;
    }
  }

  /** A new password, or disabling the user, ends every session but `keepSession`. */
  async update(name: string, changes: UserChanges, by: Actor, keepSession: number | null = null): Promise<User> {
    const { title, role, disabled, password } = changes;
    const password_hash = password === undefined ? undefined : await this.#passwords.hash(password);
    return this.#database.write.transaction().execute(async (transaction) => {
      const before = await lockUser(transaction, name);
      if (password_hash && before.source !== 'local') throw passwordKeptElsewhere(before);
      const columns = { title, role, password_hash, disabled: disabled === undefined ? undefined : Number(disabled) };
      if (Object.values(columns).every((value) => value === undefined)) return before;
      await transaction.updateTable('belfry_users').set(columns).where('id', '=', before.id).execute();
      const after = await getUser(transaction, name);
      if (password_hash || disabled) await endSessions(transaction, before.id, keepSession);
      if (password_hash) await writeAudit(transaction, by, { action: 'user.password', target: before.name });
      const change = { action: 'user.update', target: before.name, before: audited(before), after: audited(after) };
      if (JSON.stringify(change.before) !== JSON.stringify(change.after)) await writeAudit(transaction, by, change);
      return after;
    });
  }

  async delete(name: string, by: Actor): Promise<void> {
    await this.#database.write.transaction().execute(async (transaction) => {
      const user = await lockUser(transaction, name);
      if (user.name === ADMIN) {
        throw new Problem('conflict', 'built-in-user', 'The user admin can be disabled, but not deleted.');
      }
      await transaction.deleteFrom('belfry_credentials').where('user_id', '=', user.id).execute();
      await transaction.deleteFrom('belfry_members').where('user_id', '=', user.id).execute();
      await transaction.deleteFrom('belfry_users').where('id', '=', user.id).execute();
      await writeAudit(transaction, by, { action: 'user.delete', target: user.name, before: audited(user) });
    });
  }
}

export function passwordKeptElsewhere({ name, source }: User): Problem {
  return new Problem('conflict', 'external-user', `${name} signs in through ${source.toUpperCase()}, not Belfry.`);
}
