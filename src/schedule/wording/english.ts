import type { MovingDay } from '../cron/days.ts';
import { MONTH_NAMES, WEEKDAY_NAMES } from '../cron/fields.ts';
import type { CronPhrases, Wording } from './wording.ts';

const DURATION_UNITS = { d: 'day', h: 'hour', m: 'minute', s: 'second', ms: 'millisecond' };
const LARGER_UNIT = { second: 'minute', minute: 'hour', hour: 'day' };
const ORDINALS = ['first', 'second', 'third', 'fourth', 'fifth'];
const USE_INTERVAL = 'For even gaps, use an interval schedule.';

function plural(noun: string, several: boolean): string {
  return several ? `${noun}s` : noun;
}

function counted(amount: number, noun: string): string {
  return `${amount} ${plural(noun, amount !== 1)}`;
}

function movingDay(day: MovingDay): string {
  switch (day.kind) {
    case 'nearest-weekday':
      return `the weekday nearest day ${day.day}`;
    case 'from-end':
      if (day.daysBefore === 0) return day.nearestWeekday ? 'the last weekday' : 'the last day';
      return `the ${day.nearestWeekday ? 'weekday nearest' : 'day'} ${counted(day.daysBefore, 'day')} before the last day`;
    case 'nth':
      return `the ${ORDINALS[day.nth - 1]} ${WEEKDAY_NAMES[day.weekday]}`;
    case 'last':
      return `the last ${WEEKDAY_NAMES[day.weekday]}`;
  }
}

function cron({ time, during, days, months, years, timesOfDay }: CronPhrases): string {
  const calendar =
    days && !days.weekly
      ? [`on ${days.text} of ${months ?? 'every month'}`]
      : [days ? `every ${days.text}` : timesOfDay && 'every day', months && `in ${months}`];
  return [...time, ...during, ...calendar, years && `in ${years}`].filter(Boolean).join(', ');
}

export const english: Wording = {
  list: (items) => (items.length < 2 ? items.join('') : `${items.slice(0, -1).join(', ')} and ${items.at(-1)}`),
  range: (first, last) => `${first} to ${last}`,
  series: (first, second, last) => `${first}, ${second} … ${last}`,
  duration: (amounts) => amounts.map(([amount, unit]) => counted(amount, DURATION_UNITS[unit])).join(' '),
  month: (month) => `${MONTH_NAMES[month - 1]}`,
  weekday: (weekday) => `${WEEKDAY_NAMES[weekday]}`,
  dates: ({ text, several }) => `${plural('day', several)} ${text}`,
  movingDay,

  atTimes: (times) => `at ${times}`,
  everyUnits: (step, unit) => `every ${step === 1 ? unit : counted(step, unit)}`,
  atUnits: ({ text, several }, unit, ofEvery) =>
    `at ${plural(unit, several)} ${text}${ofEvery ? ` of every ${LARGER_UNIT[unit]}` : ''}`,
  duringUnits: ({ text, several }, unit) => `during ${plural(unit, several)} ${text}`,
  cron,
  never: 'never',
  interval: (period, from) => `every ${period.replace(/^1 (\w+)$/, '$1')}${from ? `, first at ${from}` : ''}`,
  delay: (wait) => `${wait} after each run ends`,
  once: (time) => `once, at ${time}`,
  sentence(main, { calendar, start, end, jitter, zone }) {
    const extras = [start && `from ${start}`, end && `through ${end}`, jitter && `held back by up to ${jitter}`];
    const text = [main, calendar, ...extras].filter(Boolean).join(', ');
    return `${text.charAt(0).toUpperCase()}${text.slice(1)}${zone ? ` (${zone})` : ''}`;
  },
  calendar: {
    skip: (name) => `on the working days of ${name}`,
    next: (name) => `moved to the next working day of ${name} if that is a day off`,
    previous: (name) => `moved to the previous working day of ${name} if that is a day off`,
    workday(name, n) {
      if (n === -1) return `on each month's last working day in ${name}`;
      return `on working day ${Math.abs(n)} ${n < 0 ? 'from the end ' : ''}of each month in ${name}`;
    },
  },

  warnings: {
    unknownYear(calendar, year, rule) {
      const outcome = {
        miss: 'nothing runs in that year, and each fire is recorded as missed',
        weekdays: 'the job goes by the weekdays alone, and so runs on holidays',
        run: 'the job takes every day for a working day',
      };
      return `Calendar ${calendar} has no data for ${year}. Until it is added, ${outcome[rule]}.`;
    },
    never: 'This schedule never fires: no date matches it.',
    noFutureFire: 'This schedule has no future fire.',
    starredSeconds: (during) => `This fires every second ${during}. To fire once a minute, put 0 in the second field.`,
    starredInHours: (unit, during) =>
      `This fires every ${unit} ${during}. To fire once an hour, put 0 in the second and minute fields.`,
    unevenStep(field, text, step, otherGap, alternates) {
      const unit = field === 'weekday' ? 'day' : field;
      const gaps = alternates
        ? `alternating ${step}- and ${otherGap}-${unit} gaps`
        : `${step}-${unit} gaps, then one of ${counted(otherGap, unit)} when the count starts again`;
      return `"${text}" in the ${field} field gives ${gaps}. ${USE_INTERVAL}`;
    },
    stepRestartsMonthly: (text) =>
      `"${text}" in the day-of-month field starts again each month, so its gaps are uneven. ${USE_INTERVAL}`,
    idleStep: (field, text) => `The step of "${text}" in the ${field} field has no effect.`,
    missingDay: (day) => `Some months lack ${day}, and that fire is left out. Use L to mean the last one.`,
    weekdayNumbers: (text, meaning) =>
      `In Quartz 1 is Sunday, so "${text}" means ${meaning}. Names such as MON-FRI leave no doubt.`,
    gap: (from, to) =>
      `Daylight saving skips the local times from ${from} to ${to}. What is planned between them fires once, at ${to}.`,
    repeat: (from, to) =>
      `Daylight saving repeats the local times from ${from} to ${to}. What is planned between them fires only the first time.`,
    drift:
      'An interval counts elapsed time, so its local time moves with daylight saving. To keep one time of day, use cron.',
    longJitter: 'The jitter is at least as long as the gap between fires, so runs can bunch up.',
  },
};
