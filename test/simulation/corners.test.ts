/** Corners of the engine that random seeds seldom reach. */
import { expect, test } from 'vitest';
import type { Command } from '../../src/engine/commands.ts';
import { Engine } from '../../src/engine/engine.ts';
import { jobSpec } from '../../src/engine/job-spec.ts';
import { DEFAULT_LIMITS } from '../../src/engine/limits.ts';
import { LEAST_TRAITS } from '../../src/links/link.ts';
import { EPOCH } from './world/time.ts';

const by = { name: 'test', origin: null, reason: null };

function emptyEngine() {
  let lastId = 0;
  const app = { id: 1, name: 'pay', title: 'pay', paused: false, capacity: null };
  const env = { zone: 'UTC', limits: DEFAULT_LIMITS, ids: { next: () => ++lastId, plentiful: true }, random: () => 0 };
  const engine = new Engine({ app, hold: null, executors: [], runs: [], jobs: [], versions: [] }, env, EPOCH);
  const give = (command: Command, ms: number) =>
    engine.read({ kind: 'command', command, by }, { spareJobId: 1 }, EPOCH + ms);
  return { engine, give };
}

test('an app that resumes before a due job has had its turn does not catch up', () => {
  const { engine, give } = emptyEngine();
  give({ kind: 'save-job', name: 'tick', spec: jobSpec.parse({ handler: 'h', schedule: { every: '10s' } }) }, 0);
  give({ kind: 'configure-app', paused: true }, 1000);
  give({ kind: 'configure-app', paused: false }, 35_000);
  engine.advance(EPOCH + 35_000, 100);
  expect(engine.takeOutput().newRuns).toMatchObject([{ state: 'skipped', reason: 'paused', detail: { count: 3 } }]);
});

test('time in which the engine stood still does not count against a heartbeat', () => {
  const { engine } = emptyEngine();
  const register = (address: string, ms: number) =>
    engine.read({ kind: 'registered', registration: { address, tokenId: null } }, {}, EPOCH + ms);
  const goneBy = (ms: number) => {
    engine.advance(EPOCH + ms, 100);
    const survey = { kind: 'reachable', traits: LEAST_TRAITS } as const;
    for (const address of ['a', 'b']) engine.hear({ kind: 'surveyed', address, survey }, EPOCH + ms);
    engine.advance(EPOCH + ms, 100);
    return engine.takeOutput().goneExecutors;
  };
  register('a', 0);
  expect(goneBy(0)).toEqual([]);
  register('b', 600_000);
  expect(goneBy(600_000)).toEqual([]);
  expect([630_000, 660_000, 690_000].map(goneBy)).toEqual([[], ['a'], ['b']]);
});
