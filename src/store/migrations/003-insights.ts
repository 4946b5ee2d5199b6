import { TALLY_COLUMNS, type Tally } from '../insights/tables.ts';
import { type Column, integer, type Migration } from './schema.ts';

const tally = Object.fromEntries(TALLY_COLUMNS.map((column) => [column, integer])) as Record<keyof Tally, Column>;

export const insights: Migration = {
  tables: {
    belfry_app_quarters: { columns: { starts_at: integer, app_id: integer, ...tally }, key: ['starts_at', 'app_id'] },
    belfry_app_days: { columns: { day: integer, app_id: integer, ...tally }, key: ['day', 'app_id'] },
    belfry_job_days: {
      columns: { day: integer, app_id: integer, job_id: integer, failures: integer, ...tally },
      key: ['day', 'app_id', 'job_id'],
      indexes: {
        longest: { columns: ['day', 'longest_ms'] },
        failing: { columns: ['day', 'failures'], where: 'failures > 0' },
      },
    },
    belfry_tally_marks: { columns: { app_id: integer, run_id: integer }, key: ['app_id'] },
    belfry_tally_open: { columns: { run_id: integer }, key: ['run_id'] },
    belfry_tally_turn: { columns: { id: integer, turn: integer, taken_until: integer }, key: ['id'] },
  },
  seeds: [
    { kind: 'upsert', table: 'belfry_tally_turn', keys: 1, columns: ['id', 'turn', 'taken_until'], rows: [[1, 0, 0]] },
  ],
};
