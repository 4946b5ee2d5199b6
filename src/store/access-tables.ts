import type { Generated } from 'kysely';

export interface AccessTables {
  /** Key: id. Append-only, and written in the transaction that makes the change. */
  belfry_audit: AuditRow;
}

export interface AuditRow {
  id: Generated<number>;
  at: number;
  actor: string;
  /** The client's address. */
  origin: string | null;
  /** Such as `job.save` or `run.cancel`. */
  action: string;
  app_id: number | null;
  /** What was acted on: a job's or user's name, a run's id. */
  target: string | null;
  reason: string | null;
  /** JSON. */
  before_value: string | null;
  after_value: string | null;
}
