import { type DayField, type Days, parseDaysOfMonth, parseWeekdays } from './days.ts';
import {
  abbreviation,
  CRONTAB_WEEKDAY,
  cronProblem,
  DAY,
  type FieldRules,
  fieldProblem,
  HOUR,
  MINUTE,
  MONTH,
  parseTerm,
  QUARTZ_WEEKDAY,
  SECOND,
  splitList,
  type Term,
  valuesOf,
  WEEKDAY_NAMES,
  YEAR,
} from './fields.ts';

const MAX_LENGTH = 1024;

const SHORTHANDS = new Map([
  ['@YEARLY', '0 0 0 1 1 ?'],
  ['@ANNUALLY', '0 0 0 1 1 ?'],
  ['@MONTHLY', '0 0 0 1 * ?'],
  ['@WEEKLY', '0 0 0 ? * SUN'],
  ['@DAILY', '0 0 0 * * ?'],
  ['@MIDNIGHT', '0 0 0 * * ?'],
  ['@HOURLY', '0 0 * * * ?'],
]);

/** The values that an expression picks, each list in ascending order. */
export interface CronValues {
  seconds: number[];
  minutes: number[];
  hours: number[];
  days: Days;
  months: number[];
  /** Null for every year. */
  years: number[] | null;
}

/** A field as it was written, which is where likely mistakes show. */
export interface WrittenField {
  rules: FieldRules;
  terms: Term[];
}

export interface ParsedCron {
  values: CronValues;
  written: WrittenField[];
}

type Fields = [
  second: string,
  minute: string,
  hour: string,
  day: string,
  month: string,
  weekday: string,
  year?: string,
];

/** Reads Quartz's dialect and the other spellings that have one meaning. Throws a Problem for the rest. */
export function parseCron(expression: string): ParsedCron {
  const words = splitFields(expression);
  const crontab = words.length === 5;
  const fields = (crontab ? ['0', ...words] : words) as Fields;
  const [second, minute, hour, day, month, weekday, year = '*'] = fields;
  const written: WrittenField[] = [];

  function read(text: string, rules: FieldRules): number[] {
    const terms = splitList(text, rules).map((item) => parseTerm(item, rules));
    written.push({ rules, terms });
    return valuesOf(terms, rules);
  }

  function readDays(): Days {
    const rules = crontab ? CRONTAB_WEEKDAY : QUARTZ_WEEKDAY;
    if (!crontab && day === '*') refuseUnclearWeekdayNumbers(fields);
    const byDate = parseDaysOfMonth(day === '?' ? '*' : day);
    const byWeekday: DayField | null = isAny(weekday) ? null : parseWeekdays(weekday, rules);
    refuseUnclearDays(day, weekday, crontab);
    written.push({ rules: byWeekday ? rules : DAY, terms: (byWeekday ?? byDate).terms });
    return (byWeekday ?? byDate).days;
  }

  const values = {
    seconds: read(second, SECOND),
    minutes: read(minute, MINUTE),
    hours: read(hour, HOUR),
    days: readDays(),
    months: read(month, MONTH),
    years: year === '*' ? null : read(year, YEAR),
  };
  if (!crontab) written.forEach(refuseWhatQuartzMisreads);
  return { values, written };
}

