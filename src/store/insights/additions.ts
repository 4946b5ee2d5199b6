import type { Zone } from '../../schedule/zone.ts';
import type { Database, Write } from '../database.ts';
import { countGroup, type RunGroup } from './run-groups.ts';
import { type InsightTables, TALLY_COLUMNS, type Tally } from './tables.ts';
import { dayOf, emptyTally, failuresIn } from './tally.ts';

const ROWS_PER_STATEMENT = 500;

/** What is to be added to one table, by each row's key as it stands in SQL. */
class Tallies extends Map<string, Tally> {
  count(key: string, group: RunGroup): void {
    const tally = this.get(key) ?? emptyTally();
    countGroup(tally, group);
    this.set(key, tally);
  }
}

/** What a pass adds to the roll-ups. */
export class Additions {
  readonly #zone: Zone;
  readonly #appQuarters = new Tallies();
  readonly #appDays = new Tallies();
  readonly #jobDays = new Tallies();

  constructor(zone: Zone) {
    this.#zone = zone;
  }

  /** About how many rows will be written. */
  get size(): number {
    return this.#jobDays.size + this.#appQuarters.size;
  }

  count(group: RunGroup): void {
    const day = dayOf(group.quarter, this.#zone);
    this.#appQuarters.count(`${group.quarter},${group.app_id}`, group);
    this.#appDays.count(`${day},${group.app_id}`, group);
    this.#jobDays.count(`${day},${group.app_id},${group.job_id}`, group);
  }

  writes(kind: Database['kind']): Write[] {
    const plain = (tallies: Tallies): string[] => [...tallies].map(([key, tally]) => `${key},${valuesOf(tally)}`);
    const jobRows = [...this.#jobDays].map(([key, tally]) => `${key},${valuesOf(tally)},${failuresIn(tally)}`);
    return [
      ...addRows(kind, 'belfry_app_quarters', 'starts_at, app_id', TALLY_COLUMNS, plain(this.#appQuarters)),
      ...addRows(kind, 'belfry_app_days', 'day, app_id', TALLY_COLUMNS, plain(this.#appDays)),
      ...addRows(kind, 'belfry_job_days', 'day, app_id, job_id', [...TALLY_COLUMNS, 'failures'], jobRows),
    ];
  }
}

function valuesOf(tally: Tally): string {
  return TALLY_COLUMNS.map((column) => tally[column]).join(',');
}

/** Inserts rows, or adds them to those with the same key. Every value is a number. */
function addRows(
  kind: Database['kind'],
  table: keyof InsightTables,
  key: string,
  columns: readonly string[],
  rows: string[],
): Write[] {
  const changes = columns.map((column) => {
    const [stored, given] = [`${table}.${column}`, kind === 'mysql' ? `values(${column})` : `excluded.${column}`];
    const larger = `${kind === 'sqlite' ? 'max' : 'greatest'}(${stored}, ${given})`;
    return `${column} = ${column === 'longest_ms' ? larger : `${stored} + ${given}`}`;
  });
  const onConflict = kind === 'mysql' ? 'on duplicate key update' : `on conflict (${key}) do update set`;
  const writes: Write[] = [];
  for (let start = 0; start < rows.length; start += ROWS_PER_STATEMENT) {
    const values = rows.slice(start, start + ROWS_PER_STATEMENT).join('),(');
    const sql = `insert into ${table} (${key}, ${columns}) values (${values}) ${onConflict} ${changes}`;
    writes.push({ kind: 'statement', query: { sql, parameters: [] } });
  }
  return writes;
}
