import { DAY, type FieldRules, fieldProblem, parseTerm, parseValue, splitList, type Term, valuesOf } from './fields.ts';

/** A day that moves from month to month. Weekdays count from Sunday as 0. */
export type MovingDay =
  | { kind: 'nearest-weekday'; day: number }
  | { kind: 'from-end'; daysBefore: number; nearestWeekday: boolean }
  | { kind: 'nth'; weekday: number; nth: number }
  | { kind: 'last'; weekday: number };

/** The days on which an expression fires: each that any of these picks. */
export interface Days {
  dates: number[];
  weekdays: number[];
  moving: MovingDay[];
}

export interface DayField {
  days: Days;
  terms: Term[];
}

const SUNDAY = 0;
const SATURDAY = 6;
const MAX_DAYS_BEFORE_END = 30;

export function parseDaysOfMonth(text: string): DayField {
  const { terms, moving } = parseItems(text, DAY, parseMovingDate);
  return { terms, days: { dates: valuesOf(terms, DAY), weekdays: [], moving } };
}

export function parseWeekdays(text: string, rules: FieldRules): DayField {
  const { terms, moving } = parseItems(text, rules, parseMovingWeekday);
  const weekdays = valuesOf(terms, rules).map((value) => value - rules.min);
  return { terms, days: { dates: [], weekdays, moving } };
}

function parseItems(
  text: string,
  rules: FieldRules,
  parseMoving: (item: string, rules: FieldRules) => MovingDay | null,
): { terms: Term[]; moving: MovingDay[] } {
  const items = splitList(text, rules);
  const terms: Term[] = [];
  const moving: MovingDay[] = [];
  for (const item of items) {
    const day = parseMoving(item, rules);
    if (day) moving.push(day);
    else terms.push(parseTerm(rules.name === 'weekday' && item === 'L' ? 'SAT' : item, rules));
    // Quartz takes some such lists, and then fires on only one of their days.
    if (items.length > 1 && (day?.kind === 'nth' || day?.kind === 'nearest-weekday')) {
      throw fieldProblem(rules, text, `${item} cannot stand in a list. Give it a job of its own`);
    }
  }
  return { terms, moving };
}

function parseMovingDate(item: string): MovingDay | null {
  const [, day] = /^(\d+)W$/.exec(item) ?? [];
  if (day) return { kind: 'nearest-weekday', day: parseValue(day, item, DAY) };
  const match = /^L(?:-(\d+))?(W)?$/.exec(item);
  if (!match) return null;
  const daysBefore = Number(match[1] ?? 0);
  if (daysBefore > MAX_DAYS_BEFORE_END) {
    throw fieldProblem(DAY, item, `count back at most ${MAX_DAYS_BEFORE_END} days from the last`);
  }
  return { kind: 'from-end', daysBefore, nearestWeekday: match[2] !== undefined };
}

function parseMovingWeekday(item: string, rules: FieldRules): MovingDay | null {
  const [, name, nth] = /^(\w+)(?:L|#(.*))$/.exec(item) ?? [];
  if (!name) return null;
  const weekday = (parseValue(name, item, rules) - rules.min) % 7;
  if (nth === undefined) return { kind: 'last', weekday };
  if (!/^[1-5]$/.test(nth)) throw fieldProblem(rules, item, `end it with a number from 1 to 5, as in ${name}#2`);
  return { kind: 'nth', weekday, nth: Number(nth) };
}

/** The days picked in a month of `length` days that starts on `firstWeekday`. Bit 0 is the 1st. */
export function dayMask({ dates, weekdays, moving }: Days, length: number, firstWeekday: number): number {
  const picked = [...dates, ...moving.map((day) => dateOf(day, length, firstWeekday))];
  for (const weekday of weekdays) {
    for (let date = firstDateOf(weekday, firstWeekday); date <= length; date += 7) picked.push(date);
  }
  return picked.reduce((mask, date) => (date >= 1 && date <= length ? mask | (1 << (date - 1)) : mask), 0);
}

/** Outside the month if the month has no such day. */
function dateOf(day: MovingDay, length: number, firstWeekday: number): number {
  switch (day.kind) {
    case 'nearest-weekday':
      return nearestWeekday(day.day, length, firstWeekday);
    case 'from-end': {
      const date = length - day.daysBefore;
      return day.nearestWeekday ? nearestWeekday(date, length, firstWeekday) : date;
    }
    case 'nth':
      return firstDateOf(day.weekday, firstWeekday) + 7 * (day.nth - 1);
    case 'last':
      return length - ((length - firstDateOf(day.weekday, firstWeekday)) % 7);
  }
}

function firstDateOf(weekday: number, firstWeekday: number): number {
  return 1 + ((weekday - firstWeekday + 7) % 7);
}

/** Moves a date off the weekend without leaving its month. */
function nearestWeekday(date: number, length: number, firstWeekday: number): number {
  if (date < 1 || date > length) return date;
  const weekday = (firstWeekday + date - 1) % 7;
  if (weekday === SATURDAY) return date === 1 ? date + 2 : date - 1;
  if (weekday === SUNDAY) return date === length ? date - 2 : date + 1;
  return date;
}
