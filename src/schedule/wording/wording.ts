import type { MovingDay } from '../cron/days.ts';
import type { FieldName } from '../cron/fields.ts';

/** Weeks are left out: "30 days" reads better than "4 weeks 2 days". */
export const SPOKEN_UNITS = ['d', 'h', 'm', 's', 'ms'] as const;
export type SpokenUnit = (typeof SPOKEN_UNITS)[number];
export type ClockUnit = 'second' | 'minute' | 'hour';

/** Values already put into words, such as "1 to 5 and 9". */
export interface Listed {
  text: string;
  several: boolean;
}

/** The parts of a cron description. Each language puts them in its own order. */
export interface CronPhrases {
  /** How often within the day. */
  time: string[];
  /** The minutes, then the hours, to which that is confined. */
  during: string[];
  /** Null for every day, month or year. */
  days: { text: string; weekly: boolean } | null;
  months: string | null;
  years: string | null;
  /** Whether `time` lists times of day, and so reads badly without a word on days. */
  timesOfDay: boolean;
}

/** All that the preview says, in one language. */
export interface Wording {
  list(items: string[]): string;
  range(first: string, last: string): string;
  /** Evenly spaced values, too many to list. */
  series(first: string, second: string, last: string): string;
  duration(amounts: [amount: number, unit: SpokenUnit][]): string;
  /** 1 is January. */
  month(month: number): string;
  /** 0 is Sunday. */
  weekday(weekday: number): string;
  dates(dates: Listed): string;
  movingDay(day: MovingDay): string;

  atTimes(times: string): string;
  everyUnits(step: number, unit: ClockUnit): string;
  atUnits(values: Listed, unit: ClockUnit, ofEveryLargerUnit: boolean): string;
  duringUnits(values: Listed, unit: ClockUnit): string;
  cron(phrases: CronPhrases): string;
  never: string;
  interval(period: string, from: string | undefined): string;
  delay(wait: string): string;
  once(time: string): string;
  sentence(
    main: string,
    extras: { calendar?: string; start?: string; end?: string; jitter?: string; zone?: string },
  ): string;
  calendar: Record<'skip' | 'next' | 'previous', (name: string) => string> & {
    workday(name: string, n: number): string;
  };

  warnings: {
    unknownYear(calendar: string, year: number, rule: 'miss' | 'weekdays' | 'run'): string;
    never: string;
    noFutureFire: string;
    starredSeconds(duringMinutes: string): string;
    starredInHours(unit: ClockUnit, duringHours: string): string;
    unevenStep(field: FieldName, text: string, step: number, otherGap: number, alternates: boolean): string;
    stepRestartsMonthly(text: string): string;
    idleStep(field: FieldName, text: string): string;
    missingDay(day: string): string;
    weekdayNumbers(text: string, meaning: string): string;
    gap(from: string, to: string): string;
    repeat(from: string, to: string): string;
    drift: string;
    longJitter: string;
  };
}

const SHORTEST_RANGE = 3;
const SHORTEST_SERIES = 6;

/** Ascending values in words, shortened where they are consecutive or evenly spaced. */
export function listed(values: number[], words: Wording, name: (value: number) => string = String): Listed {
  const runs: number[][] = [];
  for (const value of values) {
    const run = runs.at(-1);
    if (run?.at(-1) === value - 1) run.push(value);
    else runs.push([value]);
  }
  const several = values.length > 1;
  if (runs.length === values.length) return { text: spelledOut(values, words, name), several };
  const items = runs.flatMap((run) =>
    run.length < SHORTEST_RANGE ? run.map(name) : words.range(name(run[0] as number), name(run.at(-1) as number)),
  );
  return { text: words.list(items), several };
}

/** Like `listed`, for values between which a range would suggest all the time between. */
export function spelledOut(values: number[], words: Wording, name: (value: number) => string): string {
  const [first = 0, second = 0] = values;
  const even = values.every((value, index) => value === first + index * (second - first));
  return even && values.length >= SHORTEST_SERIES
    ? words.series(name(first), name(second), name(values.at(-1) as number))
    : words.list(values.map((value) => name(value)));
}
