/** The networks from which apps admit executors that have no token. There are none until an administrator lists some. */
import { BlockList, isIP } from 'node:net';
import { LRUCache } from 'lru-cache';
import type { Actor } from '../engine/commands.ts';
import type { AdmittedApps } from '../node/scheduler.ts';
import type { Database } from '../store/database.ts';
import { writeAudit } from './audit.ts';
import { Turns } from './turns.ts';

const familyOf = (address: string): 'ipv4' | 'ipv6' => (isIP(address) === 6 ? 'ipv6' : 'ipv4');

export class Tokenless {
  readonly #database: Database;
  /** Loads take turns, lest an older one end last. */
  readonly #turns = new Turns(1, Number.POSITIVE_INFINITY);
  readonly #byAddress = new LRUCache<string, AdmittedApps>({ max: 10_000 });
  #apps: { id: number; name: string; networks: BlockList }[] = [];
  #stamp = '';

  constructor(database: Database) {
    this.#database = database;
  }

  /** Answers from memory, so also while the database is down. */
  appsAdmitting(address: string): AdmittedApps {
    let admitting = this.#byAddress.get(address);
    if (admitting === undefined) {
      const apps = isIP(address) ? this.#apps.filter(({ networks }) => networks.check(address, familyOf(address))) : [];
      admitting = { ids: new Set(apps.map(({ id }) => id)), names: new Set(apps.map(({ name }) => name)) };
      this.#byAddress.set(address, admitting);
    }
    return admitting;
  }

  async networksOf(appId: number, store = this.#database.read): Promise<string[]> {
    const listed = store.selectFrom('belfry_tokenless').select('networks').where('app_id', '=', appId);
    return JSON.parse((await listed.executeTakeFirst())?.networks ?? '[]');
  }

  /** Replaces the app's list. An empty one admits nobody. */
  async admit(appId: number, networks: readonly string[], by: Actor): Promise<void> {
    await this.#database.write.transaction().execute(async (change) => {
      const before = { networks: await this.networksOf(appId, change) };
      const row = { app_id: appId, networks: JSON.stringify(networks) };
      if (row.networks === JSON.stringify(before.networks)) return;
      await change.deleteFrom('belfry_tokenless').where('app_id', '=', appId).execute();
      if (networks.length > 0) await change.insertInto('belfry_tokenless').values(row).execute();
      await writeAudit(change, by, { action: 'app.tokenless', appId, target: null, before, after: { networks } });
    });
    await this.refresh();
  }

  refresh(): Promise<void> {
    return this.#turns.take(async () => {
      const rows = await this.#database.lookup
        .selectFrom('belfry_tokenless')
        .innerJoin('belfry_apps', 'id', 'app_id')
        .select(['id', 'name', 'networks'])
        .orderBy('id')
        .execute();
      const stamp = JSON.stringify(rows);
      if (stamp === this.#stamp) return;
      this.#apps = rows.map((row) => ({ ...row, networks: listOf(JSON.parse(row.networks)) }));
      this.#byAddress.clear();
      this.#stamp = stamp;
    });
  }
}

function listOf(networks: readonly string[]): BlockList {
  const list = new BlockList();
  for (const network of networks) {
    const [address = '', bits] = network.split('/');
    if (bits === undefined) list.addAddress(address, familyOf(address));
    else list.addSubnet(address, Number(bits), familyOf(address));
  }
  return list;
}
