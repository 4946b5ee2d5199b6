import type { Generated } from 'kysely';
import type { AccessTables } from './access-tables.ts';
import type { AlertTables } from './alerts/tables.ts';
import type { ImportTables } from './import-tables.ts';
import type { InsightTables } from './insights/tables.ts';

/**
 * Every table. Times are epoch milliseconds, flags are 0 or 1, and `detail` columns hold JSON for what
 * most rows lack. The comments name each table's keys; docs/architecture.md says why they are so.
 */
export interface Tables extends ImportTables, AccessTables, AlertTables, InsightTables {
  /** Key: name. Facts about the installation, such as its zone. */
  belfry_settings: { name: string; value: string };
  /** Key: name. The next free number of a sequence: `run` (runs and attempts) and `job`. */
  belfry_counters: { name: string; next_value: number };
  /** Key: id. Unique: name. */
  belfry_apps: AppRow;
  /** Key: app_id. One row per app, locked by every commit for that app. */
  belfry_leases: { app_id: number; node_id: string | null; fence: number; committed_at: number };
  /** Key: id. A node lives for as long as its row does. `expires_at` is by the database's clock. */
  belfry_nodes: { id: string; expires_at: number; status: string };
  /** Key: (app_id, address). */
  belfry_executors: ExecutorRow;
  /** Key: id. Unique: (app_id, name). Index: calendar. */
  belfry_jobs: JobRow;
  /** Key: (job_id, version). */
  belfry_job_versions: {
    job_id: number;
    version: number;
    spec: string;
    saved_at: number;
    saved_by: string;
    /** Set once job files hold this version, or have had the job deleted at it. */
    applied: 'saved' | 'deleted' | null;
  };
  /** Key: job_id. Index: (app_id, wake_at). */
  belfry_cursors: CursorRow;
  /**
   * Key: id. Unique: (listed_at, job_id, serial). Indexes: (app_id, id), (bucket, job_id, id), and
   * (state, listed_at, id, app_id, job_id), the last without succeeded runs where the database allows.
   */
  belfry_runs: RunRow;
  /** Key: id. Index: run_id. Every attempt but a run's first, which lives in the run's own row. */
  belfry_attempts: AttemptColumns & { id: number; run_id: number };
  /** Key: (run_id, name). The steps that a workflow's run has reached. */
  belfry_steps: StepRow;
  /** Key: name. For a built-in calendar, only what users have added. */
  belfry_calendars: CalendarRow;
  /** Key: (job_id, request_key). Index: created_at. Which run answered an idempotency key. */
  belfry_requests: { job_id: number; request_key: string; run_id: number; created_at: number };
  /** Key: id. Letters on their way to whichever node owns an app, or to one node. Almost always nearly empty. */
  belfry_mailbox: { id: Generated<number>; app_id: number | null; node_id: string | null; body: string };
  /** Key: (attempt_id, first_line). Index: run_id. A stretch of an attempt's log; lines count from 1. */
  belfry_logs: { attempt_id: number; first_line: number; run_id: number; line_count: number; content: string };
}

export interface AppRow {
  id: Generated<number>;
  name: string;
  title: string;
  paused: number;
  /** The most attempts under way at once, or null for no limit. */
  capacity: number | null;
  /** See `AppRecord`. */
  shadow_from: number | null;
  live_at: number | null;
  created_at: number;
}

export interface ExecutorRow {
  app_id: number;
  address: string;
  /** Its place in the app's hand-made list, or null if it is not listed. */
  listed: number | null;
  /** Its last heartbeat, or null if it is not registered. */
  beat_at: number | null;
  /** `unknown`, `reachable` or `unreachable`. */
  health: string;
  detail: string;
}

export interface JobRow {
  id: number;
  app_id: number;
  name: string;
  version: number;
  /** The current version's definition, as JSON. */
  spec: string;
  /** Copies of what lists filter by. */
  enabled: number;
  paused: number;
  description: string;
  owner: string;
  handler: string;
  /** A JSON list. */
  tags: string;
  calendar: string | null;
  /** The anchor of an interval that names none: when the schedule last changed. */
  anchor_at: number;
  created_at: number;
  updated_at: number;
  /** Set while the job is deleted. It keeps its name, history and versions. */
  archived_at: number | null;
}

export interface CursorRow {
  job_id: number;
  app_id: number;
  /** The first instant not yet recorded. */
  next_at: number | null;
  /** No later than the time by which the owner must have the job in memory. Seldom rewritten, as it is indexed. */
  wake_at: number | null;
  moved_at: number;
  detail: string | null;
}

/** All null in the row of a run that has had no attempt. */
export interface AttemptColumns {
  attempt_state: string | null;
  executor: string | null;
  sent_at: number | null;
  attempt_ended_at: number | null;
  message: string | null;
  attempt_detail: string | null;
}

export interface RunRow extends AttemptColumns {
  id: number;
  app_id: number;
  job_id: number;
  /** The id divided by `BUCKET_SIZE`. */
  bucket: number;
  /** The planned instant of a scheduled run (the last, for a range), and when any other run was asked for. */
  listed_at: number;
  /** 0 for a scheduled run and the id for any other, so that the unique key binds scheduled runs alone. */
  serial: number;
  version: number;
  cause: string;
  planned_at: number;
  state: string;
  reason: string | null;
  ended_at: number | null;
  detail: string | null;
}

export interface StepRow {
  run_id: number;
  name: string;
  state: string;
  reason: string | null;
  step_run_id: number | null;
  tries: number;
  started_at: number | null;
  ended_at: number | null;
  output: string | null;
  message: string | null;
  detail: string;
}

export interface CalendarRow {
  name: string;
  version: number;
  spec: string;
  changed_at: number;
  changed_by: string;
}
