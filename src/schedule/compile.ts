import { LRUCache } from 'lru-cache';
import { Problem } from '../problem.ts';
import { OnCalendar } from './calendar/on-calendar.ts';
import { workingDaysOf } from './calendar/working-days.ts';
import { parseCron } from './cron/parse.ts';
import { WallCron } from './cron/wall-cron.ts';
import { ZonedCron } from './cron/zoned-cron.ts';
import { type Duration, durationMs, UNIT_MS } from './duration.ts';
import { LAST_INSTANT, parseEnd, parseInstant } from './instant.ts';
import type { Schedule, ScheduleDefaults } from './schedule.ts';
import type { ScheduleSpec } from './schedule-spec.ts';
import { Interval, type Series } from './series.ts';
import { type Zone, zoneNamed } from './zone.ts';

const KINDS = ['cron', 'every', 'delay', 'at'] as const;

/** Bounded by the length of the expressions: about 100,000 of the usual size in each cache. */
const CACHE_BOUND = { maxSize: 4_000_000, sizeCalculation: (_: unknown, key: string): number => key.length + 20 };
const wallCrons = new LRUCache<string, WallCron>(CACHE_BOUND);
const zonedCrons = new LRUCache<string, ZonedCron>(CACHE_BOUND);

/** The dates between which a schedule fires, both included, and its jitter. */
interface Limits {
  start: number;
  end: number;
  jitterMs: number;
}

/** Throws a Problem whose `field` is the part at fault, such as `schedule.cron`. */
export function compileSchedule(spec: ScheduleSpec, defaults: ScheduleDefaults): Schedule {
  const kinds = KINDS.filter((kind) => spec?.[kind] !== undefined);
  if (kinds.length !== 1) {
    const message = `a schedule needs exactly one of ${KINDS.join(', ')}; it has ${kinds.join(' and ') || 'none'}`;
    throw new Problem('invalid', 'invalid-schedule', message, 'schedule');
  }
  if (spec.from !== undefined && spec.every === undefined) {
    const message = 'goes only with every; to begin on a date, use start';
    throw new Problem('invalid', 'invalid-schedule', message, 'schedule.from');
  }
  checkCalendarFields(spec);
  const zone = readField(spec, 'zone', zoneNamed) ?? zoneNamed(defaults.zone);
  const instant = (text: string): number => parseInstant(text, zone.name);
  const limits = {
    start: readField(spec, 'start', instant) ?? Number.NEGATIVE_INFINITY,
    end: Math.min(readField(spec, 'end', (text) => parseEnd(text, zone.name)) ?? LAST_INSTANT, LAST_INSTANT),
    jitterMs: readField(spec, 'jitter', durationMs) ?? 0,
  };

  const delay = readField(spec, 'delay', periodMs);
  if (delay !== undefined) return new FixedDelay(delay, limits);
  const planned = (series: Series, end = limits.end): Schedule =>
    new Planned(underCalendar(series, spec, zone, defaults), { ...limits, end });
  const every = readField(spec, 'every', periodMs);
  if (every !== undefined) {
    return planned(new Interval(readField(spec, 'from', instant) ?? defaults.anchor + every, every));
  }
  const at = readField(spec, 'at', instant);
  // One time is an interval that ends as it begins.
  if (at !== undefined) return planned(new Interval(at, UNIT_MS.d), Math.min(limits.end, at));
  return planned(readField(spec, 'cron', (text) => sharedCron(text, zone)) as Series);
}

function checkCalendarFields(spec: ScheduleSpec): void {
  const refuse = (field: string, message: string): never => {
    throw new Problem('invalid', 'invalid-schedule', message, `schedule.${field}`);
  };
  const rule = (['dayOff', 'workday', 'unknownYear'] as const).find((field) => spec[field] !== undefined);
  if (rule && spec.calendar === undefined) refuse(rule, 'needs a calendar');
  if (spec.calendar !== undefined && spec.delay !== undefined) refuse('calendar', 'goes with cron, every or at');
  if ((spec.dayOff ?? 'skip') === 'skip') return;
  if (spec.cron === undefined) refuse('dayOff', 'only the fires of a cron expression can be moved');
  if (spec.workday !== undefined) refuse('dayOff', 'cannot go with workday, which never falls on a day off');
}

