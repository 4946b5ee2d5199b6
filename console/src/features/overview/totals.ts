import type { Totals } from '../../api/types.ts';

export const failuresIn = ({ failed, undelivered, lost }: Totals): number => failed + undelivered + lost;

/** Of the runs that have a result: a skip or a cancel is not a failure. Rounded down, so 100% means all. */
export function successRate(totals: Totals): string {
  const results = totals.succeeded + failuresIn(totals);
  return results === 0 ? '–' : `${Math.floor((10_000 * totals.succeeded) / results) / 100}%`;
}
