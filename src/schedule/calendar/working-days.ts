import type { ScheduleSpec } from '../schedule-spec.ts';
import { type Calendar, type Calendars, calendarNamed } from './calendar.ts';
import { daysFrom, monthAround } from './days.ts';

/** A calendar as one job reads it, with the job's rule for years that have no data. */
export class WorkingDays {
  readonly calendar: Calendar;
  readonly #unknownYear: ScheduleSpec['unknownYear'];

  constructor(calendar: Calendar, unknownYear: ScheduleSpec['unknownYear']) {
    this.calendar = calendar;
    this.#unknownYear = unknownYear;
  }

  /** Null if the calendar does not say and the job allows no guess. */
  isWorking(day: number): boolean | null {
    const known = this.calendar.isWorking(day);
    if (known !== null) return known;
    if (this.#unknownYear === 'weekdays') return this.calendar.isUsualWeekday(day);
    return this.#unknownYear === 'run' ? true : null;
  }

  /** Whether it is the nth working day of its month, counted from the end if n is negative. Null if that is unknown. */
  isNth(day: number, n: number): boolean | null {
    if (this.isWorking(day) === false) return false;
    const [first, last] = monthAround(day);
    const days = (n > 0 ? daysFrom(first, day) : daysFrom(day, last)).map((each) => this.isWorking(each));
    return days.includes(null) ? null : days.filter(Boolean).length === Math.abs(n);
  }
}

export function workingDaysOf(
  schedule: ScheduleSpec | undefined,
  calendars: Calendars | undefined,
): WorkingDays | null {
  if (schedule?.calendar === undefined) return null;
  return new WorkingDays(calendarNamed(calendars, schedule.calendar), schedule.unknownYear);
}
