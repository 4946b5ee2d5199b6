import { expect, test } from 'vitest';
import { Calendar } from '../../src/schedule/calendar/calendar.ts';
import { calendarSpec } from '../../src/schedule/calendar/calendar-spec.ts';
import { at, EngineRig } from '../support/engine-rig.ts';

/** A job that fires at 09:00 on working days, on Friday 2026-10-09 at noon. */
function setUp() {
  const rig = new EngineRig('2026-10-09T12:00:00');
  const save = (spec) =>
    rig.calendars.set('bank', new Calendar('bank', calendarSpec.parse({ years: [2026], ...spec }), rig.now));
  save({});
  const schedule = { cron: '0 0 9 * * ?', calendar: 'bank' };
  const jobId = rig.save('pay', { handler: 'pay', schedule, template: '{{planned-1wd:MMdd}}', misfire: 'all' });
  rig.pass(1000);
  return { rig, save, jobId, fired: () => rig.calls.map(({ plannedAt, param }) => [plannedAt, param]) };
}

const SWAP = { added: ['2026-10-10'], excluded: ['2026-10-12'] };
const AFTER_SWAP = [
  [at('2026-10-10T09:00:00'), '1009'],
  [at('2026-10-13T09:00:00'), '1010'],
];

test('an added day fires and an excluded one does not', () => {
  const { rig, save, fired } = setUp();
  save(SWAP);
  rig.command({ kind: 'follow-calendar', calendar: 'bank' });
  rig.passUntil('2026-10-13T12:00:00');
  expect(fired()).toEqual(AFTER_SWAP);
});

test('the same holds if the owner dies before it hears of the change, and is down over both days', () => {
  const { rig, save, fired } = setUp();
  save(SWAP);
  rig.restart(3 * 86_400_000);
  rig.command({ kind: 'follow-calendar', calendar: 'bank' });
  rig.passUntil('2026-10-13T12:00:00');
  expect(fired()).toEqual(AFTER_SWAP);
});

test('a day that is added once its time has passed does not fire', () => {
  const { rig, save, fired } = setUp();
  rig.passUntil('2026-10-10T10:00:00');
  save(SWAP);
  rig.command({ kind: 'follow-calendar', calendar: 'bank' });
  rig.passUntil('2026-10-13T12:00:00');
  expect(fired()).toEqual(AFTER_SWAP.slice(1));
});

test('a backfill does not guess a year with no data', () => {
  const { rig, jobId } = setUp();
  const range = { from: at('2025-12-30T00:00:00'), through: at('2026-01-05T00:00:00') };
  expect(() => rig.command({ kind: 'backfill', jobId, ...range, newestFirst: false, concurrency: 1 })).toThrow(
    'no data',
  );
});
