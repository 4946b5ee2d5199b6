import { listed, type Wording } from '../wording/wording.ts';
import { type Days, dayMask } from './days.ts';
import { DAY, type FieldRules, QUARTZ_WEEKDAY, type Term, valuesOf } from './fields.ts';
import type { CronValues, ParsedCron, WrittenField } from './parse.ts';

const SHORTEST_MONTH_LENGTHS = [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
/** What people write for working days or the weekend when they take 1 for Monday. */
const MONDAY_FIRST_HABITS = ['1-5', '1,2,3,4,5', '6-7', '6,7'];

/** Warnings about an expression that is valid, but may not mean what its author thinks. */
export function likelyMistakes(cron: ParsedCron, words: Wording): string[] {
  return [
    ...starredClockField(cron.values, words),
    ...cron.written.flatMap((field) => surprisingSteps(field, words)),
    ...missingDays(cron, words),
    ...mondayFirstNumbers(cron, words),
  ];
}

function starredClockField({ seconds, minutes, hours }: CronValues, words: Wording): string[] {
  if (minutes.length < 60) {
    if (seconds.length < 60) return [];
    return [words.warnings.starredSeconds(words.duringUnits(listed(minutes, words), 'minute'))];
  }
  // "Every minute during office hours" and "every 10 seconds at 2 o'clock" are meant as written.
  if (hours.some((hour) => hours.includes(hour + 1)) || (seconds.length > 1 && seconds.length < 60)) return [];
  const unit = seconds.length === 60 ? 'second' : 'minute';
  return [words.warnings.starredInHours(unit, words.duringUnits(listed(hours, words), 'hour'))];
}

function surprisingSteps({ rules, terms }: WrittenField, words: Wording): string[] {
  return terms.flatMap((term) => {
    const { text, step } = term;
    if (step === null || step === rules.cycle) return [];
    const values = valuesOf([term], rules);
    if (step === 0 || values.length === 1) return words.warnings.idleStep(rules.name, text);
    return term.open && terms.length === 1 ? unevenGaps(term, values, rules, words) : [];
  });
}

function unevenGaps({ text, step }: Term, values: number[], rules: FieldRules, words: Wording): string[] {
  if (step === null || rules.cycle === null) return [];
  const wrapGap = rules.cycle - (Math.max(...values) - Math.min(...values));
  if (rules === DAY) return values.length === rules.cycle ? [] : [words.warnings.stepRestartsMonthly(text)];
  return wrapGap === step ? [] : [words.warnings.unevenStep(rules.name, text, step, wrapGap, values.length === 2)];
}

function missingDays({ values: { days, months }, written }: ParsedCron, words: Wording): string[] {
  const hasMonthEnd = days.moving.some((day) => day.kind === 'from-end' && day.daysBefore === 0);
  if (hasMonthEnd) return [];
  const length = Math.min(...months.map((month) => SHORTEST_MONTH_LENGTHS[month - 1] as number));
  const none: Days = { dates: [], weekdays: [], moving: [] };
  const canBeMissing = (day: Partial<Days>): boolean =>
    [0, 1, 2, 3, 4, 5, 6].some((firstWeekday) => dayMask({ ...none, ...day }, length, firstWeekday) === 0);

  // A range that runs to 31 just means "to the end", so only its first day counts.
  const starts = written.find(({ rules }) => rules === DAY)?.terms.map(({ from }) => from) ?? [];
  const dates = days.dates.filter((date) => starts.includes(date) && canBeMissing({ dates: [date] }));
  const missing = days.moving
    .filter((day) => canBeMissing({ moving: [day] }))
    .map((day) => (day.kind === 'nearest-weekday' ? words.dates(listed([day.day], words)) : words.movingDay(day)));
  if (dates.length > 0) missing.unshift(words.dates(listed(dates, words)));
  return missing.length > 0 ? [words.warnings.missingDay(words.list(missing))] : [];
}

function mondayFirstNumbers({ values, written }: ParsedCron, words: Wording): string[] {
  const terms = written.find(({ rules }) => rules === QUARTZ_WEEKDAY)?.terms ?? [];
  const text = terms.map((term) => term.text).join(',');
  if (!MONDAY_FIRST_HABITS.includes(text)) return [];
  return [words.warnings.weekdayNumbers(text, listed(values.days.weekdays, words, words.weekday).text)];
}
