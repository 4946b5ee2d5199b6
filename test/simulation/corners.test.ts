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
    engine.read({ kind: 'command', command, by }, { jobId: 1, spareJobId: 1 }, EPOCH + ms);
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

test('a clock that is put back twice leaves the gap between its two records to run', () => {
  const { engine, give } = emptyEngine();
  const fired = (ms: number) => {
    engine.advance(EPOCH + ms, 100);
    return engine.takeOutput().newRuns.map(({ plannedAt }) => plannedAt - EPOCH);
  };
  const spec = jobSpec.parse({ handler: 'h', schedule: { cron: '0/10 * * * * ?' }, misfire: 'skip', grace: '1s' });
  give({ kind: 'save-job', name: 'tick', spec }, 0);
  engine.advance(EPOCH + 60_000, 100);
  const missed = engine.takeOutput().newRuns.filter(({ state }) => state === 'missed');
  engine.rewind([{ jobId: 1, recorded: [EPOCH + 60_000, EPOCH + 60_000], missed }], EPOCH + 5000);
  expect(fired(10_000)).toEqual([10_000]);
  engine.rewind([{ jobId: 1, recorded: [EPOCH + 10_000, EPOCH + 60_000], missed: [] }], EPOCH + 6000);
  expect([10_000, 20_000, 30_000, 40_000, 50_000, 60_000].flatMap(fired)).toEqual([20_000, 30_000, 40_000, 50_000]);
});

test('what was missed before a clock was corrected is counted by the schedule that planned it', () => {
  const { engine, give } = emptyEngine();
  const olderSpec = jobSpec.parse({ handler: 'h', schedule: { every: '10s' }, misfire: 'skip', grace: '1s' });
  give({ kind: 'save-job', name: 'tick', spec: olderSpec }, 0);
  give({ kind: 'save-job', name: 'tick', spec: { ...olderSpec, schedule: { every: '1s' } } }, 95_000);
  const missed = engine.takeOutput().newRuns.map((run) => ({ ...run, olderSpec }));
  engine.rewind([{ jobId: 1, recorded: null, missed }], EPOCH + 35_000);
  expect(engine.takeOutput().newRuns).toMatchObject([{ version: 1, listedAt: EPOCH + 30_000, detail: { count: 3 } }]);
});
