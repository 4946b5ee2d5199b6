import type { Compilable } from 'kysely';
import { type Database, StoreError, statement, type Write } from '../database.ts';
import { INCIDENT_COLUMNS, type Incident, incidentValues } from './incidents.ts';

const MOST_TRIES = 20;

/** Changes to incidents that are stored together, with all that goes with them. */
export class Changes {
  nextId: number;
  readonly incidents = new Set<Incident>();
  readonly writes: Write[] = [];

  constructor(nextId: number) {
    this.nextId = nextId;
  }

  statement(query: Compilable): void {
    this.writes.push(statement(query));
  }
}

/**
 * The one way to change incidents. Changes take turns within a node, and each raises a counter that it read before
 * anything else. So if two nodes both believe that alerts are their chore, one stores its work and the other starts over.
 */
export class Ledger {
  readonly #database: Database;
  #last: Promise<unknown> = Promise.resolve();

  constructor(database: Database) {
    this.#database = database;
  }

  /** `plan` may be called again, so it must read all that it changes and do nothing else. */
  change<Result>(plan: (changes: Changes) => Promise<Result>): Promise<Result> {
    const changed = this.#last.then(() => this.#change(plan));
    this.#last = changed.catch(() => {});
    return changed;
  }

  async #change<Result>(plan: (changes: Changes) => Promise<Result>): Promise<Result> {
    const { lookup, write } = this.#database;
    for (let tries = 1; ; tries++) {
      const { turn, next_id } = await lookup.selectFrom('belfry_incident_turn').selectAll().executeTakeFirstOrThrow();
      const changes = new Changes(next_id);
      const result = await plan(changes);
      if (changes.incidents.size + changes.writes.length === 0) return result;
      const raise = write.updateTable('belfry_incident_turn').set({ turn: turn + 1, next_id: changes.nextId });
      const rows = [...changes.incidents].map(incidentValues);
      try {
        await this.#database.commit([
          statement(raise.where('turn', '=', turn), 1),
          { kind: 'upsert', table: 'belfry_incidents', keys: 1, columns: INCIDENT_COLUMNS, rows },
          ...changes.writes,
        ]);
        return result;
      } catch (error) {
        if (!(error instanceof StoreError && error.failure === 'unexpected') || tries === MOST_TRIES) throw error;
      }
    }
  }
}
