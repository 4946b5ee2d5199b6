import { Problem } from '../../problem.ts';
import { DAY_SECONDS } from '../zone.ts';
import { blackoutEnd, type CalendarSpec, calendarFields } from './calendar-spec.ts';
import { daysIn, firstDayOf, weekdayOf, yearOf } from './days.ts';

/** From the first up to, and not including, the second. */
export type Stretch = readonly [from: number, to: number];

/** Which local days are working days, as far as is known. It has no zone: each job reads it in its own. */
export class Calendar {
  readonly name: string;
  readonly spec: CalendarSpec;
  /** When it was last saved, which is from when cursors must follow it. */
  readonly changedAt: number;
  readonly #listed = new Map<number, boolean>();
  readonly #years: ReadonlySet<number> | null;
  readonly #blackouts: { daily: boolean; from: number; to: number }[];

  constructor(name: string, spec: CalendarSpec, changedAt = 0) {
    this.name = name;
    this.spec = spec;
    this.changedAt = changedAt;
    for (const day of spec.excluded.flatMap(daysIn)) this.#listed.set(day, false);
    for (const day of spec.added.flatMap(daysIn)) this.#listed.set(day, true);
    this.#years = Array.isArray(spec.years) ? new Set(spec.years) : null;
    this.#blackouts = spec.blackouts.map(({ from, to }) => {
      const start = blackoutEnd(from);
      return { daily: start.daily, from: start.wall, to: blackoutEnd(to).wall };
    });
  }

  /** Null for a day that is not listed, in a year with no data. */
  isWorking(day: number): boolean | null {
    return this.#listed.get(day) ?? (this.covers(yearOf(day)) ? this.isUsualWeekday(day) : null);
  }

  isUsualWeekday(day: number): boolean {
    return this.spec.weekdays.includes(weekdayOf(day));
  }

  covers(year: number): boolean {
    return this.#years?.has(year) ?? true;
  }

  /** The first day, from this one on, of a year with no data. Null if it has data for all. */
  firstUncoveredFrom(day: number): number | null {
    if (!this.#years) return null;
    let year = yearOf(day);
    while (this.covers(year)) year++;
    return Math.max(day, firstDayOf(year));
  }

  /** What the blackouts leave of a day, in wall seconds and in order. */
  openHours(day: number): Stretch[] {
    const midnight = day * DAY_SECONDS;
    const end = midnight + DAY_SECONDS;
    const closed = this.#blackouts.flatMap(({ daily, from, to }): Stretch[] => {
      if (!daily) return from < end && to > midnight ? [[from, to]] : [];
      if (from < to) return [[midnight + from, midnight + to]];
      return [
        [midnight, midnight + to],
        [midnight + from, end],
      ];
    });
    const open: Stretch[] = [];
    let at = midnight;
    for (const [from, to] of closed.sort(([a], [b]) => a - b)) {
      if (from > at) open.push([at, from]);
      at = Math.max(at, to);
    }
    return at < end ? [...open, [at, end]] : open;
  }
}

/** Calendars by name. A `Map` will do. */
export interface Calendars {
  get(name: string): Calendar | undefined;
}

/** The calendar that a schedule names, if it names one. */
export function requireCalendar(calendars: Calendars | undefined, schedule?: { calendar?: string }): Calendar | null {
  if (schedule?.calendar === undefined) return null;
  const calendar = calendars?.get(schedule.calendar);
  if (calendar) return calendar;
  throw new Problem('invalid', 'unknown-calendar', `There is no calendar ${schedule.calendar}.`, 'schedule.calendar');
}

/** One that is gone has data for no year, so that its jobs say so and do not simply stop. */
export function calendarNamed(calendars: Calendars | undefined, name: string): Calendar {
  return calendars?.get(name) ?? new Calendar(name, calendarFields.parse({ years: [] }));
}
