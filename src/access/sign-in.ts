import type { Kysely } from 'kysely';
import type { Actor } from '../engine/commands.ts';
import { Problem } from '../problem.ts';
import type { Settings } from '../settings.ts';
import type { Database } from '../store/database.ts';
import type { Tables } from '../store/tables.ts';
import { writeAudit } from './audit.ts';
import { type Session, startSession } from './credentials.ts';
import { grantsOfGroups } from './group-roles.ts';
import { type Guess, GuessLimits } from './guess-limits.ts';
import { applyGroupGrants } from './members.ts';
import { isImported, MAX_PASSWORD_LENGTH, type Passwords } from './passwords.ts';
import type { Refusal } from './refusals.ts';
import { digestOf } from './secrets.ts';
import { Turns } from './turns.ts';
import {
  findUser,
  foldName,
  insertUser,
  isDuplicate,
  passwordKeptElsewhere,
  type User,
  userNameSpec,
} from './users.ts';

/** A person for whom a provider or a directory vouches. */
export interface ExternalUser {
  readonly source: 'oidc' | 'ldap';
  /** What the source knows them by, and never gives to another. */
  readonly subject: string;
  readonly name: string;
  readonly title: string;
  readonly groups: readonly string[];
}

/** Null if the directory does not know the name, or the password is wrong. */
export type AskDirectory = (name: string, password: string) => Promise<ExternalUser | null>;

export interface SignInParts {
  readonly database: Database;
  readonly settings: Settings;
  readonly passwords: Passwords;
  readonly askDirectory: AskDirectory | null;
  readonly recordRefusal: (refusal: Refusal) => void;
}

const MAX_WAITING = 64;
const MAX_TITLE = 255;

const wrongPassword = (): Problem => new Problem('unauthenticated', 'wrong-password', 'Wrong user name or password.');

export class SignIn {
  readonly #parts: SignInParts;
  readonly #limits = new GuessLimits();
  // Apart, so that a directory that hangs keeps no local user out.
  readonly #localTurns = new Turns(1, MAX_WAITING);
  readonly #directoryTurns = new Turns(4, MAX_WAITING);

  constructor(parts: SignInParts) {
    this.#parts = parts;
  }

  /** A local user's name is never looked up in the directory. */
  async withPassword(typedName: string, password: string, origin: string | null, remember = false): Promise<Session> {
    const { database, askDirectory } = this.#parts;
    const name = userNameSpec.safeParse(typedName).data;
    const user = name === undefined ? undefined : await findUser(database.read, name);
    // An unknown name stays out of the audit trail: it is often a password typed in the wrong box.
    return this.#audited(user?.name, origin, async () => {
      if (name === undefined || password === '' || password.length > MAX_PASSWORD_LENGTH) throw wrongPassword();
      const guess = guessAt(name, user, origin);
      if (askDirectory && (!user || user.source === 'ldap')) {
        const person = await this.#limited(this.#directoryTurns, guess, () => askDirectory(name, password));
        if (person) return this.#admitExternal(person, origin, remember);
      } else if ((await this.#matches(guess, password, user)) && user) {
        const password_hash = isImported(user.password_hash) && (await this.#parts.passwords.hash(password));
        return database.write.transaction().execute(async (transaction) => {
          const session = await this.#admit(transaction, user, origin, remember);
          const users = transaction.updateTable('belfry_users').where('id', '=', user.id);
          if (password_hash) await users.set({ password_hash }).execute();
          return session;
        });
      }
      throw wrongPassword();
    });
  }

  /** `vouch` asks the provider who has come back from it. */
  async withProvider(vouch: () => Promise<ExternalUser>, origin: string | null): Promise<Session> {
    const person = await this.#audited(undefined, origin, vouch);
    return this.#audited(foldName(person.name), origin, () => this.#admitExternal(person, origin, false));
  }

  /** Throws unless this is the user's password. Wrong guesses count as they do at sign-in. */
  async confirmPassword(user: User, password: string, origin: string | null): Promise<void> {
    if (user.source !== 'local') throw passwordKeptElsewhere(user);
    if (await this.#matches(guessAt(user.name, user, origin), password, user)) return;
    throw new Problem('forbidden', 'wrong-password', 'The current password is wrong.', 'current');
  }

  #matches(guess: Guess, password: string, user: User | undefined): Promise<boolean> {
    const hash = user && !user.disabled ? user.password_hash : null;
    return this.#limited(this.#localTurns, guess, () => this.#parts.passwords.matches(password, hash));
  }

