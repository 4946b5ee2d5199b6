import { type ChildProcess, execFile, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { chown, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { promisify } from 'node:util';
import { PROGRAMS, type ServerKind } from './database-programs.ts';
import { freePort } from './free-port.ts';

const run = promisify(execFile);
const NOBODY = 65_534;

/** Enough to reach a running server from another process. */
export interface ServerAddress {
  kind: ServerKind;
  port: number;
  /** Holds its data, its socket and `cert.pem`, its self-signed certificate for 127.0.0.1. */
  folder: string;
  /** Of the user `belfry`, who is no administrator. */
  password: string;
}

/** Runs one statement as the server's administrator, and gives its rows. */
export async function administer(
  { kind, folder, port }: ServerAddress,
  sql: string,
  database?: string,
): Promise<unknown[]> {
  if (kind === 'postgres') {
    const { Client } = await import('pg');
    const client = new Client({ host: folder, port, user: 'root', database: database ?? 'postgres', ssl: false });
    await client.on('error', () => {}).connect();
    return (await client.query(sql).finally(() => client.end())).rows;
  }
  const { createConnection } = await import('mysql2/promise');
  const connection = await createConnection({ socketPath: join(folder, 'socket'), user: 'root', database });
  return (await connection.query(sql).finally(() => connection.end()))[0] as unknown[];
}

/** Makes an empty database, and gives its URL. */
export async function createDatabase(server: ServerAddress, name = `test_${randomBytes(6).toString('hex')}`) {
  const postgres = server.kind === 'postgres';
  await administer(server, `create database ${name} ${postgres ? 'owner belfry' : ''}`);
  if (!postgres) await administer(server, `grant all on ${name}.* to belfry@'%'`);
  return `${postgres ? 'postgres' : 'mysql'}://belfry:${server.password}@127.0.0.1:${server.port}/${name}`;
}

interface LaunchOptions {
  tls?: boolean;
  /** Gives it a cache of 1 GB, as a server in production would have. */
  roomy?: boolean;
}

/** A real server on loopback that one test has to itself. Call `dispose` when done. */
export class DatabaseServer {
  readonly address: ServerAddress;
  /** PostgreSQL will not run as root. */
  readonly #account: { uid?: number; gid?: number };
  readonly #options: LaunchOptions;
  #process: ChildProcess | undefined;

  static async launch(kind: ServerKind, options: LaunchOptions = {}) {
    const folder = await mkdtemp(join(tmpdir(), `belfry-${kind}-`));
    const server = new DatabaseServer({ kind, folder, port: 0, password: randomBytes(12).toString('hex') }, options);
    try {
      await server.#initialize();
      return server;
    } catch (error) {
      await server.dispose();
      throw error;
    }
  }

  private constructor(address: ServerAddress, options: LaunchOptions) {
    this.#options = options;
    this.address = address;
    this.#account = address.kind === 'postgres' && process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  }

  get pid() {
    return this.#process?.pid as number;
  }

  createDatabase(name?: string) {
    return createDatabase(this.address, name);
  }

  /** Starts it again on the same port and data. Resolves when it answers. */
  async start() {
    const { kind, folder, port } = this.address;
    const { serve, tls, noTls, roomyCache } = PROGRAMS[kind];
    const [command, ...args] = [...serve(folder, port), ...(this.#options.tls === false ? [noTls] : tls(folder))];
    if (this.#options.roomy) args.push(roomyCache);
    const child = spawn(command as string, args, {
      ...this.#account,
      cwd: folder,
      stdio: ['ignore', 'ignore', 'pipe'],
    });
    this.#process = child;
    let log = '';
    child.stderr.on('data', (text) => {
      log = `${log}${text}`.slice(-4000);
    });
    while (!(await administer(this.address, 'select 1').catch(() => false))) {
      if (child.exitCode !== null || child.signalCode) throw new Error(`${kind} did not start:\n${log}`);
      await setTimeout(100);
    }
  }

  stop() {
    return this.#end(PROGRAMS[this.address.kind].stopSignal);
  }

  kill() {
    return this.#end(PROGRAMS[this.address.kind].crashSignal);
  }

  /** On PostgreSQL this takes a moment to reach the sessions that are open. */
  async setReadOnly(readOnly: boolean) {
    const value = readOnly ? 'on' : 'off';
    if (this.address.kind !== 'postgres')
      return void (await administer(this.address, `set global read_only = ${value}`));
    await administer(this.address, `alter system set default_transaction_read_only = ${value}`);
    await administer(this.address, 'select pg_reload_conf()');
  }

  async dispose() {
    await this.kill();
    await rm(this.address.folder, { recursive: true, force: true });
  }

  async #initialize() {
    const { kind, folder, password } = this.address;
    if (this.#account.uid) await chown(folder, NOBODY, NOBODY);
    const options = { ...this.#account, cwd: folder };
    const certificate = 'req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1';
    await run('openssl', `${certificate} -keyout key.pem -out cert.pem`.split(' '), options);
    const [command, ...args] = PROGRAMS[kind].initialize(folder);
    await run(command as string, args, options);
    this.address.port = await freePort();
    await this.start();
    const account = kind === 'postgres' ? 'belfry password' : "belfry@'%' identified by";
    await administer(this.address, `create user ${account} '${password}'`);
  }

  async #end(signal: NodeJS.Signals) {
    const child = this.#process;
    if (child?.kill(signal)) await once(child, 'exit');
  }
}
