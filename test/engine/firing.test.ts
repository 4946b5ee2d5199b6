import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { at, EngineRig } from '../support/engine-rig.ts';

const MINUTE = 60_000;
const DAY = 86_400_000;
const everyMinute = { cron: '0 * * * * ?' };
const counted = (runs, state) => runs.filter((run) => run.state === state).map((run) => run.detail?.count ?? 1);

describe('after ten minutes down', () => {
  function recover(misfire) {
    const rig = new EngineRig('2026-01-05T10:00:30');
    const job = rig.save('tick', { handler: 'tick', schedule: everyMinute, grace: '5s', misfire, overlap: 'skip' });
    rig.restart(10 * MINUTE);
    rig.pass(1000);
    return { minutes: rig.calls.map(({ plannedAt }) => new Date(plannedAt).getUTCMinutes()), runs: rig.runs(job) };
  }

  test('skip records the ten instants as one missed stretch', () => {
    const { minutes, runs } = recover('skip');
    expect(minutes).toEqual([]);
    expect(runs).toMatchObject([
      {
        state: 'missed',
        plannedAt: at('2026-01-05T10:01:00'),
        listedAt: at('2026-01-05T10:10:00'),
        detail: { count: 10 },
      },
    ]);
  });

  test('once runs the latest and misses nine', () => {
    const { minutes, runs } = recover('once');
    expect(minutes).toEqual([10]);
    expect(counted(runs, 'missed')).toEqual([9]);
  });

  test('all runs the ten in order, whatever the overlap rule', () => {
    expect(recover('all').minutes).toEqual([1, 2, 3, 4, 5, 6, 7, 8, 9, 10]);
  });
});

test('misfire all runs no more than its cap, and the instants that follow are not crowded out', () => {
  const rig = new EngineRig();
  const job = rig.save('tick', { handler: 'tick', schedule: everyMinute, grace: '5s', misfire: 'all' });
  rig.handlers.tick = () => ({ takes: 200 });
  rig.restart(1500 * MINUTE + 30_000);
  rig.pass(5 * MINUTE);
  expect(counted(rig.runs(job), 'missed')).toEqual([500]);
  expect(counted(rig.runs(job), 'succeeded')).toHaveLength(1005);
});

test('a daily job found 50 s late runs once under the defaults, with its planned time', () => {
  const rig = new EngineRig('2026-01-05T01:59:50');
  const job = rig.save('settle', { handler: 'settle', schedule: { cron: '0 0 2 * * ?' } });
  rig.restart(MINUTE);
  rig.pass(MINUTE);
  expect(rig.runs(job)).toMatchObject([
    { state: 'succeeded', cause: 'schedule', plannedAt: at('2026-01-05T02:00:00') },
  ]);
});

test('a timer that wakes a millisecond early fires nothing', () => {
  const rig = new EngineRig('2026-01-05T08:44:00');
  rig.save('tick', { handler: 'tick', schedule: { cron: '0 45 8,13 * * ?' } });
  rig.passUntil('2026-01-05T08:44:59.999');
  expect(rig.calls).toEqual([]);
  rig.pass(MINUTE);
  expect(rig.calls).toMatchObject([{ at: at('2026-01-05T08:45:00') }]);
});

test('an interval keeps its anchor across a restart', () => {
  const rig = new EngineRig('2026-01-05T08:00:00');
  const job = rig.save('hourly', {
    handler: 'tick',
    misfire: 'skip',
    schedule: { every: '1h', from: '2026-01-05T08:10' },
  });
  rig.passUntil('2026-01-05T09:30:00');
  rig.restart(10 * MINUTE);
  expect(rig.job(job).cursor.nextAt).toBe(at('2026-01-05T10:10:00'));
  rig.restart(50 * MINUTE);
  expect(rig.runs(job).at(-1)).toMatchObject({ state: 'missed', plannedAt: at('2026-01-05T10:10:00') });
  expect(rig.job(job).cursor.nextAt).toBe(at('2026-01-05T11:10:00'));
});

test('thirty-day intervals, delays and time-outs are not early', () => {
  const rig = new EngineRig('2026-01-01T00:00:01', ['http://a/']);
  rig.handlers.slow = () => ({ takes: 60 * DAY });
  rig.save('monthly', { handler: 'monthly', schedule: { every: 2_592_000, from: '2026-01-01' } });
  rig.start(rig.save('later', { handler: 'later' }), { at: rig.now + 30 * DAY });
  const slow = rig.start(rig.save('slow', { handler: 'slow', timeout: '30d' }));
  rig.restart(30 * DAY - 2000);
  expect([rig.calls.length, rig.status(slow)]).toEqual([1, 'running']);
  rig.pass(3000);
  expect(rig.calls.slice(1)).toMatchObject([
    { handler: 'monthly', at: at('2026-01-31T00:00:00') },
    { handler: 'later', at: at('2026-01-31T00:00:01') },
  ]);
  expect(rig.status(slow)).toBe('failed: timeout');
});

