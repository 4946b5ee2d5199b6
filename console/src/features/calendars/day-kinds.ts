import dayjs from 'dayjs';
import type { CalendarAnswer } from '../../api/types.ts';

export const WEEK = ['mon', 'tue', 'wed', 'thu', 'fri', 'sat', 'sun'] as const;
export const DAY_KINDS = ['working', 'off', 'excluded', 'added', 'unknown'] as const;
export type DayKind = (typeof DAY_KINDS)[number];

/** From 0 for Monday. */
export function weekdayOf(date: string): number {
  return (dayjs(date).day() + 6) % 7;
}

export function datesIn(entry: string): string[] {
  const [first, last] = [dayjs(entry.slice(0, 10)), dayjs(entry.slice(-10))];
  return Array.from({ length: last.diff(first, 'day') + 1 }, (_, days) => first.add(days, 'day').format('YYYY-MM-DD'));
}

export function covers({ years = 'all' }: CalendarAnswer, year: number): boolean {
  return years === 'all' || years.includes(year);
}

function isUsual({ weekdays }: CalendarAnswer, date: string): boolean {
  return weekdays.some((weekday) => weekday === WEEK[weekdayOf(date)]);
}

export function kindsOf(calendar: CalendarAnswer): (date: string) => DayKind {
  const [excluded, added] = [calendar.excluded, calendar.added].map((entries) => new Set(entries.flatMap(datesIn)));
  return (date) => {
    if (excluded?.has(date)) return 'excluded';
    if (added?.has(date)) return isUsual(calendar, date) ? 'working' : 'added';
    if (!covers(calendar, Number(date.slice(0, 4)))) return 'unknown';
    return isUsual(calendar, date) ? 'working' : 'off';
  };
}

/** Makes a working day a day off, and the other way round. */
export function withDayFlipped(calendar: CalendarAnswer, date: string): CalendarAnswer {
  const kind = kindsOf(calendar)(date);
  const working = !(kind === 'unknown' ? isUsual(calendar, date) : kind === 'working' || kind === 'added');
  // An official date comes back unless the opposite is listed.
  const listed = calendar.builtIn || working !== isUsual(calendar, date) ? [date] : [];
  const others = (entries: string[]): string[] => entries.flatMap(datesIn).filter((each) => each !== date);
  return {
    ...calendar,
    years: calendar.years ?? 'all',
    excluded: [...others(calendar.excluded), ...(working ? [] : listed)].sort(),
    added: [...others(calendar.added), ...(working ? listed : [])].sort(),
  };
}

export function withYear(calendar: CalendarAnswer, year: number, complete: boolean): CalendarAnswer {
  const others = Array.isArray(calendar.years) ? calendar.years.filter((each) => each !== year) : [];
  return { ...calendar, years: complete ? [...others, year].sort() : others };
}
