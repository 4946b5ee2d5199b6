import { readFileSync, statSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { required } from '../settings.ts';
import type { AgentOptions } from './agent.ts';
import { AllowedHosts } from './allowed-hosts.ts';
import { LANGUAGES, type Language } from './script.ts';
import { Secrets } from './secrets.ts';

const DEFAULT_CAPACITY = 64;
const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

const FLAGS = {
  url: ['url', 'the server, or several nodes separated by commas'],
  app: ['name', 'the app that this agent belongs to'],
  'token-file': ['file', 'holds the executor token (BELFRY_EXECUTOR_TOKEN)'],
  scripts: ['list', `languages to run, of ${LANGUAGES.join(', ')} (none)`],
  'allow-hosts': ['list', 'hosts that HTTP jobs may call, such as a.example.com,*.example.org:8080 (none)'],
  'secrets-dir': ['dir', 'one file per secret, for HTTP jobs (BELFRY_SECRET_<NAME> variables)'],
  labels: ['list', 'such as region=east,disk=ssd (none)'],
  name: ['name', "begins the agent's address (the host's name)"],
  capacity: ['number', `the most runs at once (${DEFAULT_CAPACITY})`],
  encoding: ['name', "of scripts' output, such as gbk (utf-8)"],
  workdir: ['dir', 'where scripts run (the current folder)'],
  grace: ['duration', 'how long a shutdown lets runs finish (30s)'],
  'kill-grace': ['duration', 'between TERM and KILL, for a script that is stopped (5s)'],
} as const;
type Flag = keyof typeof FLAGS;

export const USAGE = `Usage: belfry-agent --url <url> --app <name> [--scripts <list>] [--allow-hosts <list>] [options]

Runs script jobs and HTTP jobs for a Belfry server.

${Object.entries(FLAGS)
  .map(([flag, [takes, help]]) => `  ${`--${flag} <${takes}>`.padEnd(26)}${help}`)
  .join('\n')}

Each flag is also a variable, such as BELFRY_ALLOW_HOSTS.`;

/** Null if help was asked for. Throws an error that names the setting at fault. */
export function readAgentOptions(args: string[], env: NodeJS.ProcessEnv): AgentOptions | null {
  const flags = Object.fromEntries(
    Object.keys(FLAGS).map((flag) => [flag, { type: 'string', multiple: true } as const]),
  );
  const { values } = parseArgs({ args, options: { ...flags, help: { type: 'boolean', short: 'h' } } });
  if (values.help) return null;
  const given = (flag: Flag): string[] => {
    const variable = env[`BELFRY_${flag.replaceAll('-', '_').toUpperCase()}`];
    return (values as Partial<Record<Flag, string[]>>)[flag] ?? (variable ? [variable] : []);
  };
  const text = (flag: Flag): string | undefined => given(flag).at(-1);
  const list = (flag: Flag): string[] =>
    given(flag)
      .flatMap((value) => value.split(','))
      .map((item) => item.trim())
      .filter(Boolean);

  const tokenFile = text('token-file');
  const token = tokenFile ? readFileSync(tokenFile, 'utf8') : env.BELFRY_EXECUTOR_TOKEN;
  const languages = list('scripts').map(language);
  const hosts = list('allow-hosts');
  const options = {
    url: required('--url', list('url').join(',')),
    app: required('--app', text('app')),
    token: required('--token-file', token, ', or BELFRY_EXECUTOR_TOKEN in the environment'),
    name: text('name'),
    labels: Object.fromEntries(list('labels').map(label)),
    capacity: Number(text('capacity') ?? DEFAULT_CAPACITY),
    graceMs: duration('grace', text('grace') ?? '30s'),
    scripts: {
      languages,
      encoding: encoding(text('encoding') ?? 'utf-8'),
      workdir: folder('workdir', text('workdir')),
      killGraceMs: duration('kill-grace', text('kill-grace') ?? '5s'),
      env,
    },
    http: { hosts: new AllowedHosts(hosts), secrets: new Secrets(env, folder('secrets-dir', text('secrets-dir'))) },
  };
  if (languages.length + hosts.length > 0) return options;
  throw new Error('There is nothing that it may run. Enable scripts with --scripts, or HTTP jobs with --allow-hosts.');
}

function language(name: string): Language {
  const found = LANGUAGES.find((known) => known === name.toLowerCase());
  if (!found) throw new Error(`--scripts takes any of ${LANGUAGES.join(', ')}, not "${name}".`);
  return found;
}

function label(pair: string): [string, string] {
  const [, key, value] = /^([^=]+)=(.*)$/.exec(pair) ?? [];
  if (key === undefined || value === undefined)
    throw new Error(`--labels takes pairs such as region=east, not "${pair}".`);
  return [key.trim(), value.trim()];
}

function duration(flag: Flag, text: string): number {
  const [whole, amount = 0, unit = 's'] = /^(?:0|(\d{1,6})(ms|s|m|h))$/i.exec(text.trim()) ?? [];
  if (whole === undefined) throw new Error(`--${flag} takes a duration such as 500ms, 30s or 5m, not "${text}".`);
  return Number(amount) * (UNIT_MS[unit.toLowerCase()] as number);
}

function encoding(name: string): string {
  try {
    const known = new TextDecoder(name).encoding;
    // GB 18030 contains GBK, and Node 20's GBK decoder garbles its four-byte characters.
    return known === 'gbk' ? 'gb18030' : known;
  } catch {
    throw new Error(`--encoding takes a name such as utf-8 or gbk, not "${name}".`);
  }
}

function folder(flag: Flag, path: string | undefined): string | undefined {
  if (path === undefined || statSync(path, { throwIfNoEntry: false })?.isDirectory()) return path;
  throw new Error(`--${flag} takes a folder, and there is none at ${path}.`);
}
