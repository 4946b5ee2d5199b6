import { LAST_INSTANT } from '../instant.ts';
import type { Series } from '../series.ts';
import { DAY_SECONDS, type Zone } from '../zone.ts';
import type { Stretch } from './calendar.ts';
import type { WorkingDays } from './working-days.ts';

/** After so many closed days or blackouts in a row, a schedule is taken never to fire. Weekdays repeat within 40 years. */
const MOST_REFUSALS = 15_000;
/** Nothing is shifted further than this. */
const LONGEST_SHIFT_DAYS = 366;

export interface CalendarRules {
  readonly zone: Zone;
  readonly days: WorkingDays;
  /** Only the nth working day of each month. */
  readonly workday: number | undefined;
  /** Moves the fires of a day off by `step` days at a time. `daily` has the same times of day, on every day. */
  readonly shift?: { step: 1 | -1; daily: Series };
}

/**
 * A series cut to the open stretches of a calendar. All three questions are answered from `#openOn`, so they agree.
 * A day about which the calendar does not know is open, so that its instants are recorded, and `isDoubtful`.
 */
export class OnCalendar implements Series {
  readonly #written: Series;
  readonly #series: Series;
  readonly #rules: CalendarRules;

  constructor(series: Series, rules: CalendarRules) {
    this.#written = series;
    this.#series = rules.shift?.daily ?? series;
    this.#rules = rules;
  }

  next(after: number): number {
    let at = this.#series.next(after);
    for (let left = MOST_REFUSALS; left > 0 && at <= LAST_INSTANT; left--) {
      const day = this.#dayAt(at);
      const [from = this.#startOf(day + 1)] = this.#openOn(day).find(([, to]) => to > at) ?? [];
      if (from <= at) return at;
      at = this.#series.next(from - 1);
    }
    return Number.POSITIVE_INFINITY;
  }

  count(after: number, through: number): number {
    let count = 0;
    for (let at = this.#series.next(after); at <= through; ) {
      const day = this.#dayAt(at);
      for (const [from, to] of this.#openOn(day)) {
        if (to > at && from <= through) count += this.#series.count(Math.max(from, at) - 1, Math.min(to - 1, through));
      }
      at = this.#series.next(this.#startOf(day + 1) - 1);
    }
    return count;
  }

  last(after: number, through: number): number {
    let at = this.#series.last(after, through);
    while (Number.isFinite(at)) {
      const day = this.#dayAt(at);
      const [, to = this.#startOf(day)] = this.#openOn(day).findLast(([from]) => from <= at) ?? [];
      if (at < to) break;
      at = to - 1 > after ? this.#series.last(after, to - 1) : Number.NEGATIVE_INFINITY;
    }
    return at;
  }

  isDoubtful(at: number): boolean {
    return this.#firesOn(this.#dayAt(at)) === null;
  }

  #openOn(day: number): Stretch[] {
    if (this.#firesOn(day) === false) return [];
    const { days, zone } = this.#rules;
    return days.calendar.openHours(day).map(([from, to]) => [zone.instantOf(from) * 1000, zone.instantOf(to) * 1000]);
  }

  #firesOn(day: number): boolean | null {
    const { days, workday, shift } = this.#rules;
    if (workday !== undefined) return days.isNth(day, workday);
    const working = days.isWorking(day);
    if (!shift || working === false) return working;
    // It takes in the fires of the days off that lead to it.
    let far = day;
    while (days.isWorking(far - shift.step) === false && Math.abs(far - day) < LONGEST_SHIFT_DAYS) far -= shift.step;
    const first = this.#written.next(this.#startOf(Math.min(day, far)) - 1);
    return first < this.#startOf(Math.max(day, far) + 1) && working;
  }

  #startOf(day: number): number {
    return this.#rules.zone.instantOf(day * DAY_SECONDS) * 1000;
  }

  #dayAt(at: number): number {
    const day = localDay(at, this.#rules.zone);
    // A clock that was put back across midnight shows the day before again.
    return at >= this.#startOf(day + 1) ? day + 1 : day;
  }
}

export function localDay(at: number, zone: Zone): number {
  const second = Math.floor(at / 1000);
  return Math.floor((second + zone.spanAt(second).offset) / DAY_SECONDS);
}
