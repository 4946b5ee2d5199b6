import { expect, test } from 'vitest';
import { Engine } from '../../src/engine/engine.ts';
import { jobSpec } from '../../src/engine/job-spec.ts';
import { DEFAULT_LIMITS } from '../../src/engine/limits.ts';
import { attemptFromRow, RUN_COLUMNS, runFromRow, runValues } from '../../src/store/run-rows.ts';

// Real processes cannot be made to fail twice at just these moments, so this drives the engine itself.
test('an attempt in doubt keeps its evidence through a second takeover', () => {
  let lastId = 1;
  const env = { zone: 'UTC', limits: DEFAULT_LIMITS, ids: { next: () => ++lastId, plentiful: true }, random: () => 0 };
  const app = { id: 1, name: 'shop', title: 'shop', paused: false, capacity: null };
  const by = { name: 'test', origin: null, reason: null };
  const witness = { id: 1, jobId: 1, sentAt: 0 };
  const traits = { exclusive: 'job', evidence: true };
  const executor = {
    address: 'http://a/',
    listed: 0,
    beatAt: null,
    registration: null,
    health: 'reachable',
    traits,
    witness,
  };
  const stored = { app, hold: null, executors: [executor], runs: [], jobs: [], versions: [] };
  function startRun(engine: Engine, jobId: number, now: number) {
    const spec = jobSpec.parse({ handler: 'pay' });
    engine.read(
      { kind: 'command', command: { kind: 'save-job', name: `job-${jobId}`, spec }, by },
      { spareJobId: jobId },
      now,
    );
    engine.read({ kind: 'command', command: { kind: 'start-run', jobId }, by }, {}, now);
    engine.advance(now, 100);
    return engine.takeOutput();
  }

  const { newRuns, jobs } = startRun(new Engine(stored, env, 10_000), 1, 10_000);
  const runs = newRuns.map((run) => {
    const row = Object.fromEntries(runValues(1, run, run.first).map((value, place) => [RUN_COLUMNS[place], value]));
    return { run: runFromRow(row), attempts: [attemptFromRow(row)], steps: [] };
  });
  const inDoubt = { ...stored, jobs: [...jobs], runs };

  const heir = new Engine(inDoubt, env, 20_000);
  const [later] = startRun(heir, 2, 20_000).newRuns;
  expect(heir.takeResult({ attemptId: later.id, outcome: 'succeeded', message: null }, 20_010)).toBe(true);
  const [saved = executor] = heir.takeOutput().executors;

  const next = new Engine({ ...inDoubt, executors: [{ ...executor, witness: saved.witness }] }, env, 30_000);
  next.advance(30_000, 100);
  expect(next.takeOutput().effects).toContainEqual(expect.objectContaining({ inquiry: { doubtful: true, witness } }));
});
