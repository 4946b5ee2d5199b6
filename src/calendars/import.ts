/** Bringing the days of a CSV or iCalendar file into a calendar. */
import type { CalendarSpec } from '../schedule/calendar/calendar-spec.ts';
import { dateOf, daysIn, yearOf } from '../schedule/calendar/days.ts';
import { yearsCoveredBy } from './coverage.ts';
import { readCsv } from './csv.ts';
import { readICalendar } from './icalendar.ts';
import { unreadable } from './listed-days.ts';

export interface ImportedDays {
  /** The years for which the file is taken to be complete. */
  years: number[];
  excluded: string[];
  added: string[];
  notes: string[];
}

export function readCalendarFile(file: Uint8Array, options: { encoding: string; years?: number[] }): ImportedDays {
  const text = decode(file, options.encoding);
  const { days, notes } = /^\s*BEGIN:VCALENDAR/i.test(text) ? readICalendar(text, options.years) : readCsv(text);
  if (days.size === 0) throw unreadable('The file', 'it has no dates. They are written year first, as 2027-10-01.');
  const all = [...days].sort(([a], [b]) => a - b);
  const datesThatAre = (working: boolean): string[] =>
    all.filter(([, is]) => is === working).map(([day]) => dateOf(day));
  const years = options.years ?? yearsCoveredBy(all.map(([day]) => dateOf(day)));
  const empty = years.find((year) => !all.some(([day]) => yearOf(day) === year));
  if (empty) throw unreadable('The file', `it has no date in ${empty}.`);
  return { years, excluded: datesThatAre(false), added: datesThatAre(true), notes };
}

function decode(file: Uint8Array, encoding: string): string {
  try {
    const text = new TextDecoder(encoding, { fatal: true }).decode(file);
    if (!text.includes('\0')) return text;
  } catch {}
  throw unreadable('The file', `it is not ${encoding} text. Choose its encoding: Chinese Excel saves CSV as gb18030.`);
}

/** The file replaces all that was listed for its years. Its other dates are laid over the rest. */
export function withImported(calendar: CalendarSpec, imported: ImportedDays): CalendarSpec {
  const inFile = new Set([...imported.excluded, ...imported.added]);
  const kept = (entries: string[]): string[] =>
    entries
      .flatMap(daysIn)
      .filter((day) => !imported.years.includes(yearOf(day)))
      .map(dateOf)
      .filter((date) => !inFile.has(date));
  const { years = [] } = calendar;
  return {
    ...calendar,
    excluded: [...kept(calendar.excluded), ...imported.excluded].sort(),
    added: [...kept(calendar.added), ...imported.added].sort(),
    years: years === 'all' ? years : [...new Set([...years, ...imported.years])].sort(),
  };
}
