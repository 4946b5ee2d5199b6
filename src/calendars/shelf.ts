import { Calendar, type Calendars } from '../schedule/calendar/calendar.ts';
import { calendarFields } from '../schedule/calendar/calendar-spec.ts';
import { readCalendars } from '../store/calendars.ts';
import type { Reader } from '../store/queries/reader.ts';
import type { CalendarRow } from '../store/tables.ts';
import { BUILT_IN, NO_ADDITIONS, withOfficialDays } from './built-in.ts';

/** The calendars as they were last read from the store. Each is worked out only when it is first asked for. */
export class CalendarShelf implements Calendars {
  #rows = new Map<string, CalendarRow>();
  readonly #made = new Map<string, Calendar>();

  static async read(db: Reader): Promise<CalendarShelf> {
    const shelf = new CalendarShelf();
    await shelf.refresh(db);
    return shelf;
  }

  async refresh(db: Reader): Promise<void> {
    const rows = new Map((await readCalendars(db)).map((row) => [row.name, row]));
    for (const name of this.#made.keys()) {
      if (rows.get(name)?.changed_at !== this.#rows.get(name)?.changed_at) this.#made.delete(name);
    }
    this.#rows = rows;
  }

  get names(): string[] {
    return [...new Set([BUILT_IN, ...this.#rows.keys()])].sort();
  }

  /** As stored, which for the built-in calendar is only what users have added. */
  rowOf(name: string): CalendarRow | undefined {
    return this.#rows.get(name);
  }

  get(name: string): Calendar | undefined {
    const row = this.#rows.get(name);
    if (!this.#made.has(name) && (row || name === BUILT_IN)) {
      const own = row ? calendarFields.parse(JSON.parse(row.spec)) : NO_ADDITIONS;
      this.#made.set(name, new Calendar(name, name === BUILT_IN ? withOfficialDays(own) : own, row?.changed_at));
    }
    return this.#made.get(name);
  }
}
