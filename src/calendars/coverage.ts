/** Which years a list of dates speaks for, and when a calendar's years run out. */
import type { Calendar } from '../schedule/calendar/calendar.ts';
import { dateOf } from '../schedule/calendar/days.ts';
import { localDay } from '../schedule/calendar/on-calendar.ts';
import { zoneNamed } from '../schedule/zone.ts';

/** China announces a year's holidays in November or early December. */
const WARN_DAYS_AHEAD = 45;

/** A New Year holiday spills into the years on either side, and says nothing about the rest of them. */
export function yearsCoveredBy(dates: readonly string[]): number[] {
  const telling = dates.filter((date) => date.slice(5) > '01-08' && date.slice(5) < '12-24');
  return [...new Set(telling.map((date) => Number(date.slice(0, 4))))].sort();
}

/** The first date, from today on, of a year with no data, and whether that is near enough to warn of. */
export function outlookOf(
  calendar: Calendar,
  now: number,
  zone: string,
): { noDataFrom: string | null; runningOut: boolean } {
  const today = localDay(now, zoneNamed(zone));
  const day = calendar.firstUncoveredFrom(today);
  return { noDataFrom: day === null ? null : dateOf(day), runningOut: day !== null && day - today <= WARN_DAYS_AHEAD };
}
