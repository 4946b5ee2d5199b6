/**
 * BELFRY_SEEDS=100-600 runs other seeds than the usual ones, and BELFRY_TRACE=1 prints all that happens in them.
 */
import { describe, expect, test } from 'vitest';
import { type Scenario, simulate } from './simulate.ts';

const CLUSTER: Scenario = { nodes: 3, unit: 1, storm: 60 };
const SUITES: Record<string, { scenario: Scenario; seeds: string }> = {
  cluster: { scenario: CLUSTER, seeds: '1-18' },
  'one node': { scenario: { nodes: 1, unit: 1, storm: 120 }, seeds: '1-10' },
  'wrong clocks': { scenario: { nodes: 1, unit: 1, storm: 60, clocksJump: true }, seeds: '1-12' },
  'two days': { scenario: { nodes: 1, unit: 1800, storm: 96 }, seeds: '1-3' },
};
const trace = process.env.BELFRY_TRACE ? (line: string) => process.stdout.write(`${line}\n`) : undefined;

function seedsIn(ranges: string): number[] {
  return ranges.split(',').flatMap((range) => {
    const [first = 0, last = first] = range.split('-').map(Number);
    return Array.from({ length: last - first + 1 }, (_, place) => first + place);
  });
}

describe.each(Object.entries(SUITES))('%s', (name, { scenario, seeds }) => {
  test.each(seedsIn(process.env.BELFRY_SEEDS ?? seeds))('keeps the promises with seed %i', async (seed) => {
    const { violations } = await simulate(seed, scenario, trace);
    const again = `BELFRY_SEEDS=${seed} BELFRY_TRACE=1 npx vitest run test/simulation -t '${name} keeps'`;
    expect(violations, `To see it again: ${again}`).toEqual([]);
  });
});

test('a seed decides everything', async () => {
  const short = { ...CLUSTER, storm: 15 };
  const { digest } = await simulate(1, short);
  expect((await simulate(1, short)).digest).toBe(digest);
  expect((await simulate(2, short)).digest).not.toBe(digest);
});

test('a database that ignores fencing numbers is found out', { timeout: 300_000 }, async () => {
  for (const seed of seedsIn('1-100')) {
    const { violations } = await simulate(seed, { ...CLUSTER, ignoresFencing: true });
    if (violations.length === 0) continue;
    expect((await simulate(seed, CLUSTER)).violations).toEqual([]);
    return;
  }
  expect.fail('No seed showed a violation.');
});
