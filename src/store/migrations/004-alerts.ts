import { generatedId, integer, type Migration, name, nullable, text, varchar, word } from './schema.ts';

export const alerts: Migration = {
  tables: {
    belfry_trouble_notes: { columns: { id: generatedId, app_id: integer, notes: text }, key: ['id'] },
    belfry_deadlines: {
      columns: { job_id: integer, due_at: nullable(integer) },
      key: ['job_id'],
      indexes: { due: { columns: ['due_at'] } },
    },
    belfry_incident_turn: { columns: { id: integer, turn: integer, next_id: integer }, key: ['id'] },
    belfry_incidents: {
      columns: {
        id: integer,
        app_id: integer,
        job_id: nullable(integer),
        subject: varchar(255),
        kind: word,
        opened_at: integer,
        resolved_at: nullable(integer),
        notice: nullable(word),
        notice_at: nullable(integer),
        detail: text,
      },
      key: ['id'],
      indexes: {
        subject: { columns: ['subject', 'id'] },
        resolved: { columns: ['resolved_at', 'kind'] },
        notice: { columns: ['notice_at', 'app_id'] },
        app: { columns: ['app_id', 'id'] },
      },
    },
    belfry_alert_settings: { columns: { app_id: integer, settings: text }, key: ['app_id'] },
    belfry_silences: {
      columns: { app_id: integer, job_id: integer, ends_at: integer, created_by: text, comment: text },
      key: ['app_id', 'job_id'],
    },
    belfry_channels: {
      columns: { id: generatedId, name, spec: text, updated_at: integer },
      key: ['id'],
      indexes: { name: { columns: ['name'], unique: true } },
    },
    belfry_messages: {
      columns: {
        id: generatedId,
        channel_id: integer,
        state: word,
        tries: integer,
        due_at: integer,
        created_at: integer,
        ended_at: nullable(integer),
        error: nullable(text),
        content: text,
      },
      key: ['id'],
      indexes: { queue: { columns: ['state', 'channel_id', 'id'] }, log: { columns: ['channel_id', 'id'] } },
    },
  },
  seeds: [
    { kind: 'upsert', table: 'belfry_incident_turn', keys: 1, columns: ['id', 'turn', 'next_id'], rows: [[1, 0, 1]] },
  ],
};
