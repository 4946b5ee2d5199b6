import type { Actor } from '../engine/commands.ts';
import type { ExecutorTokens, IdentifyExecutor } from '../node/scheduler.ts';
import type { Principal } from './rights.ts';

export interface Session {
  /** The cookie's value. */
  readonly secret: string;
  readonly expiresAt: number;
}

export interface Refusal {
  /** Who was refused, such as a user's name or `executor:payments`. */
  readonly actor: string;
  readonly origin: string | null;
  /** What was asked for, such as `POST /api/callback`. Never a secret. */
  readonly target: string;
  /** A stable code that says why. */
  readonly code: string;
  readonly appId?: number | null;
}

export interface Access {
  readonly executorTokens: ExecutorTokens;
  readonly identifyExecutor: IdentifyExecutor;
  /** Null if the secret is unknown, revoked or expired, or its user is disabled. */
  authenticate(kind: 'session' | 'token', secret: string): Promise<Principal | null>;
  signIn(name: string, password: string, origin: string | null): Promise<Session>;
  signOut(principal: Principal, by: Actor): Promise<void>;
  /** Adds a refusal to the audit trail, in the background and at a bounded rate. */
  recordRefusal(refusal: Refusal): void;
  /** Throws unless the caller may give the app this hand-made list of addresses. */
  checkAddresses(principal: Principal, appId: number, addresses: readonly string[]): Promise<void>;
  close(): Promise<void>;
}
