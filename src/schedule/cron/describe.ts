import { type ClockUnit, type CronPhrases, listed, spelledOut, type Wording } from '../wording/wording.ts';
import type { Days } from './days.ts';
import type { CronValues } from './parse.ts';

const MOST_TIMES_LISTED = 4;

/** A clock field. `step` is set if its values start at 0 and are evenly spaced right round the clock. */
interface ClockField {
  unit: ClockUnit;
  values: number[];
  step: number | null;
}

/**
 * An expression in words. It is built from the values that fire and not from the text, so the two cannot
 * disagree: `0/45` is "minutes 0 and 45", where general cron describers say "every 45 minutes".
 */
export function describeCron(cron: CronValues, words: Wording): string {
  const { days, months, years } = cron;
  return words.cron({
    ...describeTime(cron, words),
    days: describeDays(days, words),
    months: months.length === 12 ? null : listed(months, words, words.month).text,
    years: years && listed(years, words).text,
  });
}

function describeTime(cron: CronValues, words: Wording): Pick<CronPhrases, 'time' | 'during' | 'timesOfDay'> {
  const { seconds, minutes, hours } = cron;
  const fields = [clockField('second', seconds, 60), clockField('minute', minutes, 60), clockField('hour', hours, 24)];
  const paceIndex = fields.findIndex(({ values }) => values.length > 1);
  const pace = fields[paceIndex];
  const few = seconds.length * minutes.length * hours.length <= MOST_TIMES_LISTED;
  if (!pace || few || (pace.unit === 'hour' && pace.step === null)) {
    const times = hours.flatMap((h) => minutes.flatMap((m) => seconds.map((s) => h * 3600 + m * 60 + s)));
    return { time: [words.atTimes(spelledOut(times, words, timeOfDay))], during: [], timesOfDay: true };
  }

  const larger = fields.slice(paceIndex + 1);
  const smaller = fields.slice(0, paceIndex).filter(({ unit, values }) => unit !== 'second' || values[0] !== 0);
  const howOften = pace.step
    ? words.everyUnits(pace.step, pace.unit)
    : words.atUnits(listed(pace.values, words), pace.unit, larger[0]?.step === 1);
  return {
    time: [howOften, ...smaller.reverse().map(({ unit, values }) => words.atUnits(listed(values, words), unit, false))],
    during: larger
      .filter(({ step }) => step !== 1)
      .map(({ unit, values }) => words.duringUnits(listed(values, words), unit)),
    timesOfDay: false,
  };
}

function clockField(unit: ClockUnit, values: number[], size: number): ClockField {
  const step = size / values.length;
  return { unit, values, step: values.every((value, index) => value === index * step) ? step : null };
}

function timeOfDay(seconds: number): string {
  return new Date(seconds * 1000).toISOString().slice(11, seconds % 60 === 0 ? 16 : 19);
}

function describeDays({ dates, weekdays, moving }: Days, words: Wording): CronPhrases['days'] {
  if (dates.length === 31 || weekdays.length === 7) return null;
  const items = moving.map(words.movingDay);
  if (dates.length > 0) items.unshift(words.dates(listed(dates, words)));
  if (weekdays.length > 0) items.unshift(listed(weekdays, words, words.weekday).text);
  return { text: words.list(items), weekly: weekdays.length > 0 };
}
