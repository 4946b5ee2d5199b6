import { Problem } from '../../problem.ts';

export type FieldName = 'second' | 'minute' | 'hour' | 'day-of-month' | 'month' | 'weekday' | 'year';

/** What one position of a cron expression may hold. */
export interface FieldRules {
  name: FieldName;
  min: number;
  max: number;
  /** After how many values the field starts again. Years never do. */
  cycle: number | null;
  maxStep: number;
  /** The names of the values from `min` up. Their first three letters stand for them. */
  names?: readonly string[];
  /** Completes "use …" in an error. */
  allowed: string;
}

/** One item of a comma-separated list: every `step`th value from `from` to `to`. */
export interface Term {
  text: string;
  from: number;
  /** Beyond the field's `max` if the range wraps around. */
  to: number;
  step: number | null;
  /** Written as `*` or with a start alone, so its step runs to the end of the field. */
  open: boolean;
}

export const MONTH_NAMES =
  'January February March April May June July August September October November December'.split(' ');
export const WEEKDAY_NAMES = 'Sunday Monday Tuesday Wednesday Thursday Friday Saturday'.split(' ');

function numbered(name: FieldName, min: number, max: number): FieldRules {
  return { name, min, max, cycle: max - min + 1, maxStep: max, allowed: `${min}-${max}` };
}

export const SECOND = numbered('second', 0, 59);
export const MINUTE = numbered('minute', 0, 59);
export const HOUR = numbered('hour', 0, 23);
export const DAY: FieldRules = { ...numbered('day-of-month', 1, 31), allowed: '1-31, L, L-3, 15W, LW or ?' };
export const MONTH: FieldRules = { ...numbered('month', 1, 12), names: MONTH_NAMES, allowed: '1-12 or JAN-DEC' };
export const YEAR: FieldRules = { ...numbered('year', 1970, 2199), cycle: null };
export const QUARTZ_WEEKDAY: FieldRules = {
  ...numbered('weekday', 1, 7),
  names: WEEKDAY_NAMES,
  allowed: 'SUN-SAT, 1-7 (1 is Sunday), FRIL (the last Friday), FRI#2 (the second Friday) or ?',
};
export const CRONTAB_WEEKDAY: FieldRules = {
  ...QUARTZ_WEEKDAY,
  min: 0,
  allowed: 'SUN-SAT or 0-7 (0 and 7 are Sunday)',
};

export function cronProblem(message: string): Problem {
  return new Problem('invalid', 'invalid-cron', message);
}

export function fieldProblem(rules: FieldRules, text: string, fault: string): Problem {
  return cronProblem(`the ${rules.name} field has "${text}": ${fault}`);
}

function notAllowed(rules: FieldRules, text: string): Problem {
  return fieldProblem(rules, text, `use ${rules.allowed}`);
}

/** The items of a list. Like Quartz, it passes over a stray comma. */
export function splitList(text: string, rules: FieldRules): string[] {
  const items = text.split(',').filter((item) => item !== '');
  if (items.length === 0) throw notAllowed(rules, text);
  return items;
}

/** A number or a name. `item` is the text around it, for the error. */
export function parseValue(text: string, item: string, rules: FieldRules): number {
  const value = /^\d+$/.test(text) ? Number(text) : namedValue(text, rules);
  if (value < rules.min || value > rules.max) throw notAllowed(rules, item);
  return value;
}

function namedValue(text: string, { names = [], min }: FieldRules): number {
  return min + names.findIndex((name) => text === abbreviation(name) || text === name.toUpperCase());
}

export function abbreviation(name = ''): string {
  return name.slice(0, 3).toUpperCase();
}

/** Parses `*`, `5` or `5-10`, each with an optional step. */
export function parseTerm(text: string, rules: FieldRules): Term {
  const match = /^(?:\*?|(\w+)(?:-(\w+))?)(?:\/(\d+))?$/.exec(text);
  if (!match) throw notAllowed(rules, text);
  const [, first, last, stepText] = match;
  const step = stepText === undefined ? null : Number(stepText);
  const open = first === undefined || (last === undefined && step !== null);
  if (open && step !== null && step > rules.maxStep) {
    const advice = 'For a longer period, use an interval schedule, such as every: 90m';
    throw fieldProblem(rules, text, `a step counts within its field, so it is at most ${rules.maxStep}. ${advice}`);
  }
  const from = first === undefined ? rules.min : parseValue(first, text, rules);
  const to = last === undefined ? (open ? rules.max : from) : parseValue(last, text, rules);
  if (to >= from) return { text, from, to, step, open };
  if (rules.cycle === null) throw fieldProblem(rules, text, 'put the earlier year first');
  return { text, from, to: to + rules.cycle, step, open };
}

/** The values that the terms pick, in ascending order. */
export function valuesOf(terms: readonly Term[], { min, cycle }: FieldRules): number[] {
  const values = new Set<number>();
  for (const { text, from, to, step } of terms) {
    // Quartz reads a step of 0 as none after a star, and as "only the start" after a value.
    const stride = step === 0 && /^\w/.test(text) ? Number.POSITIVE_INFINITY : step || 1;
    for (let value = from; value <= to; value += stride) values.add(cycle ? min + ((value - min) % cycle) : value);
  }
  return [...values].sort((a, b) => a - b);
}
