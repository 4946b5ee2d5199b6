/** What a preview says about a schedule's calendar. */
import type { ScheduleSpec } from '../schedule-spec.ts';
import type { Wording } from '../wording/wording.ts';
import type { Zone } from '../zone.ts';
import type { Calendar } from './calendar.ts';
import { yearOf } from './days.ts';
import { localDay } from './on-calendar.ts';

/** A gap is warned of this long before it comes, even if the fires shown end sooner. */
const LOOK_AHEAD_DAYS = 90;

export function describeCalendar(
  { calendar, workday, dayOff = 'skip' }: ScheduleSpec,
  words: Wording,
): string | undefined {
  if (calendar === undefined) return undefined;
  return workday === undefined ? words.calendar[dayOff](calendar) : words.calendar.workday(calendar, workday);
}

export function warnOfUnknownYear(
  { unknownYear = 'miss' }: ScheduleSpec,
  calendar: Calendar,
  { after, through, zone }: { after: number; through: number; zone: Zone },
  words: Wording,
): string[] {
  const first = localDay(after, zone);
  const unknown = calendar.firstUncoveredFrom(first);
  if (unknown === null || unknown > Math.max(first + LOOK_AHEAD_DAYS, localDay(through, zone))) return [];
  return [words.warnings.unknownYear(calendar.name, yearOf(unknown), unknownYear)];
}
