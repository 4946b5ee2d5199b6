import { generatedId, integer, type Migration, name, nullable, text, varchar, word } from './schema.ts';

const address = varchar(255);
const nodeId = varchar(255);

const attemptColumns = {
  attempt_state: nullable(word),
  executor: nullable(address),
  sent_at: nullable(integer),
  attempt_ended_at: nullable(integer),
  message: nullable(text),
  attempt_detail: nullable(text),
};

export const scheduling: Migration = {
  tables: {
    belfry_settings: { columns: { name, value: text }, key: ['name'] },
    belfry_counters: { columns: { name, next_value: integer }, key: ['name'] },
    belfry_apps: {
      columns: {
        id: generatedId,
        name,
        title: text,
        paused: integer,
        capacity: nullable(integer),
        shadow_from: nullable(integer),
        live_at: nullable(integer),
        created_at: integer,
      },
      key: ['id'],
      indexes: { name: { columns: ['name'], unique: true } },
    },
    belfry_leases: {
      columns: { app_id: integer, node_id: nullable(nodeId), fence: integer, committed_at: integer },
      key: ['app_id'],
    },
    belfry_nodes: { columns: { id: nodeId, expires_at: integer, status: text }, key: ['id'] },
    belfry_executors: {
      columns: {
        app_id: integer,
        address,
        listed: nullable(integer),
        beat_at: nullable(integer),
        health: word,
        detail: text,
      },
      key: ['app_id', 'address'],
    },
    belfry_jobs: {
      columns: {
        id: integer,
        app_id: integer,
        name,
        version: integer,
        spec: text,
        enabled: integer,
        paused: integer,
        description: text,
        owner: varchar(255),
        handler: varchar(255),
        tags: text,
        calendar: nullable(name),
        anchor_at: integer,
        created_at: integer,
        updated_at: integer,
        archived_at: nullable(integer),
      },
      key: ['id'],
      indexes: {
        name: { columns: ['app_id', 'name'], unique: true },
        calendar: { columns: ['calendar'], where: 'calendar is not null' },
      },
    },
    belfry_job_versions: {
      columns: {
        job_id: integer,
        version: integer,
        spec: text,
        saved_at: integer,
        saved_by: text,
        applied: nullable(word),
      },
      key: ['job_id', 'version'],
    },
    belfry_cursors: {
      columns: {
        job_id: integer,
        app_id: integer,
        next_at: nullable(integer),
        wake_at: nullable(integer),
        moved_at: integer,
        detail: nullable(text),
      },
      key: ['job_id'],
      indexes: { wake: { columns: ['app_id', 'wake_at'] } },
      rewrittenOften: true,
    },
    belfry_runs: {
      columns: {
        id: integer,
        app_id: integer,
        job_id: integer,
        bucket: integer,
        listed_at: integer,
        serial: integer,
        version: integer,
        cause: word,
        planned_at: integer,
        state: word,
        reason: nullable(word),
        ended_at: nullable(integer),
        detail: nullable(text),
        ...attemptColumns,
      },
      key: ['id'],
      indexes: {
        instant: { columns: ['listed_at', 'job_id', 'serial'], unique: true },
        app: { columns: ['app_id', 'id'] },
        job: { columns: ['bucket', 'job_id', 'id'] },
        state: { columns: ['state', 'listed_at', 'id', 'app_id', 'job_id'], where: "state <> 'succeeded'" },
      },
    },
    belfry_attempts: {
      columns: { id: integer, run_id: integer, ...attemptColumns },
      key: ['id'],
      indexes: { run: { columns: ['run_id'] } },
    },
    belfry_steps: {
      columns: {
        run_id: integer,
        name,
        state: word,
        reason: nullable(word),
        step_run_id: nullable(integer),
        tries: integer,
        started_at: nullable(integer),
        ended_at: nullable(integer),
        output: nullable(text),
        message: nullable(text),
        detail: text,
      },
      key: ['run_id', 'name'],
    },
    belfry_requests: {
      columns: { job_id: integer, request_key: varchar(255), run_id: integer, created_at: integer },
      key: ['job_id', 'request_key'],
      indexes: { age: { columns: ['created_at'] } },
    },
    belfry_mailbox: {
      columns: { id: generatedId, app_id: nullable(integer), node_id: nullable(nodeId), body: text },
      key: ['id'],
    },
    belfry_logs: {
      columns: { attempt_id: integer, first_line: integer, run_id: integer, line_count: integer, content: text },
      key: ['attempt_id', 'first_line'],
      indexes: { run: { columns: ['run_id'] } },
    },
  },
  seeds: [
    {
      kind: 'upsert',
      table: 'belfry_counters',
      keys: 1,
      columns: ['name', 'next_value'],
      rows: [
        ['run', 1],
        ['job', 1],
      ],
    },
  ],
};
