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
      attributes: [attribute, 'cn', 'displayName', 'memberOf'],
    });
    const [entry, ...others] = searchEntries;
    // Directories match loosely. Another spelling of a name must not make a second user, or escape being disabled.
    const names = entry ? valuesOf(entry, attribute).map(foldName) : [];
    if (!entry || others.length > 0 || !names.includes(name)) return null;
    const groups = await groupsOf(client, settings, entry, name);
    if (!(await accepts(client, entry.dn, password))) return null;
    const [title = ''] = [...valuesOf(entry, 'displayName'), ...valuesOf(entry, 'cn')];
    const [firstName = name] = names;
    return { source: 'ldap', subject: firstName, name: firstName, title, groups };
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
async function groupsOf(client: Client, settings: Settings, user: Entry, name: string): Promise<string[]> {
  if (!settings.ldapGroupBase) return valuesOf(user, 'memberOf');
  const filters = Object.entries({ member: user.dn, uniqueMember: user.dn, memberUid: name }).map(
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
    .flatMap(([, values]) => [values].flat().map(String));
}
