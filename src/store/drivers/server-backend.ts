/** What MySQL and PostgreSQL share: sessions over sockets, to whichever of several hosts is writable. */
import { Socket } from 'node:net';
import type { Logger } from 'pino';
import { StoreError } from '../database.ts';
import { type Backend, DEADLINE_MS, type Dialect, isReadOnly, type Lane, type Role } from './backend.ts';
import { Pool } from './pool.ts';
import type { Host, ServerUrl } from './server-url.ts';
import { type Result, type Session, type Statement, withDeadline } from './session.ts';

export interface SessionRules {
  readOnly: boolean;
  /** The server gives a statement up just before Belfry would, so that the outcome is known and no work lingers. */
  statementMs: number;
  /** The server ends a transaction left idle this long, so that a frozen node does not keep its locks. */
  idleTransactionMs: number;
}

/** A logged-in client of a server that was writable when it connected. */
export interface Client {
  run(statements: readonly Statement[]): Promise<Result>;
  sayGoodbye(): void;
  /** The server's settings that let it answer a commit before it is on disk. */
  unsynced: string[];
}

export interface ServerDriver {
  dialect: Dialect;
  /** Connects `socket`, and destroys it as soon as the client is of no more use. */
  connect(socket: Socket, host: Host, url: ServerUrl, rules: SessionRules): Promise<Client>;
  /** Whether connecting failed because the server does not offer TLS. */
  lacksTls(error: unknown): boolean;
}

export class ServerIsReadOnly extends StoreError {
  constructor(cause?: unknown) {
    super('unavailable', 'The database server is read-only', { cause });
  }
}

const CONNECT_MS = 4_000;
/** Shorter than firewalls and load balancers leave a silent connection alone. */
export const POOL_IDLE_MS = 60_000;
const POOL_SIZES: Record<Role, number> = { read: 4, lookup: 4, write: 4, lease: 1, commit: 4, migrate: 1 };

function rulesFor(role: Role): SessionRules {
  const holdsLocks = !isReadOnly(role) && role !== 'migrate';
  return {
    readOnly: isReadOnly(role),
    statementMs: DEADLINE_MS[role] * 0.9,
    idleTransactionMs: holdsLocks ? 3_000 : 120_000,
  };
}

/** Node's error for a name with several addresses has only a code. */
const describe = (error: unknown): string =>
  ((error as Error).message || String((error as NodeJS.ErrnoException).code)).replace(/\s+/g, ' ');

class Hosts {
  readonly #driver: ServerDriver;
  readonly #url: ServerUrl;
  readonly #log: Logger;
  readonly #sockets = new Set<Socket>();
  readonly #withoutTls = new Set<Host>();
  #current: Host | undefined;

  constructor(driver: ServerDriver, url: ServerUrl, log: Logger) {
    this.#driver = driver;
    this.#url = url;
    this.#log = log;
  }

  async connect(role: Role): Promise<Session> {
    const faults: string[] = [];
    const current = this.#current;
    for (const host of this.#url.hosts.toSorted((a, b) => Number(b === current) - Number(a === current))) {
      try {
        return await this.#connectTo(host, role);
      } catch (error) {
        faults.push(`${host.name}:${host.port}: ${describe(error)}`);
      }
    }
    throw new StoreError('unavailable', faults.join('; '));
  }

  async #connectTo(host: Host, role: Role): Promise<Session> {
    const url = this.#withoutTls.has(host) ? { ...this.#url, tls: undefined } : this.#url;
    const socket = new Socket().setNoDelay(true).on('error', () => {});
    try {
      const connecting = this.#driver.connect(socket, host, url, rulesFor(role));
      const client = await withDeadline(connecting, CONNECT_MS, () => new Error(`no answer within ${CONNECT_MS} ms`));
      if (host !== this.#current) this.#moveTo(host, client);
      return this.#sessionOn(socket, client);
    } catch (error) {
      socket.destroy();
      this.#withoutTls.delete(host);
      if (!url.tls?.optional || !this.#driver.lacksTls(error)) throw error;
      this.#withoutTls.add(host);
      return this.#connectTo(host, role);
    }
  }

  #moveTo(host: Host, { unsynced }: Client): void {
    this.#dropAll();
    this.#current = host;
    const server = `${host.name}:${host.port}`;
    if (this.#url.hosts.length > 1) this.#log.info({ server }, 'using this database server');
    if (unsynced.length === 0) return;
    const warning = 'the database server does not sync commits to disk, so its crash can lose or repeat runs';
    this.#log.warn({ server, settings: unsynced }, warning);
  }

  /** Readers go too: left on a server that has become a replica, they would see the past. */
  #dropAll(): void {
    for (const socket of this.#sockets) socket.destroy();
  }

  #sessionOn(socket: Socket, client: Client): Session {
    this.#sockets.add(socket.once('close', () => this.#sockets.delete(socket)));
    return {
      get usable() {
        return !socket.destroyed;
      },
      run: (statements) =>
        client.run(statements).catch((error) => {
          if (error instanceof ServerIsReadOnly) this.#dropAll();
          throw error;
        }),
      async close() {
        if (!socket.destroyed) client.sayGoodbye();
        socket.destroy();
      },
    };
  }
}

export function openServer(driver: ServerDriver, url: ServerUrl, log: Logger): Backend {
  const hosts = new Hosts(driver, url, log);
  const lanes = {} as Record<Role, Lane>;
  for (const [role, size] of Object.entries(POOL_SIZES) as [Role, number][]) {
    const pool = new Pool({ size, idleMs: POOL_IDLE_MS, connect: () => hosts.connect(role) });
    lanes[role] = { dialect: driver.dialect, pool, deadlineMs: DEADLINE_MS[role], readOnly: isReadOnly(role) };
  }
  return {
    lanes,
    async close() {
      await Promise.all(Object.values(lanes).map(({ pool }) => pool.close()));
    },
  };
}