function splitFields(expression: string): string[] {
  if (expression.length > MAX_LENGTH) {
    throw cronProblem(`a cron expression has at most ${MAX_LENGTH} characters`);
  }
  const text = expression
    .normalize('NFKC')
    .replace(/\p{Cf}/gu, '')
    .replace(/\p{Dash}/gu, '-')
    .replaceAll('、', ',')
    .trim()
    .toUpperCase();
  if (text.startsWith('@') && !SHORTHANDS.has(text)) {
    const known = [...SHORTHANDS.keys()].join(', ').toLowerCase();
    throw cronProblem(`the shorthands are ${known}. For a period, use an interval schedule, such as every: 90m`);
  }
  const words: string[] = (SHORTHANDS.get(text) ?? text).match(/\S+/g) ?? [];
  if (words.length < 5 || words.length > 7) {
    throw cronProblem(
      'a cron expression has 6 or 7 fields (second minute hour day-of-month month weekday, and perhaps year), ' +
        `or 5 as in crontab (no second); this has ${words.length}`,
    );
  }
  if (words.length === 5 && words.includes('?')) {
    throw cronProblem(
      'five fields with a "?" could be crontab, or Quartz with a field missing. For crontab (minute first), ' +
        `write "${words.join(' ').replaceAll('?', '*')}". For Quartz, give all six fields: ` +
        'second minute hour day-of-month month weekday',
    );
  }
  return words;
}

function isAny(field: string): boolean {
  return field === '*' || field === '?';
}

function refuseUnclearDays(day: string, weekday: string, crontab: boolean): void {
  if (day === '?' && weekday === '?') {
    throw cronProblem('the day-of-month and weekday fields are both "?": for every day, make one of them "*"');
  }
  if (isAny(day) || isAny(weekday)) return;
  throw cronProblem(
    `the day-of-month field has "${day}" and the weekday field has "${weekday}", which could mean days that ` +
      `match either, or both. Put "${crontab ? '*' : '?'}" in one of them. For either, use two jobs; ` +
      'for a day such as the first Monday, write MON#1 as the weekday',
  );
}

/** With six fields and no `?`, an expression may come from Spring, where 1 is Monday. In Quartz 1 is Sunday. */
function refuseUnclearWeekdayNumbers(fields: Fields): void {
  const weekday = fields[5];
  if (!/(?<![#\d])\d/.test(weekday)) return;
  // A field that is wrong in both readings gets its own error.
  parseWeekdays(weekday, CRONTAB_WEEKDAY);
  const readings = [QUARTZ_WEEKDAY, CRONTAB_WEEKDAY].flatMap((rules) => {
    // Quartz has no weekday 0.
    if (rules === QUARTZ_WEEKDAY && /(?<![/\d])0+(?!\d)/.test(weekday)) return [];
    const expression = [...fields.slice(0, 3), '?', fields[4], weekdaysByName(weekday, rules), ...fields.slice(6)];
    return `if 1 is ${WEEKDAY_NAMES[1 - rules.min]}, write "${expression.join(' ')}"`;
  });
  const fault = 'with no "?", its numbers could be Quartz\'s or those of crontab and Spring';
  throw fieldProblem(QUARTZ_WEEKDAY, weekday, `${fault}; ${readings.join('; ')}`);
}

function weekdaysByName(text: string, rules: FieldRules): string {
  const { weekdays, moving } = parseWeekdays(text, rules).days;
  const name = (weekday: number): string => abbreviation(WEEKDAY_NAMES[weekday]);
  const others = moving.map((day) => {
    return 'weekday' in day ? name(day.weekday) + ('nth' in day ? `#${day.nth}` : 'L') : '';
  });
  return [...weekdays.map(name), ...others].join(',');
}

/** Quartz takes `JAN/3` and `MONDAY-FRIDAY`, but drops all that follows the three-letter names. */
function refuseWhatQuartzMisreads({ rules, terms }: WrittenField): void {
  for (const term of terms) {
    const [, quartzReading] = /^([A-Z]{3}(?:-[A-Z]{3})?)[A-Z/]/.exec(term.text) ?? [];
    if (quartzReading === undefined) continue;
    const asWritten = valuesOf([term], rules);
    if (asWritten.join() === valuesOf([parseTerm(quartzReading, rules)], rules).join()) continue;
    const names = asWritten.map((value) => abbreviation(rules.names?.[value - rules.min]));
    throw fieldProblem(rules, term.text, `Quartz reads it as ${quartzReading}. Write that, or ${names.join(',')}`);
  }
}
