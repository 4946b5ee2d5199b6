/** Between cron as XXL-JOB's Quartz reads it and as Belfry does. docs/schedules.md lists where they part. */
import { Problem } from '../../problem.ts';
import type { MovingDay } from '../../schedule/cron/days.ts';
import { parseCron } from '../../schedule/cron/parse.ts';
import { scheduleSpec } from '../../schedule/schedule-spec.ts';

const WEEKDAYS = ['SUN', 'MON', 'TUE', 'WED', 'THU', 'FRI', 'SAT'];
const MAX_LENGTH = 128;

const isReadable = (cron: string): boolean => scheduleSpec.safeParse({ cron }).success;

/** Quartz reads three letters of a name, and of the end of a range, and drops what follows. */
function withoutTails(field: string): string {
  return field.replace(/(?<=^|,)(?![A-Z]{3}L(?:,|$))([A-Z]{3}(?:-[A-Z]{3})?)[A-Z/][^,]*/g, '$1');
}

/** In a plain list, Quartz applies a `W` or `#` to the lowest day, whichever it was written on. */
function onLowest(field: string, mark: RegExp): string {
  const [suffix, another] = field.match(mark) ?? [];
  const days = field.replace(mark, '').split(',');
  const numbers = days.map((day) => (/^\d+$/.test(day) ? Number(day) : WEEKDAYS.indexOf(day) + 1));
  return suffix && !another && !numbers.includes(0) ? `${Math.min(...numbers)}${suffix}` : field;
}

/**
 * An expression that Belfry refuses, rewritten to what XXL-JOB did with it. Any other comes back as it is.
 * A list with `W` changed its meaning in 3.1, whose tables look like those of 2.3, so only older ones are certain.
 */
export function asQuartzReadIt(cron: string, before2_3: boolean): string {
  if (isReadable(cron)) return cron;
  const [second, minute, hour, day = '', month = '', weekday = '', ...rest] = cron.toUpperCase().split(' ');
  const days = [before2_3 ? onLowest(day, /W/g) : day, withoutTails(month), onLowest(withoutTails(weekday), /#\d/g)];
  const rewritten = [second, minute, hour, ...days, ...rest.slice(0, 1)].join(' ');
  return weekday !== '' && isReadable(rewritten) ? rewritten : cron;
}

function listOf(values: readonly number[], whole: number): string {
  if (values.length === whole) return '*';
  const starts = values.filter((value) => !values.includes(value - 1));
  const ends = values.filter((value) => !values.includes(value + 1));
  return starts.map((start, at) => (start === ends[at] ? start : `${start}-${ends[at]}`)).join(',');
}

function movingDay(day: MovingDay): string {
  if (day.kind === 'nearest-weekday') return `${day.day}W`;
  if (day.kind === 'from-end') return `L${day.daysBefore ? `-${day.daysBefore}` : ''}${day.nearestWeekday ? 'W' : ''}`;
  return `${day.weekday + 1}${day.kind === 'nth' ? `#${day.nth}` : 'L'}`;
}

/** The same schedule in the form that every version of XXL-JOB reads. */
export function forQuartz(cron: string): string {
  const { seconds, minutes, hours, days, months, years } = parseCron(cron).values;
  const [moving, ...others] = days.moving;
  if (moving && others.length + days.dates.length + days.weekdays.length > 0) throw inexpressible(cron);
  const byWeekday = days.weekdays.length > 0 || (moving !== undefined && 'weekday' in moving);
  const plain = byWeekday
    ? listOf(
        days.weekdays.map((day) => day + 1),
        7,
      )
    : listOf(days.dates, 31);
  const day = moving ? movingDay(moving) : plain;
  const fields = [listOf(seconds, 60), listOf(minutes, 60), listOf(hours, 24), byWeekday ? '?' : day];
  fields.push(listOf(months, 12), byWeekday ? day : '?', ...(years ? [listOf(years, -1)] : []));
  const isQuartz = /^(?:[\d*/,-]+ ){3}(?:\? [\w*/,-]+ [\w*/,#-]+|[\w*/,-]+ [\w*/,-]+ \?)(?: [\d*/,-]+)?$/.test(cron);
  const written = isQuartz && !/[a-z]{4}/i.test(cron) ? cron : fields.join(' ');
  if (written.length > MAX_LENGTH) throw inexpressible(cron);
  return written;
}

function inexpressible(cron: string): Problem {
  return new Problem('invalid', 'inexpressible', `XXL-JOB cannot read the cron expression ${cron}`);
}
