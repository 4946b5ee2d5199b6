import { z } from 'zod';
import { Problem } from '../../problem.ts';
import { readTime } from '../instant.ts';
import { DAY_SECONDS } from '../zone.ts';
import { dateOf, dayOf, daysIn, WEEKDAYS } from './days.ts';

export const MAX_DATES = 20_000;
export const MAX_RANGE_DAYS = 366;
export const YEARS = { first: 1970, last: 2199 };

export const calendarName = z
  .string()
  .regex(/^[\p{L}\p{N}][\p{L}\p{N}_.-]{0,63}$/u, 'must be 1 to 64 letters, digits, dots, dashes or underscores');

export const yearSpec = z.int().min(YEARS.first).max(YEARS.last);

/** Runs a check that may throw a Problem, and reports what it throws or returns. */
function faultsFrom<Value>(check: (value: Value) => string | false): (value: Value, context: z.RefinementCtx) => void {
  return (value, context) => {
    try {
      const message = context.issues.length === 0 && check(value);
      if (message) context.addIssue({ code: 'custom', message });
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      context.addIssue({ code: 'custom', message: error.message });
    }
  };
}

function lengthOf(entry: string): number {
  return dayOf(entry.slice(-10)) - dayOf(entry.slice(0, 10)) + 1;
}

const dates = z
  .array(
    z
      .string()
      .regex(/^\d{4}-\d\d-\d\d(\.\.\d{4}-\d\d-\d\d)?$/, 'must be a date, or a range such as 2026-10-01..2026-10-07')
      .superRefine(
        faultsFrom((entry) => {
          const length = lengthOf(entry);
          return (length < 1 || length > MAX_RANGE_DAYS) && `a range must hold 1 to ${MAX_RANGE_DAYS} days`;
        }),
      ),
  )
  .max(MAX_DATES)
  .default([]);

const TIME_OF_DAY = /^([01]\d|2[0-3]):[0-5]\d$/;

/** An end of a blackout in wall seconds: from midnight if it comes every day, and otherwise from 1970. */
export function blackoutEnd(text: string): { daily: boolean; wall: number } {
  const daily = TIME_OF_DAY.test(text);
  return { daily, wall: readTime(daily ? `1970-01-01T${text}` : text).wall };
}

const blackoutTime = z
  .string()
  .regex(/^(\d{4}-\d\d-\d\d[T ])?\d\d:\d\d$/, "must be a time in the job's zone, such as 22:00 or 2027-01-31T22:00");

const blackout = z
  .strictObject({
    from: blackoutTime,
    to: blackoutTime.describe('Not included.'),
    note: z.string().max(255).optional(),
  })
  .superRefine(
    faultsFrom((window) => {
      const [from, to] = [blackoutEnd(window.from), blackoutEnd(window.to)];
      if (from.daily !== to.daily) return 'from and to must both have a date, or both have none';
      if (!from.daily && to.wall - from.wall > MAX_RANGE_DAYS * DAY_SECONDS) return 'may last a year at most';
      return (from.daily ? from.wall === to.wall : from.wall >= to.wall) && 'must end after it begins';
    }),
  );

export const calendarFields = z.strictObject({
  description: z.string().max(2000).default(''),
  weekdays: z
    .array(z.enum(WEEKDAYS))
    .max(7)
    .default(['mon', 'tue', 'wed', 'thu', 'fri'])
    .describe('The usual working days.'),
  excluded: dates.describe('Days off, as dates or ranges.'),
  added: dates.describe('Working days, whatever their weekday.'),
  years: z
    .union([z.literal('all'), z.array(yearSpec).max(300)], 'must be a list of years, or "all"')
    .optional()
    .describe('The years whose dates are complete. Needed once any date is listed; otherwise `all`.'),
  blackouts: z.array(blackout).max(100).default([]).describe('Times at which nothing is planned.'),
});
export type CalendarSpec = z.output<typeof calendarFields>;

export const calendarSpec = calendarFields.superRefine(
  faultsFrom(({ excluded, added, years }) => {
    const listed = [...excluded, ...added].reduce((sum, entry) => sum + lengthOf(entry), 0);
    if (listed > MAX_DATES) return `a calendar may list at most ${MAX_DATES} days`;
    if (listed > 0 && years === undefined) return 'years must say which years the dates are complete for, or be "all"';
    const off = new Set(excluded.flatMap(daysIn));
    const both = added.flatMap(daysIn).find((day) => off.has(day));
    return both !== undefined && `${dateOf(both)} is both excluded and added`;
  }),
);
