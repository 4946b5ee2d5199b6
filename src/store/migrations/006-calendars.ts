import { integer, type Migration, name, text } from './schema.ts';

export const calendars: Migration = {
  tables: {
    belfry_calendars: {
      columns: { name, version: integer, spec: text, changed_at: integer, changed_by: text },
      key: ['name'],
    },
  },
};
