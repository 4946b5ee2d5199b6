import { expect, test } from 'vitest';
import { z } from 'zod';
import { scheduleSpec } from './schedule-spec.ts';

test.each([
  { cron: '0 0 9 ? * 2-6' },
  { cron: ' 0　0 9 ？ * mon ', zone: 'asia/shanghai', jitter: '1 M' },
  { cron: '0 0 0 30 2 ?' },
  { every: 1, from: '2026-01-01', start: '2026-02-01', end: '2026-02-01' },
  { delay: '1s', end: '9999-12-31' },
  { at: '2020-01-01T00:00:00Z' },
  // In order if the server is in Shanghai.
  { cron: '@daily', start: '2026-01-01T09:00', end: '2026-01-01T02:00Z' },
])('keeps %j as typed', (spec) => {
  expect(scheduleSpec.parse(spec)).toEqual(spec);
});

test.each([
  [{}, [], /exactly one of cron, every, delay, at; it has none/],
  [{ cron: '@daily', every: '1h' }, [], /it has cron and every/],
  [{ cron: '@daily', holidays: 'workdays' }, [], /holidays/],
  [{ cron: '0 0 12 ? * 6#2?' }, ['cron'], /weekday field/],
  [{ cron: 5 }, ['cron'], /expected string/],
  [{ cron: '@daily', zone: 'Mars/Olympus' }, ['zone'], /unknown time zone "Mars\/Olympus"/],
  [{ cron: '@daily', from: '2026-01-01' }, ['from'], /only with every/],
  [{ every: '999ms' }, ['every'], /at least 1s/],
  [{ every: 'often' }, ['every'], /such as 500ms/],
  [{ every: '1h', from: 'now' }, ['from'], /ISO 8601/],
  [{ delay: 0 }, ['delay'], /at least 1s/],
  [{ at: '2026-02-30' }, ['at'], /no such date/],
  [{ every: '1h', start: '2026-02-02', end: '2026-02-01' }, ['end'], /before start/],
  [{ every: '1h', jitter: -1 }, ['jitter'], /such as 500ms/],
])('refuses %j', (spec, path, message) => {
  expect(scheduleSpec.safeParse(spec).error.issues).toMatchObject([{ path, message: expect.stringMatching(message) }]);
});

test('names its field inside a job, even when another part of the job is wrong', () => {
  const job = z.object({ name: z.string().min(1), schedule: scheduleSpec });
  const { issues } = job.safeParse({ name: '', schedule: { cron: 'x' } }).error;
  expect(issues.map(({ path }) => path.join('.'))).toEqual(['name', 'schedule.cron']);
});

test('can be described as output', () => {
  expect(z.toJSONSchema(scheduleSpec, { io: 'output' }).properties.cron).toMatchObject({ type: 'string' });
});