test('a fixed delay counts from the end of the last run, also across a restart', () => {
  const rig = new EngineRig();
  const start = rig.now;
  rig.handlers.poll = () => ({ takes: 7000 });
  rig.save('poll', { handler: 'poll', schedule: { delay: '10s' } });
  rig.pass(30_000);
  rig.restart();
  rig.pass(20_000);
  expect(rig.calls.map((call) => call.at - start)).toEqual([10_000, 27_000, 44_000]);
});

test('jitter holds each run back by a different amount, and keeps its planned time', () => {
  const rig = new EngineRig();
  rig.save('tick', { handler: 'tick', schedule: { ...everyMinute, jitter: '20s' } });
  rig.pass(10 * MINUTE + 30_000);
  const delays = rig.calls.map((call) => call.at - call.plannedAt);
  expect(rig.calls.map(({ plannedAt }) => plannedAt % MINUTE)).toEqual(Array(10).fill(0));
  expect(new Set(delays).size).toBe(10);
  expect(delays.every((delay) => delay >= 0 && delay <= 20_000)).toBe(true);
});

test('a one-time job runs once, and then has no future fire', () => {
  const rig = new EngineRig('2025-08-18T10:06:00');
  const spec = { handler: 'once', schedule: { cron: '15 6 10 18 8 ? 2025-2025' } };
  const jobId = rig.save('once', spec);
  rig.pass(DAY);
  expect([rig.calls.length, rig.job(jobId).cursor.nextAt]).toEqual([1, null]);
  expect(() => rig.command({ kind: 'pause-job', jobId, paused: false })).toThrow('no future fire');
  rig.save('once', { ...spec, enabled: false });
  expect(() => rig.save('once', spec)).toThrow('no future fire');
});

test.each(['job', 'app'])(
  'pausing the %s drops queued runs, and the stretch is one record that is not caught up',
  (what) => {
    const rig = new EngineRig();
    rig.handlers.tick = () => ({ takes: 150_000 });
    const jobId = rig.save('tick', { handler: 'tick', schedule: everyMinute });
    const pause = (paused) =>
      rig.command(what === 'job' ? { kind: 'pause-job', jobId, paused } : { kind: 'configure-app', paused });
    rig.passUntil('2026-01-05T10:02:30');
    pause(true);
    rig.restart(30 * MINUTE);
    rig.pass(30 * MINUTE);
    pause(false);
    rig.pass(40_000);
    expect(rig.runs(jobId).map(({ state, reason, detail }) => [state, reason, detail?.count])).toEqual([
      ['succeeded', null, undefined],
      ['skipped', 'paused', undefined],
      ['skipped', 'paused', 60],
      ['running', null, undefined],
    ]);
    expect(rig.calls).toHaveLength(2);
  },
);

test('whatever the outages and pauses, every instant is counted exactly once', () => {
  const step = fc.tuple(fc.constantFrom('pass', 'down', 'pause', 'resume'), fc.integer({ min: 0, max: 200_000 }));
  const policies = fc.record({
    misfire: fc.constantFrom('once', 'skip', 'all'),
    overlap: fc.constantFrom('queue', 'skip', 'replace'),
    concurrency: fc.constantFrom(1, 2, 'per-executor'),
    grace: fc.constantFrom('1s', '1m'),
    queue: fc.constantFrom(0, 3),
  });
  const property = fc.property(policies, fc.array(step, { maxLength: 8 }), fc.nat(30_000), (policy, steps, takes) => {
    const rig = new EngineRig();
    const start = rig.now;
    rig.handlers.tick = () => ({ takes });
    const jobId = rig.save('tick', { handler: 'tick', schedule: { cron: '0/10 * * * * ?' }, ...policy });
    for (const [action, ms] of [...steps, ['resume', 0] as const]) {
      if (action === 'pause' || action === 'resume')
        rig.command({ kind: 'pause-job', jobId, paused: action === 'pause' });
      if (action === 'down') rig.restart(ms);
      else rig.pass(ms);
    }
    const recorded = rig
      .runs(jobId)
      .flatMap((run) => Array.from({ length: run.detail?.count ?? 1 }, (_, i) => run.plannedAt + i * 10_000));
    const planned = Array.from({ length: Math.floor((rig.now - start) / 10_000) }, (_, i) => start + (i + 1) * 10_000);
    expect(recorded).toEqual(planned);
    expect(new Set(rig.calls.map(({ plannedAt }) => plannedAt)).size).toBe(rig.calls.length);
  });
  fc.assert(property, { seed: 20_260_105, numRuns: 100 });
});
