import { integer, type Migration, nullable, text, word } from './schema.ts';

export const imports: Migration = {
  tables: {
    belfry_imported_apps: {
      columns: {
        app_id: integer,
        stage: word,
        stage_at: integer,
        origin: text,
        handover: nullable(text),
        waiting: nullable(text),
      },
      key: ['app_id'],
    },
    belfry_imported_jobs: {
      columns: { app_id: integer, source_key: word, job_id: integer, digest: word },
      key: ['app_id', 'source_key'],
    },
  },
};
