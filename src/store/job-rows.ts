/** Between the engine's jobs and executors and their rows. */
import type { JobSpec } from '../engine/job-spec.ts';
import type { ExecutorRecord, Health, JobRecord } from '../engine/records.ts';
import type { Value } from './database.ts';
import { readSpec } from './queries/stored-spec.ts';
import type { CursorRow, ExecutorRow, JobRow } from './tables.ts';

export const JOB_COLUMNS = [
  'id',
  'app_id',
  'name',
  'version',
  'spec',
  'enabled',
  'paused',
  'description',
  'owner',
  'handler',
  'tags',
  'calendar',
  'anchor_at',
  'created_at',
  'updated_at',
  'archived_at',
] as const;
export const CURSOR_COLUMNS = ['job_id', 'app_id', 'next_at', 'wake_at', 'moved_at', 'detail'] as const;
export const EXECUTOR_COLUMNS = ['app_id', 'address', 'listed', 'beat_at', 'health', 'detail'] as const;

export function jobValues(appId: number, job: JobRecord): Value[] {
  const { id, name, version, spec, paused, anchorAt, createdAt, updatedAt, archivedAt } = job;
  const { enabled, description, owner, handler = '', tags, schedule } = spec;
  const filters = [
    Number(enabled),
    Number(paused),
    description,
    owner,
    handler,
    JSON.stringify(tags),
    schedule?.calendar ?? null,
  ];
  return [id, appId, name, version, JSON.stringify(spec), ...filters, anchorAt, createdAt, updatedAt, archivedAt];
}

export function cursorValues(appId: number, { id, cursor }: JobRecord): Value[] {
  const { nextAt, wakeAt, movedAt, pausedFrom, spent, lingering, trouble } = cursor;
  const plain = pausedFrom === null && spent === null && lingering === null && !trouble;
  return [id, appId, nextAt, wakeAt, movedAt, plain ? null : JSON.stringify({ pausedFrom, spent, lingering, trouble })];
}

/** A definition that was damaged in the database loses its schedule, so the job records the fault at its next instant. */
export function specFromText(text: string): JobSpec {
  const { spec, fault } = readSpec(text);
  return fault === null ? spec : { ...spec, schedule: undefined };
}

export function jobFromRow(row: JobRow & Omit<CursorRow, 'job_id'>): JobRecord {
  const {
    pausedFrom = null,
    spent = null,
    lingering = null,
    trouble = null,
  } = row.detail === null ? {} : JSON.parse(row.detail);
  return {
    id: row.id,
    name: row.name,
    version: row.version,
    spec: specFromText(row.spec),
    paused: row.paused === 1,
    anchorAt: row.anchor_at,
    createdAt: row.created_at,
    updatedAt: row.updated_at,
    archivedAt: row.archived_at,
    cursor: { nextAt: row.next_at, wakeAt: row.wake_at, movedAt: row.moved_at, pausedFrom, spent, lingering, trouble },
  };
}

export function executorValues(appId: number, executor: ExecutorRecord): Value[] {
  const { address, listed, beatAt, health, registration, trouble, traits, witness, drained } = executor;
  return [appId, address, listed, beatAt, health, JSON.stringify({ registration, trouble, traits, witness, drained })];
}

export function executorFromRow(row: ExecutorRow): ExecutorRecord {
  const { address, listed } = row;
  return { address, listed, beatAt: row.beat_at, health: row.health as Health, ...JSON.parse(row.detail) };
}