  /** Checks the limits again when the guess has its turn, so that sending many at once gains nothing. */
  #limited<T>(turns: Turns, guess: Guess, check: () => Promise<T>): Promise<T> {
    this.#limits.check(guess);
    return turns.take(async () => {
      this.#limits.check(guess);
      const outcome = await check();
      if (!outcome) this.#limits.countWrong(guess);
      return outcome;
    });
  }

  async #audited<T>(name: string | undefined, origin: string | null, step: () => Promise<T>): Promise<T> {
    try {
      return await step();
    } catch (error) {
      // The caller is not yet known to be the user that it names.
      const refusal = { actor: 'anonymous', origin, target: name ? `sign-in as ${name}` : 'sign-in' };
      if (error instanceof Problem) this.#parts.recordRefusal({ ...refusal, code: error.code });
      throw error;
    }
  }

  async #admitExternal(person: ExternalUser, origin: string | null, remember: boolean): Promise<Session> {
    const { database, settings } = this.#parts;
    const { id } = await findOrEnrol(database, person, origin);
    const grants = grantsOfGroups(settings.groupRoles, person.groups);
    return database.write.transaction().execute(async (transaction) => {
      const title = person.title.slice(0, MAX_TITLE);
      await transaction.updateTable('belfry_users').set({ title }).where('id', '=', id).execute();
      const user = await transaction.selectFrom('belfry_users').selectAll().where('id', '=', id).executeTakeFirst();
      if (!user || user.disabled) throw new Problem('unauthenticated', 'user-disabled', 'This user is disabled.');
      await applyGroupGrants(transaction, user, grants, actor(user.name, origin));
      return this.#admit(transaction, user, origin, remember);
    });
  }

  async #admit(transaction: Kysely<Tables>, user: User, origin: string | null, remember: boolean): Promise<Session> {
    // The user may have been disabled, or the password changed, while it was being checked.
    const { numUpdatedRows } = await transaction
      .updateTable('belfry_users')
      .set({ signed_in_at: Date.now(), signed_in_from: origin })
      .where('id', '=', user.id)
      .where('disabled', '=', 0)
      .where('password_hash', user.password_hash === null ? 'is' : '=', user.password_hash)
      .executeTakeFirstOrThrow();
    if (!numUpdatedRows) throw wrongPassword();
    const change = { action: 'session.start', target: user.name, after: { source: user.source } };
    await writeAudit(transaction, actor(user.name, origin), change);
    const { sessionLifetime, rememberLifetime } = this.#parts.settings;
    return startSession(transaction, user.id, Math.max(sessionLifetime, remember ? rememberLifetime : 0));
  }
}

function actor(name: string, origin: string | null): Actor {
  return { name, origin, reason: null };
}

function guessAt(name: string, user: User | undefined, origin: string | null): Guess {
  const account = digestOf(`${name} ${user?.password_hash}`);
  return { account, origin: origin ?? '', familiar: origin !== null && user?.signed_in_from === origin };
}

/** A name that is taken is refused, never linked: at many providers people choose their own. */
async function findOrEnrol(database: Database, person: ExternalUser, origin: string | null): Promise<User> {
  const { source } = person;
  const subject = digestOf(`${source} ${person.subject}`);
  const bySubject = database.read.selectFrom('belfry_users').selectAll().where('subject', '=', subject);
  const known = await bySubject.executeTakeFirst();
  if (known) return known;
  const { data: name, error } = userNameSpec.safeParse(person.name);
  if (error) throw new Problem('unauthenticated', 'unusable-name', `The user's name ${error.issues[0]?.message}.`);
  try {
    const by = actor(name, origin);
    return await database.write.transaction().execute((store) => insertUser(store, { name, source, subject }, by));
  } catch (failure) {
    if (!isDuplicate(failure)) throw failure;
    const enrolledMeanwhile = await bySubject.executeTakeFirst();
    if (enrolledMeanwhile) return enrolledMeanwhile;
    throw new Problem('conflict', 'name-taken', `Another user is named ${name}. An administrator can delete that one.`);
  }
}
