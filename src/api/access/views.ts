/** Records as the API shows them. Secrets and hashes stop here. */
import type { AuditEntry } from '../../access/audit.ts';
import type { ApiToken } from '../../access/credentials.ts';
import type { ExecutorToken } from '../../access/keyring.ts';
import type { GlobalRole } from '../../access/rights.ts';
import { isWeak } from '../../access/secrets.ts';
import type { User } from '../../access/users.ts';
import { iso } from '../rest/convert.ts';
import type { AuditEntryView, ExecutorTokenView, TokenView, UserView } from './schemas.ts';

export function showUser(user: User): UserView {
  return {
    name: user.name,
    title: user.title,
    source: user.source,
    role: user.role as GlobalRole | null,
    groupRole: user.group_role as GlobalRole | null,
    disabled: user.disabled === 1,
    hasPassword: user.password_hash !== null,
    createdAt: iso(user.created_at),
    signedInAt: iso(user.signed_in_at),
  };
}

export function showToken({ id, user, name, rights, apps, createdAt, expiresAt }: ApiToken): TokenView {
  return { id, user, name, rights, apps, createdAt: iso(createdAt), expiresAt: iso(expiresAt) };
}

export function showExecutorToken(token: ExecutorToken): ExecutorTokenView {
  return {
    id: token.tokenId,
    createdAt: iso(token.createdAt),
    createdBy: token.createdBy,
    expiresAt: iso(token.expiresAt),
    weak: isWeak(token.secret),
  };
}

export function showAuditEntry(entry: AuditEntry): AuditEntryView {
  const { at, before, after } = entry;
  return { ...entry, at: iso(at), before: JSON.parse(before ?? 'null'), after: JSON.parse(after ?? 'null') };
}
