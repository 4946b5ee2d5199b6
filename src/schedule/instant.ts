import { Problem } from '../problem.ts';
import { DAY_SECONDS, offsetSeconds, zoneNamed } from './zone.ts';

/** The last instant that ISO 8601 writes with four digits. Nothing fires after it. */
export const LAST_INSTANT = Date.UTC(10_000, 0) - 1;

const MAX_LENGTH = 64;
const ISO_TIME =
  /^((?:19|[2-9]\d)\d\d-\d\d-\d\d)(?:[T ](\d\d:\d\d)(?:(:\d\d)(?:[.,](\d+))?)? ?(Z|[+-](?:[01]\d|2[0-3])(?::?[0-5]\d)?)?)?$/;

/** An ISO 8601 date or time, before a zone is applied. */
export interface WrittenTime {
  /** The local time in wall seconds. */
  wall: number;
  ms: number;
  /** In seconds, if the text states one. */
  offset: number | null;
  dateOnly: boolean;
}

export function readTime(text: string): WrittenTime {
  const readable = typeof text === 'string' && text.length <= MAX_LENGTH;
  const match = readable ? ISO_TIME.exec(text.normalize('NFKC').trim().toUpperCase()) : null;
  if (!match) {
    throw invalidTime('must be an ISO 8601 time such as 2030-01-31, 2030-01-31T09:00 or 2030-01-31T09:00:00+08:00');
  }
  const [, date, clock, seconds = ':00', fraction = '', offset] = match;
  const local = `${date}T${clock ?? '00:00'}${seconds}`;
  const wall = Date.parse(`${local}Z`) / 1000;
  // Date.parse rolls 30 February over into March.
  if (Number.isNaN(wall) || wallText(wall) !== local) throw invalidTime(`there is no such date or time as ${text}`);
  return {
    wall,
    ms: Number(fraction.slice(0, 3).padEnd(3, '0')),
    offset: offset === undefined ? null : offsetSeconds(offset),
    dateOnly: clock === undefined,
  };
}

/** An ISO 8601 time in epoch milliseconds. With no offset it is read in `zone`; a date alone is that day's start. */
export function parseInstant(text: string, zone: string): number {
  const { wall, ms, offset } = readTime(text);
  return (offset === null ? zoneNamed(zone).instantOf(wall) : wall - offset) * 1000 + ms;
}

/** Like `parseInstant`, but a date alone is the last millisecond of that day. */
export function parseEnd(text: string, zone: string): number {
  const { wall, dateOnly } = readTime(text);
  return dateOnly ? zoneNamed(zone).instantOf(wall + DAY_SECONDS) * 1000 - 1 : parseInstant(text, zone);
}

/** Wall seconds as `2030-01-31T09:00:00`. */
export function wallText(wall: number): string {
  return new Date(wall * 1000).toISOString().slice(0, -5);
}

function invalidTime(message: string): Problem {
  return new Problem('invalid', 'invalid-time', message);
}
