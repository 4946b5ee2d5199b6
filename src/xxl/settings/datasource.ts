/** From a JDBC URL and its login to a database URL of Belfry's. */
import { badProperty, type Properties, type Property } from './properties.ts';

const JDBC_URL =
  /^jdbc:(?<kind>mysql|mariadb|postgresql)(?::(?:loadbalance|replication|failover|sequential|aurora))?:\/\/(?<hosts>[^/?@]*)\/(?<database>[^?]+)(?:\?(?<query>.*))?$/i;
/** What XXL-JOB connects to when it is given only a login. */
const PACKAGED_URL = 'jdbc:mysql://127.0.0.1:3306/xxl_job';

/** Belfry cannot read Java's trust stores, so a checked certificate is one that Node trusts for the host's name. */
const SSL_MODES: Readonly<Record<string, string>> = {
  disabled: 'disable',
  allow: 'prefer',
  preferred: 'prefer',
  required: 'require',
  trust: 'require',
  verify_ca: 'verify-full',
  'verify-ca': 'verify-full',
  verify_identity: 'verify-full',
};

export function databaseOf(properties: Properties): Property | undefined {
  const user = properties.get('spring.datasource.username');
  const password = properties.exact('spring.datasource.password');
  const login = user ?? password;
  const url = properties.get('spring.datasource.url') ?? (login && { ...login, value: PACKAGED_URL });
  if (!url) return undefined;
  const parts = JDBC_URL.exec(url.value)?.groups;
  if (!parts) throw badProperty(url, 'must look like jdbc:mysql://host:3306/database, or jdbc:postgresql://…');
  const { kind = '', hosts, database, query = '' } = parts;
  // Unlike a form, a JDBC URL keeps a plus sign. People also paste one from XML, with &amp; in it.
  const given = new URLSearchParams(query.replaceAll('+', '%2B').replaceAll('&amp;', '&'));
  const options = new Map([...given].map(([name, value]) => [name.toLowerCase(), value]));

  const kept = new URLSearchParams();
  for (const [name, value] of [
    ['sslmode', sslModeOf(options)],
    ['sslrootcert', options.get('sslrootcert')],
  ] as const) {
    if (value) kept.set(name, value);
  }
  const account = [user?.value ?? options.get('user') ?? 'root', password?.value ?? options.get('password') ?? ''];
  const server = `${account.map(encodeURIComponent).join(':')}@${hosts || '127.0.0.1'}`;
  return { ...url, value: `${kind.toLowerCase()}://${server}/${database}${kept.size > 0 ? `?${kept}` : ''}` };
}

function sslModeOf(options: ReadonlyMap<string, string>): string | undefined {
  const option = (name: string): string | undefined => options.get(name)?.toLowerCase();
  const mode = option('sslmode');
  if (mode) return SSL_MODES[mode] ?? mode;
  if (option('usessl') === 'false') return 'disable';
  if (option('verifyservercertificate') === 'true' || option('ssl') === 'true') return 'verify-full';
  return option('requiressl') === 'true' ? 'require' : undefined;
}
