import { expect, test } from 'vitest';
import { emptyTally, percentileMs } from './tally.ts';

test('a percentile lies in the band that holds its rank, and never past the longest run', () => {
  const tally = { ...emptyTally(), under_100ms: 90, under_3s: 10, longest_ms: 1200 };
  expect([0.45, 0.9, 0.95, 1].map((share) => percentileMs(tally, share))).toEqual([55, 100, 1100, 1200]);
});
