import type { Generated } from 'kysely';

export interface AccessTables {
  /** Key: id. Indexes: at, (app_id, id), (actor, id). Append-only, and written in the transaction that makes the change. */
  belfry_audit: AuditRow;
  /** Key: id. Unique: name, and subject. */
  belfry_users: UserRow;
  /** Key: (user_id, app_id, via). Index: app_id. `via` is `hand`, or `group` for what the last sign-in reported. */
  belfry_members: { user_id: number; app_id: number; via: 'hand' | 'group'; role: string; scripts: number };
  /** Key: id. Unique: digest. Indexes: user_id, expires_at. Sessions and API tokens. */
  belfry_credentials: CredentialRow;
  /** Key: id. Index: app_id. */
  belfry_executor_tokens: ExecutorTokenRow;
  /** Key: app_id. The networks from which the app admits executors that have no token, as a JSON list. */
  belfry_tokenless: { app_id: number; networks: string };
}

export interface UserRow {
  id: Generated<number>;
  /** In lower case. */
  name: string;
  title: string;
  source: 'local' | 'oidc' | 'ldap';
  /** A digest of what the provider or directory knows the user by. Null for a local user. */
  subject: string | null;
  password_hash: string | null;
  /** The hash of the `BELFRY_ADMIN_PASSWORD` last applied, so that each value is applied only once. */
  supplied_hash: string | null;
  /** The global role given by hand, and the one that the user's groups gave at the last sign-in. */
  role: string | null;
  group_role: string | null;
  disabled: number;
  created_at: number;
  signed_in_at: number | null;
  signed_in_from: string | null;
}

export interface CredentialRow {
  id: Generated<number>;
  /** The SHA-256 of the secret, in hex. */
  digest: string;
  kind: 'session' | 'token';
  user_id: number;
  /** A token's name and scope (JSON). Null for a session. */
  name: string | null;
  scope: string | null;
  created_at: number;
  expires_at: number;
}

export interface ExecutorTokenRow {
  id: Generated<number>;
  /** Null for a token that all apps share. */
  app_id: number | null;
  /** As it is, since the server must send it. Null once revoked: the row stays, to show that the app has had one. */
  secret: string | null;
  /** Counts changes to the row, so that other nodes notice them. */
  revision: number;
  created_at: number;
  created_by: string;
  /** When the overlap with its successor ends. */
  expires_at: number | null;
}

export interface AuditRow {
  id: Generated<number>;
  at: number;
  actor: string;
  /** The client's address. */
  origin: string | null;
  /** Such as `job.edit` or `run.cancel`. */
  action: string;
  app_id: number | null;
  /** What was acted on: a job's or user's name, a run's id. */
  target: string | null;
  reason: string | null;
  /** JSON. */
  before_value: string | null;
  after_value: string | null;
}
