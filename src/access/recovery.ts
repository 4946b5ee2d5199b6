import { Problem } from '../problem.ts';
import type { Database } from '../store/database.ts';
import { Passwords, passwordSpec, randomPassword } from './passwords.ts';
import { ADMIN, foldName, Users } from './users.ts';

/** Sets a password and enables the user. The user admin is also made an administrator again. Returns the password. */
export async function recoverUser(database: Database, name: string, password = randomPassword()): Promise<string> {
  const { error } = passwordSpec.safeParse(password);
  if (error) throw new Problem('invalid', 'weak-password', `The password ${error.issues[0]?.message}.`);
  const role = foldName(name) === ADMIN ? 'admin' : undefined;
  const by = { name: 'belfry:reset-password', origin: null, reason: null };
  await new Users(database, new Passwords()).update(name, { password, role, disabled: false }, by);
  return password;
}
