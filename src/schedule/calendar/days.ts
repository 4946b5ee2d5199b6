/** Local dates as numbers: days since 1970-01-01. */
import { readTime, wallText } from '../instant.ts';
import { DAY_SECONDS } from '../zone.ts';

export const WEEKDAYS = ['sun', 'mon', 'tue', 'wed', 'thu', 'fri', 'sat'] as const;
export type Weekday = (typeof WEEKDAYS)[number];

const DAY_MS = DAY_SECONDS * 1000;

/** Throws a Problem if there is no such date. */
export function dayOf(date: string): number {
  return readTime(date).wall / DAY_SECONDS;
}

export function dateOf(day: number): string {
  return wallText(day * DAY_SECONDS).slice(0, 10);
}

export function yearOf(day: number): number {
  return new Date(day * DAY_MS).getUTCFullYear();
}

export function firstDayOf(year: number): number {
  return Date.UTC(year, 0) / DAY_MS;
}

export function weekdayOf(day: number): Weekday {
  return WEEKDAYS[new Date(day * DAY_MS).getUTCDay()] as Weekday;
}

/** The first and last days of the month that holds this one. */
export function monthAround(day: number): [first: number, last: number] {
  const date = new Date(day * DAY_MS);
  return [day - date.getUTCDate() + 1, date.setUTCMonth(date.getUTCMonth() + 1, 0) / DAY_MS];
}

export function daysFrom(first: number, last: number): number[] {
  return Array.from({ length: last - first + 1 }, (_, offset) => first + offset);
}

/** The days of a date such as `2026-10-01`, or of a range such as `2026-10-01..2026-10-07`. */
export function daysIn(entry: string): number[] {
  const [first = '', last = first] = entry.split('..');
  return daysFrom(dayOf(first), dayOf(last));
}
