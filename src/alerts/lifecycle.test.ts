import { expect, test } from 'vitest';
import type { Incident, IncidentKind } from '../store/alerts/incidents.ts';
import { planReminder, raise, recover, STEADY_MS } from './lifecycle.ts';

const HOUR = 3_600_000;
const ids = { nextId: 1 };
const trouble = (latest: Incident | undefined, now: number, kind: IncidentKind = 'failed', evidence = {}) =>
  raise(latest, { subject: 'job:1', appId: 1, jobId: 1, name: 'settle', kind, evidence }, ids, now);

test('a job that fails every other run for an hour has three incidents, and then must stay well', () => {
  const incidents = new Set<Incident>();
  let latest: Incident | undefined;
  for (let now = 0; now < HOUR; now += 20_000) {
    latest = trouble(latest, now);
    incidents.add(latest);
    recover(latest, now + 10_000);
  }
  expect([...incidents].map(({ resolution }) => resolution)).toEqual(['recovered', 'recovered', null]);
  expect(latest?.recoveryAt).toBe(HOUR - 10_000 + STEADY_MS);
});

test('an incident that grows worse is announced again, unless that was foretold', () => {
  const announced = (kind: IncidentKind) => ({
    ...trouble(undefined, 0, kind),
    announceAt: null,
    acknowledged: { at: 1, by: 'me' },
  });
  expect(trouble(announced('late'), 5)).toMatchObject({
    kind: 'failed',
    announceAt: expect.any(Number),
    acknowledged: null,
  });
  expect(trouble(announced('no-executor'), 5, 'failed', { reason: 'no-executor' })).toMatchObject({
    kind: 'failed',
    announceAt: null,
  });
  expect(trouble(announced('failed'), 5, 'late')).toMatchObject({ kind: 'failed', announceAt: null });
});

test('the wait for a reminder doubles up to a day', () => {
  const waits = [0, 1, 2, 4, 5, 2000].map((reminders) => {
    const incident = { ...trouble(undefined, 0), reminders };
    planReminder(incident, {}, 0);
    return (incident.remindAt ?? 0) / HOUR;
  });
  expect(waits).toEqual([1, 2, 4, 16, 24, 24]);
});
