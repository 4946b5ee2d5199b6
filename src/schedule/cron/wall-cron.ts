import { DAY_SECONDS } from '../zone.ts';
import { dayMask } from './days.ts';
import { YEAR } from './fields.ts';
import type { CronValues } from './parse.ts';

/** Cron covers the years that its year field can name. */
export const WALL_END = Date.UTC(YEAR.max + 1, 0) / 1000;

/** 1970-01-01 was a Thursday. */
const EPOCH_WEEKDAY = 4;

/** A month, in days since the epoch, with the days on which the expression fires. Bit 0 is `firstDay`. */
interface Month {
  firstDay: number;
  endDay: number;
  mask: number;
}

/** A cron expression on a clock that is never changed. All times are wall seconds. */
export class WallCron {
  readonly #values: CronValues;
  readonly #firesPerDay: number;
  #recentMonth: Month = { firstDay: 0, endDay: 0, mask: 0 };

  constructor(values: CronValues) {
    this.#values = values;
    this.#firesPerDay = values.hours.length * values.minutes.length * values.seconds.length;
  }

  get matchesEveryHour(): boolean {
    return this.#values.hours.length === 24;
  }

  /** The first match at or after `from`, or Infinity. */
  first(from: number): number {
    const today = Math.floor(from / DAY_SECONDS);
    const passed = this.#firesBefore(from - today * DAY_SECONDS);
    const day = this.#firstDay(passed < this.#firesPerDay ? today : today + 1);
    return day * DAY_SECONDS + this.#timeOfFire(day === today ? passed : 0);
  }

  /** How many matches lie in [from, to). */
  count(from: number, to: number): number {
    if (to <= from) return 0;
    const days = this.#countDays(Math.floor(from / DAY_SECONDS), Math.floor(to / DAY_SECONDS));
    return days * this.#firesPerDay - this.#firesEarlierThatDay(from) + this.#firesEarlierThatDay(to);
  }

  #firesEarlierThatDay(wall: number): number {
    const day = Math.floor(wall / DAY_SECONDS);
    return this.#countDays(day, day + 1) * this.#firesBefore(wall - day * DAY_SECONDS);
  }

  /** A day's fires are numbered in order; this gives the number of the first at or after a time of day. */
  #firesBefore(time: number): number {
    const { hours, minutes, seconds } = this.#values;
    const hour = Math.floor(time / 3600);
    const minute = Math.floor(time / 60) % 60;
    const h = countBelow(hours, hour);
    const m = hours[h] === hour ? countBelow(minutes, minute) : 0;
    const s = hours[h] === hour && minutes[m] === minute ? countBelow(seconds, time % 60) : 0;
    return (h * minutes.length + m) * seconds.length + s;
  }

  #timeOfFire(number: number): number {
    const { hours, minutes, seconds } = this.#values;
    const minuteNumber = Math.floor(number / seconds.length);
    const hour = hours[Math.floor(minuteNumber / minutes.length)] as number;
    const minute = minutes[minuteNumber % minutes.length] as number;
    return hour * 3600 + minute * 60 + (seconds[number % seconds.length] as number);
  }

  #firstDay(from: number): number {
    for (let day = from; day * DAY_SECONDS < WALL_END; ) {
      const { firstDay, endDay, mask } = this.#monthOf(day);
      const ahead = mask >>> (day - firstDay);
      if (ahead !== 0) return day + 31 - Math.clz32(ahead & -ahead);
      day = this.#skipOtherYears(endDay);
    }
    return Number.POSITIVE_INFINITY;
  }

  #skipOtherYears(day: number): number {
    const { years } = this.#values;
    if (!years) return day;
    const year = years[countBelow(years, dateOf(day).getUTCFullYear())];
    return year === undefined ? Number.POSITIVE_INFINITY : Math.max(day, dayOf(year, 1));
  }

  #countDays(from: number, to: number): number {
    let count = 0;
    for (let day = from; day < to; day++) {
      const { firstDay, mask } = this.#monthOf(day);
      count += (mask >>> (day - firstDay)) & 1;
    }
    return count;
  }

  #monthOf(day: number): Month {
    if (day >= this.#recentMonth.firstDay && day < this.#recentMonth.endDay) return this.#recentMonth;
    const { days, months, years } = this.#values;
    const date = dateOf(day);
    const year = date.getUTCFullYear();
    const month = date.getUTCMonth() + 1;
    const firstDay = dayOf(year, month);
    const endDay = dayOf(year, month + 1);
    const picked = months.includes(month) && (years?.includes(year) ?? (year >= YEAR.min && year <= YEAR.max));
    const mask = picked ? dayMask(days, endDay - firstDay, (firstDay + EPOCH_WEEKDAY) % 7) : 0;
    this.#recentMonth = { firstDay, endDay, mask };
    return this.#recentMonth;
  }
}

function countBelow(ascending: number[], limit: number): number {
  let count = 0;
  while (count < ascending.length && (ascending[count] as number) < limit) count++;
  return count;
}

function dateOf(day: number): Date {
  return new Date(day * DAY_SECONDS * 1000);
}

function dayOf(year: number, month: number): number {
  return Date.UTC(year, month - 1) / 1000 / DAY_SECONDS;
}
