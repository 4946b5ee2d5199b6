import { type Calendars, requireCalendar } from './calendar/calendar.ts';
import { describeCalendar, warnOfUnknownYear } from './calendar/explain.ts';
import { compileSchedule } from './compile.ts';
import { describeCron } from './cron/describe.ts';
import { likelyMistakes } from './cron/mistakes.ts';
import { parseCron } from './cron/parse.ts';
import { WallCron } from './cron/wall-cron.ts';
import { clockChanges, warnOfCronChanges, warnOfUnclearTime } from './daylight-saving.ts';
import { type Duration, durationMs, UNIT_MS } from './duration.ts';
import type { Schedule } from './schedule.ts';
import type { ScheduleSpec } from './schedule-spec.ts';
import { chinese } from './wording/chinese.ts';
import { english } from './wording/english.ts';
import { SPOKEN_UNITS, type SpokenUnit, type Wording } from './wording/wording.ts';
import { type Zone, zoneNamed } from './zone.ts';

const WORDINGS = { en: english, 'zh-CN': chinese };
export type Language = keyof typeof WORDINGS;

/** How many fires are searched for a gap shorter than the jitter. */
const JITTER_SAMPLE = 100;

export interface PreviewOptions {
  /** Applies if the schedule names none. */
  zone: string;
  /** Also anchors an interval that has no `from`. */
  after: number;
  count: number;
  language: Language;
  calendars?: Calendars;
}

export interface SchedulePreview {
  /** Strictly after `after`. A fixed delay is shown as if each run took no time. */
  fires: number[];
  description: string;
  warnings: string[];
}

/** What the parts of a preview are worked out from. */
interface Subject {
  spec: ScheduleSpec;
  schedule: Schedule;
  zone: Zone;
  after: number;
  words: Wording;
}

type Account = Omit<SchedulePreview, 'fires'>;

/** Throws a Problem for a schedule that `scheduleSpec` refuses. */
export function previewSchedule(spec: ScheduleSpec, options: PreviewOptions): SchedulePreview {
  const { after, count, language, calendars } = options;
  const schedule = compileSchedule(spec, { zone: options.zone, anchor: after, calendars });
  const zoneName = (spec.zone ?? options.zone).trim();
  const words = WORDINGS[language];
  const subject = { spec, schedule, zone: zoneNamed(zoneName), after, words };
  const { description, warnings } = spec.cron === undefined ? explainTimes(subject) : explainCron(spec.cron, subject);

  if (schedule.next(after) === null && !warnings.includes(words.warnings.never)) {
    warnings.unshift(words.warnings.noFutureFire);
  }
  if (jitterSpansAGap(schedule, after)) warnings.push(words.warnings.longJitter);
  const fires = nextFires(schedule, after, count);
  const calendar = requireCalendar(calendars, spec);
  const shown = { after, through: fires.at(-1) ?? after, zone: subject.zone };
  if (calendar) warnings.push(...warnOfUnknownYear(spec, calendar, shown, words));
  const usesZone = [spec.calendar, spec.cron, spec.at, spec.from, spec.start, spec.end].some(
    (text) => text !== undefined,
  );
  return {
    fires,
    description: words.sentence(description, {
      calendar: describeCalendar(spec, words),
      start: spec.start,
      end: spec.end,
      jitter: schedule.jitterMs > 0 ? inWords(schedule.jitterMs, words) : undefined,
      zone: usesZone ? zoneName : undefined,
    }),
    warnings,
  };
}

export function nextFires(schedule: Schedule, after: number, count: number): number[] {
  const fires: number[] = [];
  while (fires.length < count) {
    const fire = schedule.next(fires.at(-1) ?? after);
    if (fire === null) break;
    fires.push(fire);
  }
  return fires;
}

function explainCron(expression: string, { schedule, zone, after, words }: Subject): Account {
  const parsed = parseCron(expression);
  const cron = new WallCron(parsed.values);
  if (!Number.isFinite(cron.first(0))) return { description: words.never, warnings: [words.warnings.never] };
  const first = schedule.next(after);
  // From a day before the first fire, which may itself be the one that a change moved.
  const changes = first === null ? [] : clockChanges(zone, Math.max(after, first - UNIT_MS.d));
  return {
    description: describeCron(parsed.values, words),
    warnings: [...likelyMistakes(parsed, words), ...warnOfCronChanges(changes, cron, schedule, words)],
  };
}

function explainTimes({ spec, schedule, zone, after, words }: Subject): Account {
  if (schedule.delayMs !== null) return { description: words.delay(inWords(schedule.delayMs, words)), warnings: [] };
  if (spec.at !== undefined) {
    return { description: words.once(spec.at), warnings: warnOfUnclearTime(spec.at, zone, words) };
  }
  const period = durationMs(spec.every as Duration);
  const warnings = spec.from === undefined ? [] : warnOfUnclearTime(spec.from, zone, words);
  if (period % UNIT_MS.d === 0 && clockChanges(zone, after).length > 0) warnings.push(words.warnings.drift);
  return { description: words.interval(inWords(period, words), spec.from), warnings };
}

function jitterSpansAGap(schedule: Schedule, after: number): boolean {
  if (schedule.jitterMs === 0 || schedule.delayMs !== null) return false;
  const fires = nextFires(schedule, after, JITTER_SAMPLE);
  return fires.some((fire, index) => (fires[index + 1] ?? Number.POSITIVE_INFINITY) - fire <= schedule.jitterMs);
}

function inWords(ms: number, words: Wording): string {
  const amounts: [number, SpokenUnit][] = [];
  let rest = ms;
  for (const unit of SPOKEN_UNITS) {
    if (rest >= UNIT_MS[unit]) amounts.push([Math.floor(rest / UNIT_MS[unit]), unit]);
    rest %= UNIT_MS[unit];
  }
  return words.duration(amounts);
}