function underCalendar(series: Series, spec: ScheduleSpec, zone: Zone, { calendars }: ScheduleDefaults): Series {
  const days = workingDaysOf(spec, calendars);
  if (!days) return series;
  const { cron, dayOff = 'skip', workday } = spec;
  if (cron === undefined || dayOff === 'skip') return new OnCalendar(series, { zone, days, workday });
  const { seconds, minutes, hours } = parseCron(cron).values;
  const daily = sharedCron(`${seconds} ${minutes} ${hours} * * ?`, zone);
  return new OnCalendar(series, { zone, days, workday, shift: { step: dayOff === 'next' ? 1 : -1, daily } });
}

function readField<Key extends keyof ScheduleSpec, Value>(
  spec: ScheduleSpec,
  key: Key,
  read: (written: Exclude<ScheduleSpec[Key], undefined>) => Value,
): Value | undefined {
  const written = spec[key];
  try {
    return written === undefined ? undefined : read(written as Exclude<ScheduleSpec[Key], undefined>);
  } catch (error) {
    throw error instanceof Problem ? new Problem(error.kind, error.code, error.message, `schedule.${key}`) : error;
  }
}

function periodMs(duration: Duration): number {
  const ms = durationMs(duration);
  if (ms < UNIT_MS.s) throw new Problem('invalid', 'invalid-duration', 'must be at least 1s');
  return ms;
}

function sharedCron(expression: string, zone: Zone): ZonedCron {
  if (typeof expression !== 'string') throw new Problem('invalid', 'invalid-cron', 'must be text');
  return cached(zonedCrons, `${zone.name} ${expression}`, () => {
    const wall = cached(wallCrons, expression, () => new WallCron(parseCron(expression).values));
    return new ZonedCron(wall, zone);
  });
}

function cached<Value extends object>(cache: LRUCache<string, Value>, key: string, make: () => Value): Value {
  let value = cache.get(key);
  if (!value) {
    value = make();
    cache.set(key, value);
  }
  return value;
}

/** A series that is known in advance, cut to its dates. */
class Planned implements Schedule {
  readonly delayMs = null;
  readonly jitterMs: number;
  readonly #series: Series;
  readonly #beforeStart: number;
  readonly #end: number;

  constructor(series: Series, { start, end, jitterMs }: Limits) {
    this.#series = series;
    this.#beforeStart = start - 1;
    this.#end = end;
    this.jitterMs = jitterMs;
  }

  next(after: number): number | null {
    const next = this.#series.next(Math.max(after, this.#beforeStart));
    return next <= this.#end ? next : null;
  }

  count(after: number, through: number): number {
    return this.#series.count(Math.max(after, this.#beforeStart), Math.min(through, this.#end));
  }

  last(after: number, through: number): number | null {
    const last = this.#series.last(Math.max(after, this.#beforeStart), Math.min(through, this.#end));
    return Number.isFinite(last) ? last : null;
  }

  isDoubtful(at: number): boolean {
    return this.#series.isDoubtful?.(at) ?? false;
  }
}

/** Its instants depend on when runs end, so `count` and `last` take each run to end as it starts. */
class FixedDelay implements Schedule {
  readonly delayMs: number;
  readonly jitterMs: number;
  readonly #limits: Limits;

  constructor(delayMs: number, limits: Limits) {
    this.delayMs = delayMs;
    this.jitterMs = limits.jitterMs;
    this.#limits = limits;
  }

  next(after: number): number | null {
    return this.#following(after).next(after);
  }

  count(after: number, through: number): number {
    return this.#following(after).count(after, through);
  }

  last(after: number, through: number): number | null {
    return this.#following(after).last(after, through);
  }

  #following(after: number): Schedule {
    return new Planned(new Interval(Math.max(after + this.delayMs, this.#limits.start), this.delayMs), this.#limits);
  }
}
