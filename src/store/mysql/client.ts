import type { Socket } from 'node:net';
import type { Connection, QueryError, ResultSetHeader } from 'mysql2';
import { StoreError } from '../database.ts';
import { type Client, POOL_IDLE_MS, ServerIsReadOnly, type SessionRules } from '../drivers/server-backend.ts';
import { mismatch, type Result, type Statement, Unanswered } from '../drivers/session.ts';
import { mysqlDialect } from './dialect.ts';
import { toStoreError } from './errors.ts';

/** A number in some versions, and a word in others. */
export const IS_READ_ONLY = `concat(@@global.read_only) not in ('0', 'OFF')`;
export const IDLE_SESSION = `wait_timeout = ${(2 * POOL_IDLE_MS) / 1000}`;

/**
 * `read_only` does not bind an administrator's account, whose writes to a demoted server would be lost.
 * So writes follow this, which fails there because its subquery then has two rows.
 */
const REFUSE_READ_ONLY: Statement = {
  sql: `set @writable = (select 1 union all select 2 from dual where ${IS_READ_ONLY})`,
};
const SUBQUERY_HAS_ROWS = 1242;
const PACKET_BYTES = 1_000_000;

export class MysqlClient implements Client {
  readonly unsynced: string[];
  readonly #connection: Connection;
  readonly #socket: Socket;
  readonly #rules: SessionRules;
  readonly #maxPacketBytes: number;
  #onLost: ((error: QueryError) => void) | undefined;

  constructor(
    connection: Connection,
    socket: Socket,
    rules: SessionRules,
    facts: { maxPacketBytes: number; unsynced: string[] },
  ) {
    this.#connection = connection;
    this.#socket = socket;
    this.#rules = rules;
    this.#maxPacketBytes = facts.maxPacketBytes;
    this.unsynced = facts.unsynced;
    socket.once('close', () => this.#onLost?.(new Error('closed') as QueryError));
    connection.prependListener('error', (error: QueryError) => this.#onLost?.(error));
  }

  sayGoodbye(): void {
    this.#connection.end(() => {});
  }

  async run(statements: readonly Statement[]): Promise<Result> {
    let packet = this.#rules.readOnly ? [] : [REFUSE_READ_ONLY];
    let packetBytes = 0;
    for (const statement of statements.flatMap((statement) => this.#expand(statement))) {
      const { parameters, expect } = statement;
      const sql = parameters?.length ? this.#connection.format(statement.sql, [...parameters]) : statement.sql;
      const bytes = Buffer.byteLength(sql);
      if (bytes + 1024 > this.#maxPacketBytes) {
        const limit = `the server's max_allowed_packet is ${this.#maxPacketBytes}`;
        throw new StoreError('rejected', `A statement of ${bytes} bytes is too large: ${limit}`);
      }
      if (packetBytes > 0 && packetBytes + bytes > PACKET_BYTES) {
        await this.#send(packet);
        packet = [];
        packetBytes = 0;
      }
      packet.push({ sql, expect });
      packetBytes += bytes + 1;
    }
    return this.#send(packet);
  }

  #expand(statement: Statement): Statement[] {
    const { sql, expect } = statement;
    // Nothing else marks the end of a query's rows, and so tells too few of them from a failure half-way.
    if (expect !== undefined && !/^(update|delete|insert)/.test(sql)) return [statement, { sql: 'do 0' }];
    // MySQL has one limit for idle sessions, so it is lowered for just as long as a transaction lasts.
    if (sql === 'commit' || sql === 'rollback') return [statement, { sql: `set ${IDLE_SESSION}` }];
    if (sql !== mysqlDialect.begin && sql !== mysqlDialect.beginSnapshot) return [statement];
    const limit = { sql: `set wait_timeout = ${this.#rules.idleTransactionMs / 1000}` };
    if (sql === mysqlDialect.begin) return [limit, statement];
    return [limit, { sql: 'set transaction isolation level repeatable read' }, statement];
  }

  /** Listens to events, since the driver's callback would not give the results that came before a failure. */
  #send(statements: readonly Statement[]): Promise<Result> {
    return new Promise((resolve, reject) => {
      const results: Result[] = [];
      let returnsRows = false;
      const firstMismatch = (): StoreError | undefined =>
        results.map(({ count }, at) => statements[at] && mismatch(statements[at], count)).find(Boolean);
      const fail = (error: QueryError): void => {
        const failed = statements[results.length];
        const readOnly = failed === REFUSE_READ_ONLY && error.errno === SUBQUERY_HAS_ROWS;
        const failure = readOnly ? new ServerIsReadOnly() : toStoreError(error, failed?.sql ?? '');
        if (failure instanceof Unanswered) this.#socket.destroy();
        // A query that fails after naming its columns has left a result that is not whole.
        if (returnsRows) results.pop();
        reject(failure instanceof Unanswered ? failure : (firstMismatch() ?? failure));
      };
      this.#onLost = fail;
      this.#connection
        .query(statements.map(({ sql }) => sql).join(';'))
        .on('fields', (fields: unknown) => {
          returnsRows = fields !== undefined;
          results.push({ rows: [], count: 0 });
        })
        .on('result', (row: unknown) => {
          const result = results.at(-1) as Result;
          if (returnsRows) result.count = result.rows.push(row);
          else {
            result.count = (row as ResultSetHeader).affectedRows;
            result.insertId = (row as ResultSetHeader).insertId;
          }
        })
        .on('error', fail)
        .on('end', () => {
          const wrong = firstMismatch();
          if (wrong) reject(wrong);
          else resolve(results.at(-1) as Result);
        });
    });
  }
}
