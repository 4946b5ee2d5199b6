/** Access control, put together: who callers are, what they may do, and the record of it. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import type { Actor } from '../engine/commands.ts';
import type { ExecutorTokens, IdentifyExecutor } from '../node/scheduler.ts';
import type { Settings } from '../settings.ts';
import type { Database } from '../store/database.ts';
import { AuditTrail } from './audit.ts';
import { Credentials, type Session } from './credentials.ts';
import { ExecutorTokenChanges, REFRESH_MS } from './executor-tokens.ts';
import { applyAdminPassword, ensureAdmin, ensureSharedToken } from './first-secrets.ts';
import { Keyring } from './keyring.ts';
import { Members } from './members.ts';
import type { OidcProvider } from './oidc.ts';
import { Passwords } from './passwords.ts';
import { type Refusal, Refusals } from './refusals.ts';
import type { Principal } from './rights.ts';
import { type AskDirectory, SignIn } from './sign-in.ts';
import { Tokenless } from './tokenless.ts';
import { Users } from './users.ts';
import { standingWarnings, type Warning } from './warnings.ts';

export type { Refusal, Session };

export interface Access {
  readonly executorTokens: ExecutorTokens;
  readonly identifyExecutor: IdentifyExecutor;
  /** What this start generated. Show it at once, before anything else can fail: it is never available again. */
  readonly firstStartSecrets: { readonly adminPassword: string | null; readonly executorToken: string | null };
  /** Null if the secret is unknown, revoked or expired, or its user is disabled. */
  authenticate(kind: 'session' | 'token', secret: string): Promise<Principal | null>;
  signIn(name: string, password: string, origin: string | null, remember?: boolean): Promise<Session>;
  signOut(principal: Principal, by: Actor): Promise<void>;
  /** Adds a refusal to the audit trail, in the background and at a bounded rate. */
  recordRefusal(refusal: Refusal): void;
  /** Throws unless the caller may give the app this hand-made list of addresses. */
  checkAddresses(principal: Principal, appId: number, addresses: readonly string[]): Promise<void>;
  /** Each is also logged at start. */
  warnings(): Warning[];
  close(): Promise<void>;

  // The parts that the routes for access control work with. They check no rights unless they take a principal.
  readonly users: Users;
  readonly members: Members;
  readonly credentials: Credentials;
  readonly executorTokenChanges: ExecutorTokenChanges;
  readonly tokenless: Tokenless;
  readonly audit: AuditTrail;
  readonly signIns: SignIn;
  readonly oidc: OidcProvider | null;
}

export interface AccessOptions {
  readonly database: Database;
  readonly settings: Settings;
  readonly log: Pick<Logger, 'warn' | 'error'>;
}

const FLUSH_MS = 250;
const PRUNE_MS = 3_600_000;
const BETWEEN_BATCHES_MS = 100;

export async function openAccess({ database, settings, log }: AccessOptions): Promise<Access> {
  const passwords = new Passwords();
  const keyring = new Keyring(database);
  const refusals = new Refusals(database);
  const audit = new AuditTrail(database);
  const credentials = new Credentials(database, settings.adminToken);
  const executorTokenChanges = new ExecutorTokenChanges(database, keyring);
  const tokenless = new Tokenless(database);
  const recordRefusal = (refusal: Refusal): void => refusals.record(refusal);
  const askDirectory: AskDirectory | null = settings.ldapUrl
    ? async (name, password) => (await import('./ldap.ts')).askDirectory(settings, log, name, password)
    : null;
  const signIns = new SignIn({ database, settings, passwords, askDirectory, recordRefusal });
  const oidc = settings.oidcIssuer ? new (await import('./oidc.ts')).OidcProvider(settings, log) : null;

  const { adminPassword: supplied, auditRetention } = settings;
  const executorToken = await ensureSharedToken(database, keyring, settings.executorToken);
  await Promise.all([keyring.refresh(), tokenless.refresh()]);
  const adminPassword = await ensureAdmin(database, passwords, supplied !== undefined);
  for (const { code, message } of standingWarnings(settings, keyring)) log.warn({ code }, message);

  // Sign-ins wait for this, and try it again if it failed.
  let applying: Promise<void> | undefined;
  function applySuppliedPassword(): Promise<void> {
    if (supplied === undefined) return Promise.resolve();
    applying ??= applyAdminPassword(database, passwords, supplied).catch((error) => {
      applying = undefined;
      throw error;
    });
    return applying;
  }

  const closing = new AbortController();
  const pause = (ms: number): Promise<unknown> => sleep(ms, null, { signal: closing.signal }).catch(() => {});
  /** Logs the first failure of a series only, since the database may be down for long. */
  async function repeat(duty: string, everyMs: number, work: () => Promise<void>): Promise<void> {
    for (let failing = false; !closing.signal.aborted; await pause(everyMs)) {
      try {
        await work();
        failing = false;
      } catch (error) {
        if (!failing) log.warn({ cause: String(error) }, `could not ${duty}; will try again`);
        failing = true;
      }
    }
  }
  // On SQLite no other node changes these, and this one refreshes them whenever it does.
  const refreshMs = database.kind === 'sqlite' ? 5 * REFRESH_MS : REFRESH_MS;
  const duties = [
    repeat('apply BELFRY_ADMIN_PASSWORD', PRUNE_MS, applySuppliedPassword),
    repeat('refresh executor tokens', refreshMs, () => keyring.refresh()),
    repeat('refresh admitted networks', refreshMs, () => tokenless.refresh()),
    repeat('store refusals', FLUSH_MS, () => refusals.flush()),
    repeat('remove what has expired', PRUNE_MS, async () => {
      await credentials.prune();
      await forgetDeletedApps(database);
      while (auditRetention > 0 && !closing.signal.aborted && (await audit.prune(Date.now() - auditRetention))) {
        await pause(BETWEEN_BATCHES_MS);
      }
    }),
  ];

  return {
    executorTokens: keyring,
    identifyExecutor: (token) => keyring.identify(token),
    firstStartSecrets: { adminPassword, executorToken },
    authenticate: (kind, secret) => credentials.authenticate(kind, secret),
    async signIn(name, password, origin, remember) {
      await applySuppliedPassword();
      return signIns.withPassword(name, password, origin, remember);
    },
    signOut: (principal, by) => credentials.endSession(principal, by),
    recordRefusal,
    checkAddresses: (principal, appId, addresses) => executorTokenChanges.checkAddresses(principal, appId, addresses),
    warnings: () => standingWarnings(settings, keyring),
    async close() {
      closing.abort();
      await Promise.all(duties);
      await refusals.flush(true).catch((error) => log.warn({ cause: String(error) }, 'could not store refusals'));
    },
    users: new Users(database, passwords),
    members: new Members(database),
    credentials,
    executorTokenChanges,
    tokenless,
    audit,
    signIns,
    oidc,
  };
}

/** Tidiness only: ids are never used again, so these rows give nothing. */
async function forgetDeletedApps({ write }: Database): Promise<void> {
  const apps = write.selectFrom('belfry_apps').select('id');
  for (const table of ['belfry_members', 'belfry_executor_tokens', 'belfry_tokenless'] as const) {
    await write.deleteFrom(table).where('app_id', 'is not', null).where('app_id', 'not in', apps).execute();
  }
}
