import type { CompiledQuery, DatabaseConnection, QueryResult } from 'kysely';
import { StoreError } from '../database.ts';
import type { Lane } from './backend.ts';
import { type Result, type Session, type Statement, Unanswered, withDeadline } from './session.ts';

/** A borrowed session, under the rules that make the databases alike: deadlines, doubt, and all-or-nothing. */
export class Connection implements DatabaseConnection {
  readonly #lane: Lane;
  readonly #session: Session;
  #inTransaction = false;
  /** After a failure each database would go on in a way of its own, and PostgreSQL's COMMIT would only seem to work. */
  #failure: unknown;

  static async borrow(lane: Lane): Promise<Connection> {
    return new Connection(lane, await lane.pool.acquire(lane.deadlineMs));
  }

  private constructor(lane: Lane, session: Session) {
    this.#lane = lane;
    this.#session = session;
  }

  async executeQuery<R>(query: CompiledQuery): Promise<QueryResult<R>> {
    const selects = query.query.kind === 'SelectQueryNode';
    const statement = { sql: query.sql, parameters: query.parameters };
    const { rows, count, insertId } = await this.#run([statement], !selects && !this.#inTransaction);
    return {
      rows: rows as R[],
      numAffectedRows: selects ? undefined : BigInt(count),
      insertId: insertId ? BigInt(insertId) : undefined,
    };
  }

  streamQuery(): never {
    throw new StoreError('rejected', 'Results cannot be streamed: read them a page at a time');
  }

  async begin(): Promise<void> {
    const { dialect, readOnly } = this.#lane;
    this.#inTransaction = true;
    await this.#run([{ sql: readOnly ? dialect.beginSnapshot : dialect.begin }], false);
  }

  async commit(after: readonly Statement[] = []): Promise<void> {
    await this.#run([...after, { sql: 'commit' }], true);
    this.#inTransaction = false;
  }

  /** Never fails, so as not to hide the error that led here. */
  async rollback(): Promise<void> {
    this.#failure = undefined;
    this.#inTransaction = false;
    await this.#run([{ sql: 'rollback' }], false).catch(() => void this.#session.close());
  }

  /** A whole transaction, in as few round trips as it can be. */
  async transact(statements: readonly Statement[]): Promise<void> {
    const { begin, commitsInOneTrip } = this.#lane.dialect;
    const body = [{ sql: begin }, ...statements];
    this.#inTransaction = true;
    if (commitsInOneTrip) return this.commit(body);
    await this.#run(body, false);
    await this.commit();
  }

  async release(): Promise<void> {
    if (this.#inTransaction) await this.rollback();
    this.#lane.pool.release(this.#session);
  }

  async #run(statements: readonly Statement[], commits: boolean): Promise<Result> {
    if (this.#failure) throw this.#failure;
    const { deadlineMs, readOnly } = this.#lane;
    try {
      if (!this.#session.usable) throw new StoreError('unavailable', 'The connection to the database was lost');
      return await withDeadline(this.#session.run(statements), deadlineMs, () => {
        void this.#session.close();
        return new Unanswered(`The database did not answer within ${deadlineMs} ms`);
      });
    } catch (error) {
      if (this.#inTransaction) this.#failure = error;
      if (!(error instanceof Unanswered && commits && !readOnly)) throw error;
      throw new StoreError('unavailable', error.message, { inDoubt: true, cause: error.cause });
    }
  }
}
