import type { Generated } from 'kysely';

/** In a silence's `job_id`, every job of the app. */
export const NONE = 0;

export interface AlertTables {
  /** Key: id. What one commit had to say of one app's jobs, as a JSON list. Almost always nearly empty. */
  belfry_trouble_notes: { id: Generated<number>; app_id: number; notes: string };
  /** Key: job_id. Index: due_at. By when a job with `successWithin` must next succeed. */
  belfry_deadlines: { job_id: number; due_at: number | null };
  /** One row. Every change to incidents raises `turn`, which voids any change that was planned before. */
  belfry_incident_turn: { id: number; turn: number; next_id: number };
  /** Key: id. Indexes: (subject, id), (resolved_at, kind), (notice_at, app_id), (app_id, id). */
  belfry_incidents: IncidentRow;
  /** Key: app_id. An app's alert settings, as JSON. */
  belfry_alert_settings: { app_id: number; settings: string };
  /** Key: (app_id, job_id). */
  belfry_silences: { app_id: number; job_id: number; ends_at: number; created_by: string; comment: string };
  /** Key: id. Unique: name. `spec` is JSON, and holds secrets. */
  belfry_channels: { id: Generated<number>; name: string; spec: string; updated_at: number };
  /** Key: id. Indexes: (state, channel_id, id), (channel_id, id). Both the queue and the delivery log. */
  belfry_messages: MessageRow;
}

export interface IncidentRow {
  id: number;
  app_id: number;
  job_id: number | null;
  /** What it is about, such as `job:7`. A subject has at most one open incident. */
  subject: string;
  kind: string;
  opened_at: number;
  resolved_at: number | null;
  /** The next message about it, and when that is due. */
  notice: string | null;
  notice_at: number | null;
  detail: string;
}

export interface MessageRow {
  id: Generated<number>;
  channel_id: number;
  /** `pending`, `sent` or `failed`. */
  state: string;
  tries: number;
  /** When it may next be tried. While it is being sent, when the sender's claim runs out. */
  due_at: number;
  created_at: number;
  ended_at: number | null;
  error: string | null;
  content: string;
}
