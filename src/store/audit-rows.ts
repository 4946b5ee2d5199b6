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

export function auditRow(
  appId: number | null,
  { at, by, action, target, before, after }: AuditEntry,
): Insertable<AuditRow> {
  const json = (value: unknown): string | null =>
    value === null || value === undefined ? null : JSON.stringify(value);
  const { name: actor, origin, reason } = by;
  return {
    at,
    actor,
    origin,
    reason,
    action,
    app_id: appId,
    target,
    before_value: json(before),
    after_value: json(after),
  };
}

export function auditValues(appId: number, entry: AuditEntry): Value[] {
  const row = auditRow(appId, entry);
  return AUDIT_COLUMNS.map((column) => row[column] ?? null);
}
