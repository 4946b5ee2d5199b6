import type { ConnectionOptions } from 'node:tls';
import pg from 'pg';
import { StoreError } from '../database.ts';
import { type ServerDriver, ServerIsReadOnly, type SessionRules } from '../drivers/server-backend.ts';
import type { Tls } from '../drivers/server-url.ts';
import { mismatch, type Result, type Statement, Unanswered } from '../drivers/session.ts';
import { postgresDialect } from './dialect.ts';
import { escapeNul, restoreNul } from './text.ts';

const { BOOL, INT2, INT4, INT8, NUMERIC, FLOAT4, FLOAT8 } = pg.types.builtins;
const NUMBER_TYPES: number[] = [INT2, INT4, INT8, NUMERIC, FLOAT4, FLOAT8];
const types = {
  getTypeParser(type: number): (text: string) => unknown {
    if (type === BOOL) return (text) => Number(text === 't');
    return NUMBER_TYPES.includes(type) ? Number : restoreNul;
  },
} as pg.CustomTypesConfig;

const FACTS = `select pg_is_in_recovery() or current_setting('transaction_read_only') = 'on' as read_only,
  current_setting('server_encoding') as encoding, current_setting('fsync') as fsync,
  current_setting('synchronous_commit') as synchronous_commit`;

/** Belfry's queries are short: compiling one would only slow it. */
const settingsFor = ({ readOnly, statementMs, idleTransactionMs }: SessionRules): string => `
  set default_transaction_isolation = 'read committed';
  set standard_conforming_strings = on;
  set statement_timeout = ${statementMs};
  set idle_in_transaction_session_timeout = ${idleTransactionMs};
  set jit = off;
  ${readOnly ? 'set default_transaction_read_only = on' : 'set enable_seqscan = off'};`;

function sslOptions({ verifyChain, verifyName, pem }: Tls): ConnectionOptions {
  return { ...pem, rejectUnauthorized: verifyChain, ...(verifyName ? {} : { checkServerIdentity: () => undefined }) };
}

function toStoreError(error: Error, rules: SessionRules): StoreError {
  const code = error instanceof pg.DatabaseError ? (error.code ?? '') : undefined;
  // These end the session, perhaps just after a commit has taken effect.
  if (code === undefined || /^(08(?!P01)|57P|25P03|XX)/.test(code)) {
    return new Unanswered(`The connection to the database was lost: ${error.message}`, error);
  }
  if (code === '25006' && !rules.readOnly) return new ServerIsReadOnly(error);
  // Deadlocks, lack of resources, locks not to be had, time-outs and I/O errors.
  const passing = /^(40|53|55P03|57|58)/.test(code);
  return new StoreError(code === '23505' ? 'duplicate' : passing ? 'unavailable' : 'rejected', error.message, {
    cause: error,
  });
}

export const postgresDriver: ServerDriver = {
  dialect: postgresDialect,
  lacksTls: (error) => (error as Error).message === 'The server does not support SSL connections',

  async connect(socket, host, { user, password, database, tls }, rules) {
    const client = new pg.Client({
      stream: () => socket,
      host: host.name,
      port: host.port,
      user,
      password: () => password,
      database,
      ssl: tls ? sslOptions(tls) : false,
      application_name: 'belfry',
      pipeline: true,
      types,
    });
    client.on('error', () => socket.destroy());
    await client.connect();
    const facts = (await client.query(FACTS)).rows[0];
    if (facts.read_only) throw new ServerIsReadOnly();
    if (facts.encoding !== 'UTF8') throw new Error(`the database's encoding is ${facts.encoding}, and must be UTF8`);
    // Its other values all sync locally, and say how long to wait for replicas: that is the operator's choice.
    await client.query(
      `${settingsFor(rules)} ${facts.synchronous_commit === 'off' ? 'set synchronous_commit = on' : ''}`,
    );

    async function execute(statement: Statement): Promise<Result> {
      const values = statement.parameters?.map((value) => (typeof value === 'string' ? escapeNul(value) : value));
      const { rows, rowCount } = await client.query(statement.sql, values).catch((error: Error) => {
        const failure = toStoreError(error, rules);
        if (failure instanceof Unanswered) socket.destroy();
        throw failure;
      });
      const wrong = mismatch(statement, rowCount ?? 0);
      if (wrong) throw wrong;
      return { rows, count: rowCount ?? 0 };
    }

    return {
      unsynced: facts.fsync === 'on' ? [] : ['fsync=off'],
      sayGoodbye: () => client.end(() => {}),
      // All are sent at once. Their answers come in order, so the first failure is the one that is reported.
      run: async (statements) => (await Promise.all(statements.map(execute))).at(-1) as Result,
    };
  },
};
