import { StoreError } from '../database.ts';
import { type Session, withDeadline } from './session.ts';

export interface PoolOptions {
  size: number;
  /** How long a session may lie unused before it is closed. */
  idleMs?: number;
  /** How long callers wait for a session that is in use before another is opened, where opening one is dear. */
  patienceMs?: number;
  connect(): Promise<Session>;
}

interface Waiter {
  resolve(session: Session): void;
  reject(error: unknown): void;
}

const closedError = (): StoreError => new StoreError('unavailable', 'The database has been closed');

/** Lends sessions in the order asked for, and opens them only when they are needed. */
export class Pool {
  readonly #options: PoolOptions;
  /** A session keeps its place until it has closed, so work that was given up on cannot pile up. */
  readonly #sessions = new Set<Session>();
  readonly #opening = new Set<Promise<void>>();
  readonly #idle: { session: Session; since: number }[] = [];
  readonly #waiters = new Set<Waiter>();
  readonly #sweeper: NodeJS.Timeout | undefined;
  #patience: NodeJS.Timeout | undefined;
  #closed = false;

  constructor(options: PoolOptions) {
    this.#options = options;
    const { idleMs } = options;
    if (idleMs) this.#sweeper = setInterval(() => this.closeIdle(performance.now() - idleMs), idleMs / 2).unref();
  }

  acquire(deadlineMs: number): Promise<Session> {
    if (this.#closed) return Promise.reject(closedError());
    let waiter: Waiter;
    const session = new Promise<Session>((resolve, reject) => {
      waiter = { resolve, reject };
      this.#waiters.add(waiter);
    });
    this.#serve();
    return withDeadline(session, deadlineMs, () => {
      this.#waiters.delete(waiter);
      return new StoreError('unavailable', `No connection to the database was to be had within ${deadlineMs} ms`);
    });
  }

  release(session: Session): void {
    if (this.#closed || !session.usable) {
      this.#discard(session);
      return;
    }
    this.#idle.push({ session, since: performance.now() });
    this.#serve();
  }

  closeIdle(before = Number.POSITIVE_INFINITY): void {
    const stale = this.#idle.filter(({ since }) => since < before).length;
    for (const { session } of this.#idle.splice(0, stale)) this.#discard(session);
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearInterval(this.#sweeper);
    this.#refuseWaiters(closedError());
    await Promise.all(this.#opening);
    await Promise.all([...this.#sessions].map((session) => session.close()));
  }

  #serve(): void {
    for (const waiter of this.#waiters) {
      const session = this.#takeIdle();
      if (!session) break;
      this.#waiters.delete(waiter);
      waiter.resolve(session);
    }
    const { patienceMs } = this.#options;
    if (this.#waiters.size === 0) {
      clearTimeout(this.#patience);
      this.#patience = undefined;
    } else if (patienceMs && this.#sessions.size + this.#opening.size > 0) {
      this.#patience ??= setTimeout(() => this.#grow(), patienceMs);
    } else this.#grow();
  }

  #grow(): void {
    this.#patience = undefined;
    const room = this.#options.size - this.#sessions.size;
    while (this.#opening.size < Math.min(room, this.#waiters.size)) this.#open();
  }

  #takeIdle(): Session | undefined {
    for (let idle = this.#idle.pop(); idle; idle = this.#idle.pop()) {
      if (idle.session.usable) return idle.session;
      this.#discard(idle.session);
    }
    return undefined;
  }

  #open(): void {
    const opening: Promise<void> = this.#options.connect().then(
      (session) => {
        this.#opening.delete(opening);
        this.#sessions.add(session);
        this.release(session);
      },
      (error) => {
        this.#opening.delete(opening);
        // A server at its limit of connections still serves those that it has.
        if (![...this.#sessions].some(({ usable }) => usable)) this.#refuseWaiters(error);
      },
    );
    this.#opening.add(opening);
  }

  #refuseWaiters(error: unknown): void {
    for (const waiter of this.#waiters) waiter.reject(error);
    this.#waiters.clear();
  }

  #discard(session: Session): void {
    void session.close().then(() => {
      this.#sessions.delete(session);
      this.#serve();
    });
  }
}
