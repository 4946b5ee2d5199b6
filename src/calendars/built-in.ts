/** China's official holidays and make-up working days, from the package chinese-days. */
import { createRequire } from 'node:module';
import { type CalendarSpec, calendarFields } from '../schedule/calendar/calendar-spec.ts';
import { dateOf, daysIn } from '../schedule/calendar/days.ts';
import { yearsCoveredBy } from './coverage.ts';

export const BUILT_IN = 'cn-workdays';

/** What users have added to it at first: nothing. */
export const NO_ADDITIONS: CalendarSpec = calendarFields.parse({ years: [] });

/** The official days, with those that users added laid over them. The package is read at the first call. */
export function withOfficialDays(own: CalendarSpec): CalendarSpec {
  const { holidays, workdays } = createRequire(import.meta.url)('chinese-days/dist/chinese-days.json');
  const decided = new Set([...own.excluded, ...own.added].flatMap(daysIn).map(dateOf));
  const official = (days: object): string[] => Object.keys(days).filter((date) => !decided.has(date));
  const years = [...yearsCoveredBy(Object.keys(holidays)), ...(Array.isArray(own.years) ? own.years : [])];
  return {
    ...own,
    excluded: [...official(holidays), ...own.excluded].sort(),
    added: [...official(workdays), ...own.added].sort(),
    years: own.years === 'all' ? 'all' : [...new Set(years)].sort(),
  };
}
