import { generatedId, integer, type Migration, nullable, text, varchar, word } from './schema.ts';

export const access: Migration = {
  tables: {
    belfry_audit: {
      columns: {
        id: generatedId,
        at: integer,
        actor: varchar(255),
        origin: nullable(varchar(255)),
        action: word,
        app_id: nullable(integer),
        target: nullable(text),
        reason: nullable(text),
        before_value: nullable(text),
        after_value: nullable(text),
      },
      key: ['id'],
    },
  },
};
