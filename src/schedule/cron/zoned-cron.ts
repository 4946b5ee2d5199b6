import type { Series } from '../series.ts';
import { DAY_SECONDS, type Span, type Zone } from '../zone.ts';
import { WALL_END, type WallCron } from './wall-cron.ts';

/** No two offsets of a zone differ by this much. */
const MARGIN = 2 * DAY_SECONDS;

/**
 * A cron expression in a zone. Within a span of one offset, instants and wall times correspond one to one.
 * At a span's start the daylight-saving rules apply:
 * - all matches inside a gap become one fire, at the end of the gap;
 * - repeated wall times are passed over, unless the expression matches every hour.
 */
export class ZonedCron implements Series {
  readonly #wall: WallCron;
  readonly #zone: Zone;
  /** The last answer, which holds for every `after` from `#askedAfter` up to itself. Many jobs share it. */
  #askedAfter = Number.POSITIVE_INFINITY;
  #answer = Number.POSITIVE_INFINITY;

  constructor(wall: WallCron, zone: Zone) {
    this.#wall = wall;
    this.#zone = zone;
  }

  next(after: number): number {
    if (after < this.#askedAfter || after >= this.#answer) {
      this.#answer = this.#first(secondAfter(after)) * 1000;
      this.#askedAfter = after;
    }
    return this.#answer;
  }

  count(after: number, through: number): number {
    const end = secondAfter(through);
    let count = 0;
    for (let from = secondAfter(after); from < end; ) {
      const span = this.#zone.spanAt(from);
      const to = Math.min(span.end, end);
      if (this.#firesForGap(from, span)) {
        count++;
        from++;
      }
      count += this.#wall.count(this.#wallFrom(from, span), to + span.offset);
      from = to;
    }
    return count;
  }

  /** Bisects with `#first`, so it cannot disagree with `next`. */
  last(after: number, through: number): number {
    let found = Number.NEGATIVE_INFINITY;
    let low = secondAfter(after);
    let high = secondAfter(through);
    // Most often there is one instant or none, so look at the start twice before halving.
    for (let tries = 0; low < high; tries++) {
      const middle = tries < 2 ? low : Math.floor((low + high) / 2);
      const fire = this.#first(middle);
      if (fire < high) {
        found = fire;
        low = fire + 1;
      } else {
        high = middle;
      }
    }
    return found * 1000;
  }

  /** The first fire at or after a second, or Infinity. */
  #first(start: number): number {
    for (let from = start; from < WALL_END + MARGIN; ) {
      const span = this.#zone.spanAt(from);
      if (this.#firesForGap(from, span)) return from;
      const fire = this.#wall.first(this.#wallFrom(from, span)) - span.offset;
      if (fire < span.end) return fire;
      // Skip the spans before a distant match, unless the clock may soon go back to before `from`.
      from = span.end - from > MARGIN ? Math.max(span.end, fire - MARGIN) : span.end;
    }
    return Number.POSITIVE_INFINITY;
  }

  #firesForGap(second: number, { start, offset, offsetBefore }: Span): boolean {
    return second === start && this.#wall.count(start + offsetBefore, start + offset) > 0;
  }

  /** The earliest wall time that can still fire in this span, from `second` on. */
  #wallFrom(second: number, { start, offset, offsetBefore }: Span): number {
    return this.#wall.matchesEveryHour ? second + offset : Math.max(second + offset, start + offsetBefore);
  }
}

/** The first whole second strictly after an instant, kept near the years that cron covers. */
function secondAfter(instant: number): number {
  return Math.min(Math.max(Math.floor(instant / 1000) + 1, -MARGIN), WALL_END + MARGIN);
}
