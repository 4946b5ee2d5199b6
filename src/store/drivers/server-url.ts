import { readFileSync } from 'node:fs';
import { Problem } from '../../problem.ts';

export interface Host {
  name: string;
  port: number;
}

export interface Tls {
  /** A server that does not offer TLS is used without it. */
  optional: boolean;
  verifyChain: boolean;
  verifyName: boolean;
  pem: { ca?: string; cert?: string; key?: string };
}

export interface ServerUrl {
  kind: 'mysql' | 'postgres';
  user: string;
  password: string;
  hosts: Host[];
  database: string;
  tls: Tls | undefined;
}

const SCHEMES = new Map<string, ServerUrl['kind']>([
  ['mysql', 'mysql'],
  ['mariadb', 'mysql'],
  ['postgres', 'postgres'],
  ['postgresql', 'postgres'],
]);
const DEFAULT_PORTS = { mysql: 3306, postgres: 5432 };
const SSL_MODES = ['disable', 'prefer', 'require', 'verify-ca', 'verify-full'];
const OPTIONS = ['sslmode', 'sslrootcert', 'sslcert', 'sslkey'];
const SHAPE = 'mysql://user:password@host:port/database, or the same with postgres://';

/** The URL class knows only one host. The password runs to the last @, so no part of it is ever taken for another. */
const URL_PARTS = /^(?<scheme>\w+):\/\/(?<login>.*)@(?<hosts>[^/?]*)(?:\/(?<database>[^?]*))?(?:\?(?<query>.*))?$/;
const HOST_PARTS = /^(?:\[(?<ipv6>[\da-f:.]+)\]|(?<name>[\w.-]+))(?::(?<port>\d{1,5}))?$/i;

function refuse(fault: string): never {
  throw new Problem('invalid', 'database-url-invalid', `The database URL ${fault}`, 'database');
}

function decode(text: string, what: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return refuse(`has a stray % in its ${what}: write it as %25`);
  }
}

function parseHost(text: string, defaultPort: number): Host {
  const parts = HOST_PARTS.exec(text)?.groups;
  const port = Number(parts?.port ?? defaultPort);
  if (!parts || port < 1 || port > 65_535) refuse('needs a host or host:port after the @, with commas between several');
  return { name: parts.ipv6 ?? (parts.name as string), port };
}

function parseTls(options: URLSearchParams): Tls | undefined {
  const readPem = (option: string): string | undefined => {
    const file = options.get(option);
    try {
      return file === null ? undefined : readFileSync(file, 'utf8');
    } catch (error) {
      return refuse(`names a file for ${option} that cannot be read: ${(error as Error).message}`);
    }
  };
  const pem = { ca: readPem('sslrootcert'), cert: readPem('sslcert'), key: readPem('sslkey') };
  const mode = options.get('sslmode')?.toLowerCase() ?? (pem.ca || pem.cert ? 'verify-full' : 'prefer');
  if (!SSL_MODES.includes(mode)) refuse(`has an unknown sslmode: use one of ${SSL_MODES.join(', ')}`);
  if (!pem.cert !== !pem.key) refuse('needs sslcert and sslkey together');
  if (mode === 'verify-ca' && !pem.ca) refuse('needs sslrootcert with sslmode=verify-ca');
  if (mode === 'disable') return undefined;
  return {
    optional: mode === 'prefer',
    verifyChain: mode.startsWith('verify') || pem.ca !== undefined,
    verifyName: mode === 'verify-full',
    pem,
  };
}

/** No error quotes the URL, since it holds a password. */
export function parseServerUrl(url: string): ServerUrl {
  const parts = URL_PARTS.exec(url.trim())?.groups;
  const kind = SCHEMES.get(parts?.scheme?.toLowerCase() ?? '');
  if (!parts || !kind) refuse(`must look like ${SHAPE}`);
  const { login = '', hosts = '', database, query } = parts;
  const [user, ...password] = login.split(':');
  if (!user) refuse(`names no user: write ${SHAPE}`);
  if (!database) refuse(`names no database: write ${SHAPE}`);
  const options = new URLSearchParams(query);
  const unknown = [...options.keys()].find((option) => !OPTIONS.includes(option));
  if (unknown !== undefined)
    refuse(`has the unknown option ${JSON.stringify(unknown)}: it takes ${OPTIONS.join(', ')}`);
  return {
    kind,
    user: decode(user, 'user'),
    password: decode(password.join(':'), 'password'),
    hosts: hosts.split(',').map((host) => parseHost(host, DEFAULT_PORTS[kind])),
    database: decode(database, 'database name'),
    tls: parseTls(options),
  };
}
