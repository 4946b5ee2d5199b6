/** The arithmetic of roll-ups. */
import { DAY_SECONDS, type Zone } from '../../schedule/zone.ts';
import { BAND_NAMES, BANDS, SUMS, TALLY_COLUMNS, type Tally } from './tables.ts';

/** Every zone's midnight falls on a quarter of an hour, so no quarter lies in two days. */
export const QUARTER_MS = 900_000;
export const QUARTERS_KEPT_MS = 15 * 86_400_000;

const EMPTY = Object.fromEntries(TALLY_COLUMNS.map((column) => [column, 0])) as Tally;

export function emptyTally(): Tally {
  return { ...EMPTY };
}

export function addTally(into: Tally, more: Tally): Tally {
  for (const column of SUMS) into[column] += more[column];
  into.longest_ms = Math.max(into.longest_ms, more.longest_ms);
  return into;
}

export function failuresIn({ undelivered, failed, lost }: Tally): number {
  return undelivered + failed + lost;
}

/** How many runs have a duration. */
export function timedIn(tally: Tally): number {
  return BAND_NAMES.reduce((total, band) => total + tally[band], 0);
}

/** An estimate, which takes the runs of a band to be spread evenly over it. */
export function percentileMs(tally: Tally, share: number): number {
  let rank = share * timedIn(tally);
  let floor = 0;
  for (const band of BAND_NAMES) {
    const ceiling = Math.min(BANDS[band], tally.longest_ms);
    if (tally[band] > 0 && rank <= tally[band]) return Math.round(floor + ((ceiling - floor) * rank) / tally[band]);
    rank -= tally[band];
    floor = ceiling;
  }
  return tally.longest_ms;
}

/** Days since 1970, by the zone's calendar. */
export function dayOf(time: number, zone: Zone): number {
  const second = Math.floor(time / 1000);
  return Math.floor((second + zone.spanAt(second).offset) / DAY_SECONDS);
}
