import type { Insertable } from 'kysely';
import type { AuditRow } from '../store/access-tables.ts';
import type { Database } from '../store/database.ts';
import { Allowance } from './allowance.ts';
import { changeRow, SYSTEM } from './audit.ts';

export interface Refusal {
  /** Who was refused, such as a user's name or `executor:payments`. */
  readonly actor: string;
  readonly origin: string | null;
  /** What was asked for, such as `POST /api/callback`. A URL's query is dropped, since it may hold a secret. */
  readonly target: string;
  /** A stable code that says why. */
  readonly code: string;
  readonly appId?: number | null;
}

const MAX_HELD = 1000;

/** Gathers refusals for the audit trail. Anyone can cause them, so beyond a rate they are only counted. */
export class Refusals {
  readonly #database: Database;
  readonly #byCaller = new Allowance(100, 10_000);
  readonly #inAll = new Allowance(MAX_HELD, 500);
  readonly #summaries = new Allowance(1, 60_000);
  readonly #held: Insertable<AuditRow>[] = [];
  #leftOut = 0;

  constructor(database: Database) {
    this.#database = database;
  }

  record({ actor, origin, target, code, appId }: Refusal): void {
    const change = { action: 'refusal', target: target.replace(/\?.*/s, ''), appId, after: { code } };
    const row = changeRow({ name: actor, origin, reason: null }, change);
    const caller = `${row.origin} ${row.actor}`;
    if (this.#held.length >= MAX_HELD || this.#byCaller.waitMs(caller) > 0 || this.#inAll.waitMs('') > 0) {
      this.#leftOut++;
      return;
    }
    this.#byCaller.spend(caller);
    this.#inAll.spend('');
    this.#held.push(row);
  }

  /** Stores what has gathered, or keeps it if that fails. Calls must not overlap. */
  async flush(last = false): Promise<void> {
    if (this.#leftOut > 0 && this.#held.length < MAX_HELD && (last || this.#summaries.waitMs('') === 0)) {
      this.#held.push(changeRow(SYSTEM, { action: 'refusal.more', target: null, after: { count: this.#leftOut } }));
      this.#summaries.spend('');
      this.#leftOut = 0;
    }
    const rows = [...this.#held];
    if (rows.length === 0) return;
    await this.#database.write.insertInto('belfry_audit').values(rows).execute();
    this.#held.splice(0, rows.length);
  }
}
