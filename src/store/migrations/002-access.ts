import { generatedId, integer, type Migration, name, nullable, text, varchar, word } from './schema.ts';

const digest = varchar(64);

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
      indexes: { at: { columns: ['at'] }, app: { columns: ['app_id', 'id'] }, actor: { columns: ['actor', 'id'] } },
    },
    belfry_users: {
      columns: {
        id: generatedId,
        name,
        title: text,
        source: word,
        subject: nullable(digest),
        password_hash: nullable(varchar(255)),
        supplied_hash: nullable(varchar(255)),
        role: nullable(word),
        group_role: nullable(word),
        disabled: integer,
        created_at: integer,
        signed_in_at: nullable(integer),
        signed_in_from: nullable(text),
      },
      key: ['id'],
      indexes: { name: { columns: ['name'], unique: true }, subject: { columns: ['subject'], unique: true } },
    },
    belfry_members: {
      columns: { user_id: integer, app_id: integer, via: word, role: word, scripts: integer },
      key: ['user_id', 'app_id', 'via'],
      indexes: { app: { columns: ['app_id'] } },
    },
    belfry_credentials: {
      columns: {
        id: generatedId,
        digest,
        kind: word,
        user_id: integer,
        name: nullable(name),
        scope: nullable(text),
        created_at: integer,
        expires_at: integer,
      },
      key: ['id'],
      indexes: {
        digest: { columns: ['digest'], unique: true },
        user: { columns: ['user_id'] },
        expiry: { columns: ['expires_at'] },
      },
    },
    belfry_tokenless: { columns: { app_id: integer, networks: text }, key: ['app_id'] },
    belfry_executor_tokens: {
      columns: {
        id: generatedId,
        app_id: nullable(integer),
        secret: nullable(text),
        revision: integer,
        created_at: integer,
        created_by: text,
        expires_at: nullable(integer),
      },
      key: ['id'],
      indexes: { app: { columns: ['app_id'] } },
    },
  },
};
