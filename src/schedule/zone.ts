import { LRUCache } from 'lru-cache';
import { Problem } from '../problem.ts';

export const DAY_SECONDS = 86_400;

/** Offsets are sampled this far apart, which is less than any offset has lasted before changing back. */
const PROBE_SECONDS = 3 * DAY_SECONDS;
/** Transitions are found for about a year at a time, when first needed. */
const CHUNK_SECONDS = 120 * PROBE_SECONDS;

/** Intl takes some of these, but they have several meanings: it reads CST as Chicago, not China. */
const ABBREVIATION = /^(?!GMT|UCT|[CEMW]ET)[A-Z]{2}T$/i;
/** Leaves out bare offsets, which only newer versions of Node know: all nodes must agree. */
const NAME = /^[A-Z][\w/+-]{1,63}$/i;

/** A stretch with one offset from UTC. All in seconds; `start` is included and `end` is not. */
export interface Span {
  start: number;
  end: number;
  offset: number;
  /** The offset just before `start`: smaller after a gap, larger when times repeat, else equal. */
  offsetBefore: number;
}

/** A time zone as a series of spans. "Wall" seconds count local time as if it were UTC. */
export class Zone {
  readonly name: string;
  readonly #format: Intl.DateTimeFormat;
  readonly #chunks = new LRUCache<number, Span[]>({ max: 256, memoMethod: (index): Span[] => this.#scan(index) });

  constructor(name: string) {
    this.#format = new Intl.DateTimeFormat('en-US', { timeZone: name, timeZoneName: 'longOffset' });
    this.name = this.#format.resolvedOptions().timeZone;
  }

  /** The span that holds an instant. A long stretch comes in pieces, so `end` need not be a transition. */
  spanAt(second: number): Span {
    const index = Math.floor(second / CHUNK_SECONDS);
    return this.#chunks.memo(index).find((span) => second < span.end) as Span;
  }

  /** The instant of a local time: its first occurrence, or the end of the gap if it does not exist. */
  instantOf(wall: number): number {
    let span = this.spanAt(wall - DAY_SECONDS);
    while (wall - span.offset >= span.end) span = this.spanAt(span.end);
    return Math.max(wall - span.offset, span.start);
  }

  #scan(index: number): Span[] {
    const end = (index + 1) * CHUNK_SECONDS;
    // Starting early catches a transition whose repeated times reach into this chunk.
    let known = index * CHUNK_SECONDS - PROBE_SECONDS;
    const offset = this.#offsetAt(known);
    let span: Span = { start: known, end, offset, offsetBefore: offset };
    const spans = [span];
    while (known < end - 1) {
      const probe = Math.min(known + PROBE_SECONDS, end - 1);
      if (this.#offsetAt(probe) === span.offset) {
        known = probe;
        continue;
      }
      known = this.#firstChange(known, probe, span.offset);
      span.end = known;
      span = { start: known, end, offset: this.#offsetAt(known), offsetBefore: span.offset };
      spans.push(span);
    }
    return spans;
  }

  #firstChange(same: number, changed: number, offset: number): number {
    if (changed - same === 1) return changed;
    const middle = Math.floor((same + changed) / 2);
    return this.#offsetAt(middle) === offset
      ? this.#firstChange(middle, changed, offset)
      : this.#firstChange(same, middle, offset);
  }

  #offsetAt(second: number): number {
    return offsetSeconds(this.#format.format(second * 1000).split('GMT')[1] ?? '');
  }
}

/** Reads an offset such as `+08:00`, `-0330` or `+08:05:43`. With no digits it is zero. */
export function offsetSeconds(text: string): number {
  const [hours = 0, minutes = 0, seconds = 0] = (text.match(/\d\d/g) ?? []).map(Number);
  const size = hours * 3600 + minutes * 60 + seconds;
  return text.startsWith('-') ? -size : size;
}

const zones = new LRUCache<string, Zone>({ max: 1000, memoMethod: (name): Zone => new Zone(name) });

/** The zone of an IANA name, in any letter case. Throws a Problem for an unknown one. */
export function zoneNamed(name: string): Zone {
  const trimmed = typeof name === 'string' ? name.trim() : '';
  if (ABBREVIATION.test(trimmed)) throw unknownZone(`"${trimmed}" is an abbreviation, which can mean several zones`);
  try {
    if (NAME.test(trimmed)) return zones.memo(trimmed);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
  }
  throw unknownZone(`unknown time zone "${trimmed.slice(0, 64)}"`);
}

/** A zone's name as Intl spells it. Throws a Problem for an unknown one. */
export function canonicalZone(name: string): string {
  return zoneNamed(name).name;
}

function unknownZone(cause: string): Problem {
  return new Problem('invalid', 'unknown-zone', `${cause}: use an IANA name such as Asia/Shanghai or UTC`);
}
