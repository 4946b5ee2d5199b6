import type { Insertable } from 'kysely';
import type { AuditEntry } from '../engine/records.ts';
import type { AuditRow } from './access-tables.ts';
import type { Value } from './database.ts';

export const AUDIT_COLUMNS = [
  'at',
  'actor',
  'origin',
  'reason',
  'action',
  'app_id',
  'target',
  'before_value',
  'after_value',
] as const;

/** The width of the columns for names, targets and addresses. Refused requests can carry longer ones. */
const MAX_NAME = 255;

export function auditRow(
  appId: number | null,
  { at, by, action, target, before, after }: Omit<AuditEntry, 'target'> & { target: string | null },
): Insertable<AuditRow> {
  return {
    at,
    actor: by.name.slice(0, MAX_NAME),
    origin: by.origin?.slice(0, MAX_NAME) ?? null,
    reason: by.reason,
    action,
    app_id: appId,
    target: target?.slice(0, MAX_NAME) ?? null,
    before_value: before ? JSON.stringify(before) : null,
    after_value: after ? JSON.stringify(after) : null,
  };
}

export function auditValues(appId: number, entry: AuditEntry): Value[] {
  const row = auditRow(appId, entry);
  return AUDIT_COLUMNS.map((column) => row[column] ?? null);
}
