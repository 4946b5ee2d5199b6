/** Who may do what. docs/security.md has the same as a table. */

/** `edit-scripts` is needed beside `edit` to save code that executors will run. */
export const APP_RIGHTS = ['view', 'operate', 'edit', 'edit-scripts', 'own'] as const;
export type AppRight = (typeof APP_RIGHTS)[number];

const GLOBAL_RIGHTS = ['admin', 'audit'] as const;

export const RIGHTS = [...APP_RIGHTS, ...GLOBAL_RIGHTS] as const;
export type Right = (typeof RIGHTS)[number];

export const APP_ROLES = ['viewer', 'operator', 'editor', 'owner'] as const;
export type AppRole = (typeof APP_ROLES)[number];

export const GLOBAL_ROLES = ['admin', 'auditor'] as const;
export type GlobalRole = (typeof GLOBAL_ROLES)[number];

const RIGHTS_OF_ROLE: Record<AppRole | GlobalRole, readonly Right[]> = {
  viewer: ['view'],
  operator: ['view', 'operate'],
  editor: ['view', 'operate', 'edit'],
  owner: ['view', 'operate', 'edit', 'own'],
  auditor: ['view', 'audit'],
  admin: RIGHTS,
};

/** A role in one app. */
export interface Membership {
  readonly appId: number;
  readonly role: AppRole;
  readonly scripts: boolean;
}

/** What an API token is confined to. It never has more than its user has at the time of the call. */
export interface Scope {
  readonly rights: readonly Right[];
  /** Null for every app. */
  readonly appIds: readonly number[] | null;
}

export function isAppRight(right: string): right is AppRight {
  return (APP_RIGHTS as readonly string[]).includes(right);
}

export interface Identity {
  /** As the audit trail names it. */
  readonly name: string;
  /** Null for the token in `BELFRY_ADMIN_TOKEN`, which belongs to no user. */
  readonly userId: number | null;
  readonly credential: { readonly kind: 'session' | 'token'; readonly id: number | null };
}

/** A caller, with the rights that it had when its request arrived. */
export class Principal implements Identity {
  readonly name: string;
  readonly userId: number | null;
  readonly credential: Identity['credential'];
  /** The apps that lists, counts and searches may show. */
  readonly visibleApps: ReadonlySet<number> | 'all';
  /** The apps in which it may have rights that it does not have everywhere. */
  readonly ownApps: readonly number[];
  readonly #everywhere: ReadonlySet<Right>;
  readonly #byApp = new Map<number, Right[]>();
  readonly #scope: Scope | null;

  constructor(
    identity: Identity,
    roles: readonly GlobalRole[],
    memberships: readonly Membership[],
    scope: Scope | null = null,
  ) {
    this.name = identity.name;
    this.userId = identity.userId;
    this.credential = identity.credential;
    this.#scope = scope;
    this.#everywhere = new Set(roles.flatMap((role) => RIGHTS_OF_ROLE[role]));
    for (const { appId, role, scripts } of memberships) {
      const rights = [...(this.#byApp.get(appId) ?? []), ...RIGHTS_OF_ROLE[role]];
      this.#byApp.set(appId, scripts ? [...rights, 'edit-scripts'] : rights);
    }
    const candidates = scope?.appIds ?? [...this.#byApp.keys()];
    this.ownApps = candidates.filter((appId) => this.can('view', appId));
    this.visibleApps = this.can('view') ? 'all' : new Set(this.ownApps);
  }

  /** Without `appId`, asks whether the right is held everywhere, as global rights always are. */
  can(right: Right, appId?: number): boolean {
    const inApp = appId !== undefined && isAppRight(right);
    if (this.#scope) {
      const { rights, appIds } = this.#scope;
      if (!rights.includes(right) || (appIds && !(inApp && appIds.includes(appId)))) return false;
    }
    return this.#everywhere.has(right) || (inApp && (this.#byApp.get(appId)?.includes(right) ?? false));
  }
}
