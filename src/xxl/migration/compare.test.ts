import { expect, test } from 'vitest';
import { matchFires } from './compare.ts';

test('pairs late fires with their instants, and leaves the rest on their side', () => {
  expect(
    matchFires([10_000, 11_000, 12_000, 30_000, 50_400], [12_000, 12_000, 12_000, 40_000, 50_000, 51_000]),
  ).toEqual({
    matched: [12_000, 11_000, 10_000, 50_400],
    onlyHere: [30_000],
    onlyThere: [40_000, 51_000],
  });
});
