/** How the groups that an OIDC provider or a directory reports become roles. */
import { z } from 'zod';
import { APP_ROLES, type AppRole, GLOBAL_ROLES, type GlobalRole } from './rights.ts';

const GRANT = new RegExp(`^(?:${GLOBAL_ROLES.join('|')}|[^/]+/(?:${APP_ROLES.join('|')})(?:\\+scripts)?)$`);
const HOW_TO_WRITE = 'must map each group to roles such as admin, auditor, APP/viewer or APP/editor+scripts';

export const groupRolesSpec = z.record(
  z.string(),
  z.preprocess((value) => [value].flat(), z.array(z.string(HOW_TO_WRITE).regex(GRANT, HOW_TO_WRITE))),
  HOW_TO_WRITE,
);

export interface GroupGrants {
  readonly role: GlobalRole | null;
  readonly apps: ReadonlyMap<string, { readonly role: AppRole; readonly scripts: boolean }>;
}

/** The most that any of the groups gives. */
export function grantsOfGroups(mapping: z.output<typeof groupRolesSpec>, groups: readonly string[]): GroupGrants {
  const grants = Object.entries(mapping).flatMap(([group, granted]) => (groups.includes(group) ? granted : []));
  const apps = new Map<string, { role: AppRole; scripts: boolean }>();
  for (const grant of grants) {
    const [app = '', granted] = grant.split('/');
    if (granted === undefined) continue;
    const [role, scripts] = granted.split('+') as [AppRole, string?];
    const held = apps.get(app);
    apps.set(app, {
      role: held && APP_ROLES.indexOf(held.role) > APP_ROLES.indexOf(role) ? held.role : role,
      scripts: scripts !== undefined || (held?.scripts ?? false),
    });
  }
  return { role: GLOBAL_ROLES.find((role) => grants.includes(role)) ?? null, apps };
}
