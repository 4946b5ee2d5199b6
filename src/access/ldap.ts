import { Client, type Entry, EqualityFilter, InvalidCredentialsError, OrFilter } from 'ldapts';
import type { Logger } from 'pino';
import { Problem } from '../problem.ts';
import type { Settings } from '../settings.ts';
import type { ExternalUser } from './sign-in.ts';
import { foldName } from './users.ts';

const TIMEOUT_MS = 5000;

/** Finds the user, then binds as them. Filters are built as objects, so a name is never read as filter syntax. */
export async function askDirectory(
  settings: Settings,
  log: Pick<Logger, 'error'>,
  name: string,
  password: string,
): Promise<ExternalUser | null> {
  const { ldapUrl: url = '', ldapBindDn, ldapUserBase = '', ldapNameAttribute: attribute } = settings;
  const client = new Client({ url, timeout: TIMEOUT_MS, connectTimeout: TIMEOUT_MS });
  try {
    if (settings.ldapStartTls) await client.startTLS({ host: new URL(url).hostname });
    if (ldapBindDn) await client.bind(ldapBindDn, settings.ldapBindPassword);
    const { searchEntries } = await client.search(ldapUserBase, {
      filter: new EqualityFilter({ attribute, value: name }),
      attributes: [attribute, 'cn', 'displayName', 'memberOf', 'entryUUID', 'objectGUID'],
      explicitBufferAttributes: ['objectGUID'],
    });
    const [entry, ...others] = searchEntries;
    // Directories match loosely, and each further spelling of a name would bring more guesses at its password.
    const names = entry ? valuesOf(entry, attribute).map(foldName) : [];
    if (!entry || others.length > 0 || !names.includes(name)) return null;
    const groups = await groupsOf(client, settings, entry);
    if (!(await accepts(client, entry.dn, password))) return null;
    const [title = ''] = [...valuesOf(entry, 'displayName'), ...valuesOf(entry, 'cn')];
    // Names are given to new people, who must not inherit roles. Active Directory has its own attribute for an id.
    const [subject = entry.dn] = [...valuesOf(entry, 'entryUUID'), ...valuesOf(entry, 'objectGUID')];
    return { source: 'ldap', subject, name: names[0] ?? name, title, groups };
  } catch (error) {
    log.error({ cause: String(error) }, 'the LDAP directory could not be asked');
    throw new Problem('unavailable', 'directory-unavailable', "The directory failed. The server's log has the cause.");
  } finally {
    await client.unbind().catch(() => {});
  }
}

/** The password must not be empty: directories take that for an anonymous bind, and accept it. */
async function accepts(client: Client, dn: string, password: string): Promise<boolean> {
  try {
    await client.bind(dn, password);
    return true;
  } catch (error) {
    if (error instanceof InvalidCredentialsError) return false;
    throw error;
  }
}

/** Groups under the group base go by their `cn`. Those in `memberOf` could be anywhere, so go by their whole DN. */
async function groupsOf(client: Client, settings: Settings, user: Entry): Promise<string[]> {
  if (!settings.ldapGroupBase) return valuesOf(user, 'memberOf');
  const [memberUid = ''] = valuesOf(user, settings.ldapNameAttribute);
  const filters = Object.entries({ member: user.dn, uniqueMember: user.dn, memberUid }).map(
    ([attribute, value]) => new EqualityFilter({ attribute, value }),
  );
  const { searchEntries } = await client.search(settings.ldapGroupBase, {
    filter: new OrFilter({ filters }),
    attributes: ['cn'],
  });
  return searchEntries.flatMap((group) => [group.dn, ...valuesOf(group, 'cn')]);
}

/** Attribute names have no letter case. */
function valuesOf(entry: Entry, attribute: string): string[] {
  return Object.entries(entry)
    .filter(([key]) => key.toLowerCase() === attribute.toLowerCase())
    .flatMap(([, values]) =>
      [values].flat().map((value) => (typeof value === 'string' ? value : value.toString('hex'))),
    );
}
