/** Matches XXL-JOB's groups with the apps here. */
import { nameSpec } from '../../engine/job-spec.ts';
import { addressFault } from '../../links/address.ts';
import type { Database } from '../../store/database.ts';
import { findAppId } from '../../store/queries/apps.ts';
import { type ImportedApp, readImportedApps, readImportedJobs } from './imported-apps.ts';
import type { Notes } from './report.ts';
import { LINE, type Row } from './source/source.ts';
import { itemsIn } from './translate-job.ts';

export interface AppPlan {
  readonly name: string;
  readonly title: string;
  readonly groupIds: string[];
  /** Those listed by hand. An automatic group's list is only a cache, and whoever has its addresses now is a stranger. */
  readonly addresses: string[];
  /** Undefined until the app exists. */
  id: number | undefined;
  readonly imported: ImportedApp | undefined;
  /** Whether this import may change it. */
  readonly isOpen: boolean;
  readonly known: Awaited<ReturnType<typeof readImportedJobs>>;
  /** Every job that it has here, deleted or not. */
  readonly jobs: ReadonlyMap<number, { name: string; archived_at: number | null }>;
}

export function subjectOf(kind: string, row: Row): string {
  return `${kind} ${row.id}${row[LINE] ? ` (line ${row[LINE]})` : ''}`;
}

/** By group id. `only` names the apps to bring up to date during their cut-over. */
export async function planApps(
  database: Database,
  groups: readonly Row[],
  only: ReadonlySet<string> | undefined,
  notes: Notes,
): Promise<Map<string, AppPlan>> {
  const importedApps = new Map((await readImportedApps(database)).map((app) => [app.name, app]));
  const byName = new Map<string, AppPlan>();
  const byGroup = new Map<string, AppPlan>();

  async function planApp(name: string, group: Row): Promise<AppPlan> {
    const id = await findAppId(database.read, name);
    const imported = importedApps.get(name);
    const own = database.read.selectFrom('belfry_jobs').select(['id', 'name', 'archived_at']);
    const jobs = id === undefined ? [] : await own.where('app_id', '=', id).execute();
    const inUse = !imported && jobs.some((job) => job.archived_at === null);
    const moved = imported !== undefined && imported.stage !== 'shadow';
    if (inUse) notes.add('app-in-use', name);
    if (moved) notes.add('app-moved', name);
    return {
      ...{ name, id, imported, groupIds: [], addresses: [] },
      title: (group.title ?? group.name)?.trim() || name,
      isOpen: only ? only.has(name) : !inUse && !moved,
      known: id === undefined ? new Map() : await readImportedJobs(database, id),
      jobs: new Map(jobs.map((job) => [job.id, job])),
    };
  }

  for (const group of groups) {
    const { data: name, error } = nameSpec.safeParse(group.app_name?.trim() ?? '');
    if (error || !/^\d+$/.test(group.id ?? '')) {
      notes.add('bad-row', subjectOf('group', group), error ? `app_name ${error.issues[0]?.message}` : 'bad id');
      continue;
    }
    const app = byName.get(name) ?? (await planApp(name, group));
    byName.set(name, app);
    byGroup.set(group.id as string, app);
    if (app.groupIds.push(group.id as string) === 2) notes.add('merged-apps', name);
    if (!app.isOpen) continue;
    if (group.access_token) notes.add('own-token', name);
    for (const written of group.address_type === '1' ? itemsIn(group.address_list) : []) {
      // Up to 2.1 a bare host and port is the address. Later it is a URL that has lost its scheme.
      const isBare = !written.includes('://') && !('order' in group || 'group_order' in group || 'order_' in group);
      const address = isBare ? `http://${written}` : written;
      const fault = addressFault(address);
      if (fault !== null) notes.add('bad-row', subjectOf('group', group), `an address ${fault}`);
      else if (!app.addresses.includes(address)) {
        app.addresses.push(address);
        notes.add('listed-executors', name, address);
      }
    }
  }
  return byGroup;
}
