/** Where each database server comes from, and how it is set up and started. */
import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { aptInstall, ensureProgram, findProgram, installAlone, leaveOut } from './system-programs.ts';

export type ServerKind = 'mariadb' | 'mysql' | 'postgres';

const CACHE = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'belfry');
const MYSQL_HOME = join(CACHE, 'mysql-8');
const MYSQLD = join(MYSQL_HOME, 'bin/mysqld');
const POSTGRES_HOME = '/usr/lib/postgresql';

/** Debian keeps the server's programs off the PATH. */
function postgresProgram(name: string) {
  const versions = existsSync(POSTGRES_HOME) ? readdirSync(POSTGRES_HOME).sort().reverse() : [];
  return [...versions.map((version) => join(POSTGRES_HOME, version, 'bin', name)), name].map(findProgram).find(Boolean);
}

const mysqlOptions = (folder: string) => [
  '--no-defaults',
  `--datadir=${folder}/data`,
  // A server that starts removes every temporary table that it finds there, other servers' too.
  `--tmpdir=${folder}`,
  ...(process.getuid?.() === 0 ? ['--user=root'] : []),
];

/** The defaults are as awkward as a user's may be, since Belfry must not depend on them. */
const mysqlServerOptions = (folder: string, port: number) => [
  ...mysqlOptions(folder),
  `--port=${port}`,
  '--bind-address=127.0.0.1',
  `--socket=${folder}/socket`,

  '--max-connections=500',
  '--performance-schema=off',
  '--innodb-file-per-table=off',
  '--default-time-zone=+08:00',
  '--character-set-server=latin1',
  '--sql-mode=NO_BACKSLASH_ESCAPES',
];

const mysqlTlsOptions = (folder: string) => [`--ssl-cert=${folder}/cert.pem`, `--ssl-key=${folder}/key.pem`];

interface Program {
  /** Installs it if need be. False if it is not to be had. */
  ensure(): Promise<boolean>;
  initialize(folder: string): string[];
  serve(folder: string, port: number): string[];
  tls(folder: string): string[];
  noTls: string;
  roomyCache: string;
  stopSignal: NodeJS.Signals;
  crashSignal: NodeJS.Signals;
}

export const PROGRAMS: Record<ServerKind, Program> = {
  mariadb: {
    ensure: () => ensureProgram({ command: 'mariadbd', apt: 'mariadb-server' }),
    initialize: (folder) => [
      'mariadb-install-db',
      ...mysqlOptions(folder),
      '--auth-root-authentication-method=normal',
      '--skip-test-db',
    ],
    serve: (folder, port) => [findProgram('mariadbd') as string, ...mysqlServerOptions(folder, port)],
    tls: mysqlTlsOptions,
    noTls: '--skip-ssl',
    roomyCache: '--innodb-buffer-pool-size=1G',
    stopSignal: 'SIGTERM',
    crashSignal: 'SIGKILL',
  },
  mysql: {
    async ensure() {
      if (existsSync(MYSQLD)) return true;
      if (!findProgram('micromamba')) return leaveOut('MySQL 8', 'there is no micromamba to install it with');
      const install = 'test -e "$1" || micromamba create -qy -p "$2" -c conda-forge mysql-server=8';
      const failure = await installAlone(['sh', '-c', install, 'sh', MYSQLD, MYSQL_HOME]);
      return existsSync(MYSQLD) || leaveOut('MySQL 8', failure);
    },
    initialize: (folder) => [MYSQLD, ...mysqlOptions(folder), '--initialize-insecure'],
    serve: (folder, port) => [MYSQLD, ...mysqlServerOptions(folder, port), '--mysqlx=off'],
    tls: mysqlTlsOptions,
    noTls: '--tls-version=',
    roomyCache: '--innodb-buffer-pool-size=1G',
    stopSignal: 'SIGTERM',
    crashSignal: 'SIGKILL',
  },
  postgres: {
    async ensure() {
      const failure = postgresProgram('initdb') ? undefined : await aptInstall('postgresql');
      return postgresProgram('initdb') !== undefined || leaveOut('PostgreSQL (Debian: postgresql)', failure);
    },
    initialize: (folder) => [
      postgresProgram('initdb') as string,
      `--pgdata=${folder}/data`,
      '--username=root',
      '--auth-local=trust',
      '--auth-host=scram-sha-256',
      '--encoding=UTF8',
      '--locale=C',
      '--no-sync',
    ],
    serve: (folder, port) => [
      postgresProgram('postgres') as string,
      `-D${folder}/data`,
      `--port=${port}`,
      '--listen_addresses=127.0.0.1',
      `--unix_socket_directories=${folder}`,

      '--max_connections=300',
      '--timezone=Asia/Shanghai',
      '--default_transaction_isolation=serializable',
    ],
    tls: (folder) => ['--ssl=on', `--ssl_cert_file=${folder}/cert.pem`, `--ssl_key_file=${folder}/key.pem`],
    noTls: '--ssl=off',
    roomyCache: '--shared_buffers=1GB',
    stopSignal: 'SIGINT',
    // Ends every process of the server at once, and leaves recovery to the next start.
    crashSignal: 'SIGQUIT',
  },
};
