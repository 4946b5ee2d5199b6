import type { WallCron } from './cron/wall-cron.ts';
import { readTime, wallText } from './instant.ts';
import type { Schedule } from './schedule.ts';
import type { Wording } from './wording/wording.ts';
import { DAY_SECONDS, type Span, type Zone } from './zone.ts';

const YEAR_SECONDS = 366 * DAY_SECONDS;

/** The spans that begin with a change of the clock, in the year after an instant. */
export function clockChanges(zone: Zone, after: number): Span[] {
  const from = Math.floor(after / 1000);
  const changes: Span[] = [];
  for (let span = zone.spanAt(from); span.start < from + YEAR_SECONDS; span = zone.spanAt(span.end)) {
    // The first span of a chunk can repeat a change that came just before it.
    if (span.offset !== span.offsetBefore && span.start > (changes.at(-1)?.start ?? from)) changes.push(span);
  }
  return changes;
}

/** A warning for each change that moves a fire, or passes one over. */
export function warnOfCronChanges(changes: Span[], cron: WallCron, schedule: Schedule, words: Wording): string[] {
  return changes
    .filter((change) => {
      const [from, to] = affectedTimes(change);
      const instant = change.start * 1000;
      if (cron.count(from, to) === 0) return false;
      if (!isGap(change)) {
        return !cron.matchesEveryHour && schedule.count(instant - (to - from) * 1000 - 1, instant - 1) > 0;
      }
      const keepsItsPace = cron.matchesEveryHour && cron.first(to) === to;
      return !keepsItsPace && schedule.next(instant - 1) === instant;
    })
    .map((change) => warning(change, words));
}

/** A warning if a time with no offset does not exist, or exists twice. */
export function warnOfUnclearTime(text: string, zone: Zone, words: Wording): string[] {
  const { wall, offset } = readTime(text);
  if (offset !== null) return [];
  return clockChanges(zone, (wall - 2 * DAY_SECONDS) * 1000)
    .filter((change) => {
      const [from, to] = affectedTimes(change);
      return wall >= from && wall < to;
    })
    .map((change) => warning(change, words));
}

function isGap({ offset, offsetBefore }: Span): boolean {
  return offset > offsetBefore;
}

/** The wall times that a change skips or repeats, without the last. */
function affectedTimes({ start, offset, offsetBefore }: Span): [from: number, to: number] {
  return [start + Math.min(offset, offsetBefore), start + Math.max(offset, offsetBefore)];
}

function warning(change: Span, words: Wording): string {
  const [from = '', to = ''] = affectedTimes(change).map((wall) => wallText(wall).slice(0, -3).replace('T', ' '));
  return isGap(change) ? words.warnings.gap(from, to) : words.warnings.repeat(from, to);
}
