/**
 * The admin's password and the shared executor token: generated at first start, or supplied in the settings.
 * A supplied value is applied once, when it differs from the last, so a restart undoes no later change.
 * Each step is a conditional write, so of nodes that start together exactly one takes it.
 */
import type { Kysely } from 'kysely';
import { Problem } from '../problem.ts';
import type { Database } from '../store/database.ts';
import type { Tables } from '../store/tables.ts';
import { SYSTEM, writeAudit } from './audit.ts';
import { newExecutorSecret, rotateToken } from './executor-tokens.ts';
import type { Keyring } from './keyring.ts';
import type { Passwords } from './passwords.ts';
import { digestOf } from './secrets.ts';
import { ADMIN, endSessions, findUser, getUser, insertUser, isDuplicate } from './users.ts';

/** The stored setting that holds the digest of the shared token last supplied or generated at start. */
const APPLIED_TOKEN = 'applied-executor-token';

/** Runs a transaction, and says whether it took its step before another node did. */
async function win(database: Database, step: (transaction: Kysely<Tables>) => Promise<boolean>): Promise<boolean> {
  try {
    return await database.write.transaction().execute(step);
  } catch (error) {
    if (isDuplicate(error)) return false;
    throw error;
  }
}

/** Makes the user admin if there is none. Returns the password, if this call generated it. */
export async function ensureAdmin(database: Database, passwords: Passwords, supplied: boolean): Promise<string | null> {
  if (await findUser(database.read, ADMIN)) return null;
  const generated = supplied ? null : await passwords.generate();
  const admin = { name: ADMIN, source: 'local', role: 'admin', password_hash: generated?.hash ?? null } as const;
  const won = await win(database, async (transaction) => Boolean(await insertUser(transaction, admin, SYSTEM)));
  return won && generated ? generated.password : null;
}

/** Takes a slow hash or two, so start-up does not wait for it. */
export async function applyAdminPassword(database: Database, passwords: Passwords, password: string): Promise<void> {
  const { id, supplied_hash: applied } = await getUser(database.read, ADMIN);
  if (applied !== null && (await passwords.matches(password, applied))) return;
  const hash = await passwords.hash(password);
  await database.write.transaction().execute(async (transaction) => {
    const { numUpdatedRows } = await transaction
      .updateTable('belfry_users')
      .set({ password_hash: hash, supplied_hash: hash })
      .where('id', '=', id)
      .where('supplied_hash', applied === null ? 'is' : '=', applied)
      .executeTakeFirstOrThrow();
    if (!numUpdatedRows) return;
    await endSessions(transaction, id, null);
    await writeAudit(transaction, SYSTEM, { action: 'user.password', target: ADMIN });
  });
}

/** Returns the shared token, if this call generated it. A newly supplied one ends its predecessors at once. */
export async function ensureSharedToken(
  database: Database,
  keyring: Keyring,
  supplied: string | undefined,
): Promise<string | null> {
  const stored = database.read.selectFrom('belfry_settings').select('value').where('name', '=', APPLIED_TOKEN);
  const applied = (await stored.executeTakeFirst())?.value;
  const secret = supplied ?? newExecutorSecret();
  const value = digestOf(secret);
  if (applied !== undefined && (supplied === undefined || applied === value)) return null;
  await keyring.refresh();
  const known = keyring.identify(secret);
  if (known?.appName) {
    throw new Problem('invalid', 'invalid-setting', `BELFRY_EXECUTOR_TOKEN is a token of the app ${known.appName}`);
  }
  const won = await win(database, async (transaction) => {
    if (applied === undefined) {
      await transaction.insertInto('belfry_settings').values({ name: APPLIED_TOKEN, value }).execute();
    } else {
      const marker = transaction.updateTable('belfry_settings').set({ value }).where('name', '=', APPLIED_TOKEN);
      if (!(await marker.where('value', '=', applied).executeTakeFirstOrThrow()).numUpdatedRows) return false;
    }
    if (!known) await rotateToken(transaction, { appId: null, secret, overlapMs: 0 }, SYSTEM);
    return true;
  });
  return won && supplied === undefined ? secret : null;
}
