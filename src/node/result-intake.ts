import type { Logger } from 'pino';
import type { Result } from '../links/link.ts';
import { Problem } from '../problem.ts';
import type { Database } from '../store/database.ts';
import { appsOfAttempts } from '../store/lookups.ts';
import { Duty } from './duty.ts';
import type { Owner } from './owner.ts';
import type { PostOffice } from './post-office.ts';
import type { OnlyApp } from './scheduler.ts';

/** Roughly how much memory results may take while they cannot be stored. */
const MAX_HELD_BYTES = 512 * 1024 * 1024;
const BYTES_PER_CALL = 8192;
const BYTES_PER_RESULT = 200;
const MAX_LOOKED_UP = 20_000;

/** Resolves to how many results were left out for belonging to another app. */
type Storing = Promise<number>;

interface Strays {
  readonly results: readonly Result[];
  readonly onlyApp: OnlyApp;
  stored(when: Storing): void;
}

function includes(onlyApp: OnlyApp, appId: number): boolean {
  return typeof onlyApp === 'number' ? onlyApp === appId : (onlyApp?.has(appId) ?? true);
}

/** Finds which app each result belongs to, and holds it until it is stored. A result names only its attempt. */
export class ResultIntake {
  readonly #database: Database;
  readonly #owners: ReadonlyMap<number, Owner>;
  readonly #post: PostOffice;
  readonly #sorter: Duty;
  readonly #strays: Strays[] = [];
  #heldBytes = 0;

  constructor(database: Database, owners: ReadonlyMap<number, Owner>, post: PostOffice, log: Logger) {
    this.#database = database;
    this.#owners = owners;
    this.#post = post;
    this.#sorter = new Duty('look up whose results these are', log, () => this.#sortStrays());
  }

  get isEmpty(): boolean {
    return this.#heldBytes === 0;
  }

  async report(results: readonly Result[], onlyApp: OnlyApp): Storing {
    if (this.#heldBytes > MAX_HELD_BYTES) {
      throw new Problem('unavailable', 'unavailable', 'Too many results are waiting for the database. Send it again.');
    }
    let bytes = BYTES_PER_CALL;
    for (const { message } of results) bytes += BYTES_PER_RESULT + 2 * (message?.length ?? 0);
    this.#heldBytes += bytes;
    try {
      return await this.#route(results, onlyApp);
    } finally {
      this.#heldBytes -= bytes;
    }
  }

  async #route(results: readonly Result[], onlyApp: OnlyApp): Storing {
    // A call comes from one executor, so its results nearly always share the app of the first.
    const firstId = results[0]?.attemptId ?? 0;
    for (const { appId, engine } of this.#owners.values()) {
      if (!includes(onlyApp, appId) || !engine?.hasAttempt(firstId)) continue;
      const others = results.filter(({ attemptId }) => !engine.hasAttempt(attemptId));
      const known = others.length === 0 ? results : results.filter(({ attemptId }) => engine.hasAttempt(attemptId));
      const leftOut = others.length > 0 ? this.#lookUp(others, onlyApp) : 0;
      await this.#post.deliver(appId, { kind: 'results', results: known });
      return leftOut;
    }
    return this.#lookUp(results, onlyApp);
  }

  #lookUp(results: readonly Result[], onlyApp: OnlyApp): Storing {
    this.#sorter.wake();
    return new Promise((stored) => this.#strays.push({ results, onlyApp, stored }));
  }

  async #sortStrays(): Promise<number> {
    let count = 0;
    const calls = this.#strays.filter(({ results }) => {
      count += results.length;
      return count - results.length < MAX_LOOKED_UP;
    });
    if (calls.length === 0) return Infinity;
    const ids = calls.flatMap(({ results }) => results.map(({ attemptId }) => attemptId));
    const apps = await appsOfAttempts(this.#database, ids);
    this.#strays.splice(0, calls.length);

    // One letter for each app, however many calls its results came in.
    const byApp = new Map<number, Result[]>();
    const sorted = calls.map(({ results, onlyApp, stored }) => {
      const appIds = new Set<number>();
      let leftOut = 0;
      for (const result of results) {
        const appId = apps.get(result.attemptId);
        if (appId === undefined) continue;
        if (!includes(onlyApp, appId)) leftOut++;
        else if (appIds.add(appId) && !byApp.get(appId)?.push(result)) byApp.set(appId, [result]);
      }
      return { appIds, leftOut, stored };
    });
    const delivered = new Map(
      [...byApp].map(([appId, results]) => [appId, this.#post.deliver(appId, { kind: 'results', results })]),
    );
    for (const { appIds, leftOut, stored } of sorted) {
      stored(Promise.all([...appIds].map((appId) => delivered.get(appId))).then(() => leftOut));
    }
    return 0;
  }

  stop(): Promise<void> {
    return this.#sorter.stop();
  }
}
