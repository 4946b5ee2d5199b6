/** A database server with faults: one SQLite in memory, reached through the store's own pools and deadlines. */
import Sqlite from 'better-sqlite3';
import { sql } from 'kysely';
import { type Database, StoreError } from '../../../src/store/database.ts';
import { type Backend, DEADLINE_MS, isReadOnly, type Role } from '../../../src/store/drivers/backend.ts';
import { Pool } from '../../../src/store/drivers/pool.ts';
import { mismatch, type Result, type Session, type Statement, Unanswered } from '../../../src/store/drivers/session.ts';
import { sqliteDialect } from '../../../src/store/sqlite/dialect.ts';
import { EPOCH, type Process } from './time.ts';
import type { World } from './world.ts';

const IDLE_TRANSACTION_MS = 3000;
const POOL_SIZES: Record<Role, number> = { read: 2, lookup: 2, write: 2, lease: 1, commit: 2, migrate: 1 };
const FENCING = /^update "belfry_leases" set "committed_at"/;
const MISHAPS = ['refused', 'request lost', 'answer lost', 'lands late', 'slow answer'] as const;

/** Strikes every process and every role, unless it names one. */
interface Outage {
  readonly until: number;
  readonly process?: Process;
  readonly role?: Role;
}

export interface DatabaseOptions {
  readonly kind: Database['kind'];
  /** Lets a commit through whatever its fencing number. */
  readonly ignoresFencing: boolean;
}

export class SimulatedDatabase {
  readonly sqlite = new Sqlite(':memory:');
  /** Called after anything is committed. */
  onCommit = (): void => {};
  readonly #world: World;
  readonly #options: DatabaseOptions;
  readonly #latencyMs: number;
  readonly #prepared = new Map<string, Sqlite.Statement>();
  readonly #outages: Outage[] = [];
  /** The session whose transaction is open. All others wait for it. */
  #holder: { session: Session; since: number } | null = null;
  readonly #ended = new WeakSet<Session>();

  constructor(world: World, options: DatabaseOptions) {
    this.#world = world;
    this.#options = options;
    this.#latencyMs = world.random.pick([4, 20, 50]);
    this.sqlite.function('true_time', () => BigInt(EPOCH + Math.floor(world.time.now)));
  }

  cutOff(ms: number, whom: Omit<Outage, 'until'> = {}): void {
    this.#outages.push({ ...whom, until: this.#world.time.now + ms });
  }

  /** Reads what is stored, unseen by the simulated processes. */
  rows<Row>(text: string, ...parameters: unknown[]): Row[] {
    return this.#prepare(text).all(parameters) as Row[];
  }

  backendFor(process: Process): Backend {
    const dialect = { ...sqliteDialect, kind: this.#options.kind, clock: sql<number>`true_time()` };
    const lanes = Object.entries(POOL_SIZES).map(([name, size]) => {
      const role = name as Role;
      const pool = new Pool({ size, connect: async () => this.#connect(process, role) });
      return [role, { dialect, pool, deadlineMs: DEADLINE_MS[role], readOnly: isReadOnly(role) }];
    });
    return { lanes: Object.fromEntries(lanes), close: async () => {} };
  }

  #connect(process: Process, role: Role): Session {
    const session = {
      usable: true,
      run: (statements: readonly Statement[]) => this.#call(process, role, session, statements),
      close: async () => {
        session.usable = false;
      },
    };
    return session;
  }

  #call(process: Process, role: Role, session: Session, statements: readonly Statement[]): Promise<Result> {
    const { random, time, weather } = this.#world;
    const isCutOff = this.#outages.some(
      (out) => time.now < out.until && (out.process ?? process) === process && (out.role ?? role) === role,
    );
    const writes = !statements[0]?.sql.startsWith('select');
    const unlucky = random.chance(writes ? weather.database : weather.database / 8);
    const mishap = isCutOff ? random.pick(MISHAPS.slice(0, 2)) : unlucky ? random.pick(MISHAPS) : null;
    if (unlucky && writes) this.#world.note(`database: ${mishap}`, statements[1]?.sql.slice(0, 40));
    const latency = (): number => random.int(1, this.#latencyMs);
    return new Promise((resolve, reject) => {
      const fail = (ms: number, error: StoreError): void => {
        process.after(ms, () => {
          void session.close();
          reject(error);
        });
      };
      const breaks = mishap === 'request lost' || mishap === 'answer lost' || mishap === 'lands late';
      if (mishap === 'refused') return fail(latency(), new StoreError('unavailable', 'The server is read-only'));
      if (breaks) fail(random.spread(1, 4000), new Unanswered('The connection broke'));
      if (mishap === 'request lost') return;
      const arrive = (): void => {
        if (this.#mustWait(session)) return void time.outside.after(5, arrive);
        const answer = this.#execute(session, statements);
        const wait = mishap === 'slow answer' ? random.spread(100, 12_000) : latency();
        if (!breaks) process.after(wait, () => (answer instanceof StoreError ? reject(answer) : resolve(answer)));
      };
      // A connection that broke has delivered by then whatever it was going to, unless that is the mishap.
      time.outside.after(mishap === 'lands late' ? random.spread(100, 15_000) : breaks ? 0 : latency(), arrive);
    });
  }

  #mustWait(session: Session): boolean {
    const holder = this.#holder;
    if (!holder || holder.session === session) return false;
    if (holder.session.usable && this.#world.time.now < holder.since + IDLE_TRANSACTION_MS) return true;
    this.#ended.add(holder.session);
    this.#rollBack();
    return false;
  }

  #rollBack(): void {
    if (this.sqlite.inTransaction) this.sqlite.exec('rollback');
    this.#holder = null;
  }

  #execute(session: Session, statements: readonly Statement[]): Result | StoreError {
    if (this.#ended.has(session)) return new StoreError('unavailable', 'The transaction was idle for too long');
    let result: Result = { rows: [], count: 0 };
    try {
      for (const statement of statements) {
        if (statement.sql === 'rollback' && !this.sqlite.inTransaction) continue;
        result = this.#run(statement);
        const wrong = mismatch(statement, result.count);
        if (wrong && !(this.#options.ignoresFencing && FENCING.test(statement.sql))) throw wrong;
      }
    } catch (error) {
      this.#rollBack();
      return this.#failure(error as Error & { code?: string });
    }
    this.#holder = this.sqlite.inTransaction ? { session, since: this.#world.time.now } : null;
    if (!this.#holder) this.onCommit();
    return result;
  }

  #failure(error: Error & { code?: string }): StoreError {
    const isDuplicate = /^SQLITE_CONSTRAINT_(UNIQUE|PRIMARYKEY)/.test(error.code ?? '');
    const failure =
      error instanceof StoreError ? error : new StoreError(isDuplicate ? 'duplicate' : 'rejected', error.message);
    this.#world.note(`database: ${failure.failure}`, error.message);
    this.#world.check(failure.failure !== 'rejected', 'Every statement is valid', error.message);
    return failure;
  }

  #run({ sql: text, parameters = [] }: Statement): Result {
    const statement = this.#prepare(text);
    const bound = parameters.map((value) => (Number.isSafeInteger(value) ? BigInt(value as number) : value));
    if (!statement.reader) return { rows: [], count: statement.run(bound).changes };
    const rows = statement.all(bound);
    return { rows, count: rows.length };
  }

  #prepare(text: string): Sqlite.Statement {
    const statement = this.#prepared.get(text) ?? this.sqlite.prepare(text);
    this.#prepared.set(text, statement);
    return statement;
  }
}
