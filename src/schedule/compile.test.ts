import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compile, firesOf } from '../../test/support/schedules.ts';
import { Problem } from '../problem.ts';
import { nextFires } from './preview.ts';

const zone = 'Asia/Shanghai';
const local = (text) => Date.parse(`${text}+08:00`);

test.each([
  [{ every: 2_592_000, from: '2026-01-01' }, '2026-01-01T00:00', '2026-01-31T00:00 2026-03-02T00:00'],
  [{ every: '14d', from: '2024-03-28 01:00' }, '2024-03-28T01:00', '2024-04-11T01:00 2024-04-25T01:00'],
  [{ every: '1h', from: '2026-01-01T08:10' }, '2020-01-01T00:00', '2026-01-01T08:10 2026-01-01T09:10'],
  [{ every: '1h', from: '2026-01-01T08:10' }, '2026-01-01T09:40', '2026-01-01T10:10'],
  [{ every: '1h', from: '2026-01-01T08:10', start: '2026-02-01' }, '2026-01-01T09:40', '2026-02-01T00:10'],
  [{ delay: '10m' }, '2026-01-01T09:41', '2026-01-01T09:51'],
  [{ delay: '10m', start: '2026-02-01' }, '2026-01-01T09:41', '2026-02-01T00:00 2026-02-01T00:10'],
])('%j after %s', (spec, after, times) => {
  const expected = times.split(' ').map(local);
  expect(firesOf({ ...spec, zone }, `${after}+08:00`, expected.length)).toEqual(expected);
});

test.each([
  [{ at: '2026-03-01T09:00' }, ['2026-03-01T09:00']],
  [{ at: '2026-01-01T00:00' }, []],
  [{ at: '2026-03-01T09:00', start: '2026-03-02' }, []],
  [{ at: '2026-03-01T09:00', end: '2026-02-28' }, []],
  [{ cron: '0 0 0,23 * * ?', start: '2026-03-01', end: '2026-03-01' }, ['2026-03-01T00:00', '2026-03-01T23:00']],
  [{ cron: '@daily', end: '2026-01-03T00:00' }, ['2026-01-02T00:00', '2026-01-03T00:00']],
  [{ delay: '1d', end: '2026-01-02' }, ['2026-01-02T00:00']],
])('%j comes to an end', (spec, times) => {
  expect(firesOf({ ...spec, zone }, '2026-01-01T00:00+08:00', 9)).toEqual(times.map(local));
});

test('an interval keeps its phase through downtime', () => {
  const schedule = compile({ every: '1h' }, { anchor: local('2026-01-01T08:10') });
  const [stopped, restarted] = [local('2026-01-01T09:30'), local('2026-01-01T10:30')];
  expect(schedule.next(0)).toBe(local('2026-01-01T09:10'));
  expect(schedule.count(stopped, restarted)).toBe(1);
  expect(schedule.last(stopped, restarted)).toBe(local('2026-01-01T10:10'));
  expect(schedule.next(restarted)).toBe(local('2026-01-01T11:10'));
});

test("jobs that share an expression keep their own zone, or else take the server's", () => {
  expect(compile({ cron: '@daily' }, { zone }).next(0)).toBe(Date.parse('1970-01-01T16:00Z'));
  expect(compile({ cron: '@daily', zone: 'UTC' }, { zone }).next(0)).toBe(Date.parse('1970-01-02T00:00Z'));
});

test('reports its delay and jitter', () => {
  expect(compile({ delay: '90s', jitter: 5 })).toMatchObject({ delayMs: 90_000, jitterMs: 5000 });
  expect(compile({ every: '90s' })).toMatchObject({ delayMs: null, jitterMs: 0 });
});

test('count and last agree with next, for every kind and any dates', () => {
  const instant = fc.integer({ min: 0, max: 200 }).map((halfSeconds) => halfSeconds * 500);
  const time = instant.map((ms) => new Date(ms).toISOString());
  const period = fc.integer({ min: 1, max: 30 });
  const kind = fc.oneof(
    fc.record({ every: period, from: time }, { requiredKeys: ['every'] }),
    fc.record({ delay: period }),
    fc.record({ at: time }),
    fc.record({ cron: period.map((step) => `0/${step} * * * * ?`) }),
  );
  const dates = fc.record({ start: time, end: time }, { requiredKeys: [] });
  fc.assert(
    fc.property(kind, dates, instant, instant, (spec, limits, after, through) => {
      const schedule = compile({ ...spec, ...limits });
      const fires = nextFires(schedule, after, 101).filter((fire) => fire <= through);
      expect(schedule.count(after, through)).toBe(fires.length);
      expect(schedule.last(after, through)).toBe(fires.at(-1) ?? null);
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test('a corrupt stored schedule gives a Problem, and no other error', () => {
  const key = fc.constantFrom('cron', 'every', 'from', 'delay', 'at', 'zone', 'start', 'end', 'jitter');
  const valid = fc.constantFrom({ cron: '* * * * * ?' }, { every: 5 }, { delay: 5 }, { at: '2026-01-01' });
  const damaged = fc.tuple(valid, key, fc.jsonValue()).map(([spec, name, value]) => ({ ...spec, [name]: value }));
  fc.assert(
    fc.property(fc.oneof(damaged, fc.jsonValue()), (spec) => {
      try {
        return !Number.isNaN(compile(spec).next(0));
      } catch (error) {
        return error instanceof Problem;
      }
    }),
    { seed: 1, numRuns: 3000 },
  );
  expect(() => compile({ cron: '* * * * x ?' })).toThrow(
    expect.objectContaining({ code: 'invalid-cron', field: 'schedule.cron' }),
  );
});
