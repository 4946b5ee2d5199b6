import { createHash } from 'node:crypto';
import { writeAudit } from '../../access/audit.ts';
import { importedHash } from '../../access/passwords.ts';
import { findUser, insertUser, userNameSpec } from '../../access/users.ts';
import type { Actor } from '../../engine/commands.ts';
import type { Database } from '../../store/database.ts';
import { type AppPlan, subjectOf } from './plan-apps.ts';
import type { Notes } from './report.ts';
import type { Row } from './source/source.ts';
import { itemsIn } from './translate-job.ts';

const WELL_KNOWN = ['123456', '12345678', '123456789', '111111', 'admin', 'admin123', 'password', 'xxl-job', 'xxljob'];

/** Null for a password that anyone could guess, and for a hash that XXL-JOB did not make. */
function hashOf({ username, password }: Row): string | null {
  const hex = password?.trim().toLowerCase() ?? '';
  if (!/^([\da-f]{32}){1,2}$/.test(hex)) return null;
  const algorithm = hex.length === 32 ? 'md5' : 'sha256';
  const guessed = [...WELL_KNOWN, username ?? '', ''].some(
    (word) => createHash(algorithm).update(word).digest('hex') === hex,
  );
  return guessed ? null : importedHash(algorithm, hex);
}

/** Returns how many are new. An ordinary user may do in each of their apps what XXL-JOB let them: edit, scripts too. */
export async function importUsers(
  database: Database,
  rows: readonly Row[],
  apps: ReadonlyMap<string, AppPlan>,
  { dryRun, by, notes }: { dryRun: boolean; by: Actor; notes: Notes },
): Promise<number> {
  const added = new Set<string>();
  for (const row of rows) {
    const { data: name, error } = userNameSpec.safeParse(row.username ?? '');
    if (error) notes.add('bad-row', subjectOf('user', row), `username ${error.issues[0]?.message}`);
    else if (added.has(name) || (await findUser(database.read, name))) notes.add('user-exists', name);
    else {
      const password_hash = hashOf(row);
      if (password_hash === null) notes.add('password-reset', name);
      added.add(name);
      if (dryRun) continue;
      const role = row.role === '1' ? 'admin' : null;
      // An app that was here before is not the old server's to grant.
      const granted = itemsIn(role ? '' : row.permission).map((group) => apps.get(group));
      const appIds = new Set(granted.flatMap((app) => (app?.isOpen || app?.imported ? (app.id ?? []) : [])));
      await database.write.transaction().execute(async (transaction) => {
        const user = await insertUser(transaction, { name, source: 'local', role, password_hash }, by);
        for (const appId of appIds) {
          const member = { user_id: user.id, app_id: appId, via: 'hand', role: 'editor', scripts: 1 } as const;
          await transaction.insertInto('belfry_members').values(member).execute();
          await writeAudit(transaction, by, {
            action: 'member.set',
            appId,
            target: name,
            after: { role: 'editor', scripts: true },
          });
        }
      });
    }
  }
  return added.size;
}
