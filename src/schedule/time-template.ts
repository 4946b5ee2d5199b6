/** The planned time in a template: `planned`, then any offsets, then a format, as in `planned-1d:yyyy-MM-dd`. */
import { Problem } from '../problem.ts';
import { yearOf } from './calendar/days.ts';
import type { WorkingDays } from './calendar/working-days.ts';
import { wallText } from './instant.ts';
import { DAY_SECONDS, type Zone, zoneNamed } from './zone.ts';

const SHAPE = /^planned((?:\s*[+-]\s*\d{1,6}\s*[a-zA-Z]+)*)\s*(?::(.+))?$/s;
const OFFSET = /([+-])\s*(\d+)\s*([a-zA-Z]+)/g;
const FORMAT_PART = /'([^']*)'|([a-zA-Z])\2*/g;
const DEFAULT_FORMAT = "yyyy-MM-dd'T'HH:mm:ssXXX";
const FARTHEST_WORKING_DAY = 1000;
const MOST_OFFSETS = 6;

const ELAPSED_SECONDS = new Map([
  ['s', 1],
  ['m', 60],
  ['h', 3600],
]);

/** Days and longer keep the time of day, however long the days between were. */
const ON_THE_WALL = new Map<string, (wall: number, count: number, days: WorkingDays | null) => number>([
  ['d', (wall, count) => wall + count * DAY_SECONDS],
  ['w', (wall, count) => wall + count * 7 * DAY_SECONDS],
  ['mo', addMonths],
  ['y', (wall, count) => addMonths(wall, 12 * count)],
  ['wd', addWorkingDays],
]);

interface Moment {
  readonly ms: number;
  readonly offset: number;
  /** Local time, as `2030-01-31T09:00:00`. */
  readonly text: string;
}

const cut = (from: number, to: number) => (moment: Moment) => moment.text.slice(from, to);
const unpadded = (from: number, to: number) => (moment: Moment) => `${Number(moment.text.slice(from, to))}`;

/** The letters mean what they do in Java, which is what most handlers parse them with. */
const FIELDS = new Map<string, (moment: Moment) => string>([
  ['yyyy', cut(0, 4)],
  ['yy', cut(2, 4)],
  ['MM', cut(5, 7)],
  ['M', unpadded(5, 7)],
  ['dd', cut(8, 10)],
  ['d', unpadded(8, 10)],
  ['HH', cut(11, 13)],
  ['H', unpadded(11, 13)],
  ['mm', cut(14, 16)],
  ['ss', cut(17, 19)],
  ['SSS', ({ ms }) => `${ms % 1000}`.padStart(3, '0')],
  ['XXX', ({ offset }) => (offset === 0 ? 'Z' : (offset < 0 ? '-' : '+') + wallText(Math.abs(offset)).slice(11, 16))],
]);

function addMonths(wall: number, count: number): number {
  const date = new Date(wall * 1000);
  const day = date.getUTCDate();
  date.setUTCMonth(date.getUTCMonth() + count + 1, 0);
  return date.setUTCDate(Math.min(day, date.getUTCDate())) / 1000;
}

function bad(message: string): Problem {
  return new Problem('invalid', 'invalid-template', message);
}

function addWorkingDays(wall: number, count: number, days: WorkingDays | null): number {
  if (!days) throw bad('"wd" counts working days, so the schedule needs a calendar');
  const start = Math.floor(wall / DAY_SECONDS);
  let day = start;
  for (let left = Math.abs(count); left > 0; ) {
    day += Math.sign(count);
    if (Math.abs(day - start) > FARTHEST_WORKING_DAY)
      throw bad(`working days reach ${FARTHEST_WORKING_DAY} days at most`);
    const working = days.isWorking(day);
    if (working === null) throw bad(`calendar ${days.calendar.name} has no data for ${yearOf(day)}`);
    if (working) left--;
  }
  return wall + (day - start) * DAY_SECONDS;
}

function shift(ms: number, count: number, unit: string, zone: Zone, days: WorkingDays | null): number {
  const seconds = ELAPSED_SECONDS.get(unit);
  if (seconds) return ms + count * seconds * 1000;
  const onTheWall = ON_THE_WALL.get(unit);
  if (!onTheWall)
    throw bad(`"${unit}" is not a unit of time: use ${[...ELAPSED_SECONDS.keys(), ...ON_THE_WALL.keys()].join(', ')}`);
  const second = Math.floor(ms / 1000);
  const wall = onTheWall(second + zone.spanAt(second).offset, count, days);
  return zone.instantOf(withinRange(wall * 1000) / 1000) * 1000 + (ms % 1000);
}

function withinRange(ms: number): number {
  if (ms >= 0 && ms < Date.UTC(9999, 0)) return ms;
  throw bad('the offsets lead outside the years 1970 to 9998');
}

function format(ms: number, pattern: string, zone: Zone): string {
  if (pattern === 'epoch') return `${Math.floor(ms / 1000)}`;
  if (pattern === 'epochMs') return `${ms}`;
  const second = Math.floor(ms / 1000);
  const { offset } = zone.spanAt(second);
  const moment = { ms, offset, text: wallText(second + offset) };
  return pattern.replace(FORMAT_PART, (letters: string, quoted: string | undefined) => {
    const text = quoted ?? FIELDS.get(letters)?.(moment);
    if (text !== undefined) return text;
    throw bad(
      `"${letters}" is not a field of a time: use ${[...FIELDS.keys()].join(', ')}, and put other letters in 'quotes'`,
    );
  });
}

export function renderPlannedTime(
  expression: string,
  plannedAt: number,
  zoneName: string,
  days: WorkingDays | null = null,
): string {
  const [, offsets, pattern = DEFAULT_FORMAT] = SHAPE.exec(expression) ?? [];
  if (offsets === undefined) throw bad(`{{${expression}}} should look like {{planned-1d:yyyy-MM-dd}}`);
  const zone = zoneNamed(zoneName);
  const moves = [...offsets.matchAll(OFFSET)];
  if (moves.length > MOST_OFFSETS) throw bad(`a time may have at most ${MOST_OFFSETS} offsets`);
  let ms = plannedAt;
  for (const [, sign, count, unit = ''] of moves) {
    ms = withinRange(shift(ms, Number(`${sign}${count}`), unit, zone, days));
  }
  return format(ms, pattern.trim(), zone);
}
