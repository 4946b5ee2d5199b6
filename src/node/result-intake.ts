import type { Logger } from 'pino';
import type { Result } from '../links/link.ts';
import { Problem } from '../problem.ts';
import type { Database } from '../store/database.ts';
import { appsOfAttempts } from '../store/lookups.ts';
import { Duty } from './duty.ts';
import type { Owner } from './owner.ts';
import type { PostOffice } from './post-office.ts';

/** Roughly how much memory results may take while they cannot be stored. */
const MAX_HELD_BYTES = 512 * 1024 * 1024;
const BYTES_PER_CALL = 8192;
const BYTES_PER_RESULT = 200;
const MAX_LOOKED_UP = 20_000;

interface Strays {
  readonly results: readonly Result[];
  stored(when: Promise<unknown>): void;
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

  async report(results: readonly Result[], onlyApp: number | null): Promise<void> {
    if (this.#heldBytes > MAX_HELD_BYTES) {
      throw new Problem('unavailable', 'unavailable', 'Too many results are waiting for the database. Send it again.');
    }
    let bytes = BYTES_PER_CALL;
    for (const { message } of results) bytes += BYTES_PER_RESULT + 2 * (message?.length ?? 0);
    this.#heldBytes += bytes;
    try {
      await this.#route(results, onlyApp);
    } finally {
      this.#heldBytes -= bytes;
    }
  }

  #route(results: readonly Result[], onlyApp: number | null): Promise<unknown> {
    if (onlyApp !== null) return this.#post.deliver(onlyApp, { kind: 'results', results });
    // A call comes from one executor, so its results nearly always share the app of the first.
    const firstId = results[0]?.attemptId ?? 0;
    for (const { appId, engine } of this.#owners.values()) {
      if (!engine?.hasAttempt(firstId)) continue;
      const others = results.filter(({ attemptId }) => !engine.hasAttempt(attemptId));
      if (others.length === 0) return this.#post.deliver(appId, { kind: 'results', results });
      const known = results.filter(({ attemptId }) => engine.hasAttempt(attemptId));
      return Promise.all([this.#post.deliver(appId, { kind: 'results', results: known }), this.#lookUp(others)]);
    }
    return this.#lookUp(results);
  }

  #lookUp(results: readonly Result[]): Promise<unknown> {
    this.#sorter.wake();
    return new Promise((stored) => this.#strays.push({ results, stored }));
  }

  async #sortStrays(): Promise<number> {
    let count = 0;
    const calls = this.#strays.filter(({ results }) => {
      count += results.length;
      return count - results.length < MAX_LOOKED_UP;
    });
    if (calls.length === 0) return Infinity;
    const results = calls.flatMap((call) => call.results);
    const apps = await appsOfAttempts(
      this.#database,
      results.map(({ attemptId }) => attemptId),
    );
    this.#strays.splice(0, calls.length);

    const byApp = new Map<number, Result[]>();
    for (const result of results) {
      const appId = apps.get(result.attemptId);
      if (appId !== undefined && !byApp.get(appId)?.push(result)) byApp.set(appId, [result]);
    }
    const delivered = new Map(
      [...byApp].map(([appId, own]) => [appId, this.#post.deliver(appId, { kind: 'results', results: own })]),
    );
    for (const call of calls) {
      const appIds = new Set(call.results.map(({ attemptId }) => apps.get(attemptId) ?? 0));
      call.stored(Promise.all([...appIds].map((appId) => delivered.get(appId))));
    }
    return 0;
  }

  stop(): Promise<void> {
    return this.#sorter.stop();
  }
}
