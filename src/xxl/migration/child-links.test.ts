import { expect, test } from 'vitest';
import { breakCycles } from './child-links.ts';

test('drops only the links that close a cycle, however long the chain', () => {
  const children = Array.from({ length: 50_000 }, (_, job) => new Set([job + 1]));
  children.push(new Set([50_000, 49_999]));
  children[0]?.add(2);
  const cycles = breakCycles(children.keys(), (job) => children[job] as Set<number>);
  expect(cycles).toEqual([
    [50_000, 50_000],
    [49_999, 50_000, 49_999],
  ]);
  expect([children[0], children[50_000]]).toEqual([new Set([1, 2]), new Set()]);
});
