import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compileSchedule } from '../compile.ts';
import { nextFires, previewSchedule } from '../preview.ts';
import { scheduleSpec } from '../schedule-spec.ts';
import { renderPlannedTime } from '../time-template.ts';
import { Calendar } from './calendar.ts';
import { calendarSpec } from './calendar-spec.ts';
import { dateOf, dayOf } from './days.ts';
import { WorkingDays } from './working-days.ts';

const zone = 'Asia/Shanghai';
const at = (time) => Date.parse(`${time}+08:00`);
const calendarOf = (spec) => new Calendar('bank', calendarSpec.parse(spec));
const NATIONAL_DAY = { excluded: ['2026-10-01..2026-10-07'], added: ['2026-10-10'], years: [2026] };

function compile(schedule, calendar, inZone = zone) {
  const calendars = new Map([['bank', calendarOf(calendar)]]);
  return compileSchedule(scheduleSpec.parse({ calendar: 'bank', ...schedule }), { zone: inZone, anchor: 0, calendars });
}

function fires(schedule, count, { calendar = NATIONAL_DAY as object, after = '2026-09-30T09:00' } = {}) {
  const found = nextFires(compile(schedule, calendar), at(after), count);
  return found.map((fire) => renderPlannedTime('planned:MM-dd HH:mm', fire, zone));
}

test('days off are skipped and make-up days are not', () => {
  const cron = '0 0 9 * * ?';
  expect(fires({ cron }, 4)).toEqual(['10-08 09:00', '10-09 09:00', '10-10 09:00', '10-12 09:00']);
  const calendar = { ...NATIONAL_DAY, added: [] };
  expect(fires({ cron }, 3, { calendar })).toEqual(['10-08 09:00', '10-09 09:00', '10-12 09:00']);
});

test('fires move to the next or previous working day, and merge there', () => {
  expect(fires({ cron: '0 0 9 1,3 * ?', dayOff: 'next' }, 3)).toEqual(['10-08 09:00', '11-02 09:00', '11-03 09:00']);
  expect(fires({ cron: '0 0 18 1 * ?', dayOff: 'previous' }, 3)).toEqual(['09-30 18:00', '10-30 18:00', '12-01 18:00']);
});

test('the nth and last working days count make-up days', () => {
  expect(fires({ cron: '0 0 9 * * ?', workday: 3 }, 2)).toEqual(['10-10 09:00', '11-04 09:00']);
  expect(fires({ cron: '0 0 9 * * ?', workday: -1 }, 2)).toEqual(['10-30 09:00', '11-30 09:00']);
});

test('nothing is planned in a blackout, daily or dated', () => {
  const blackouts = [
    { from: '22:00', to: '06:00' },
    { from: '2026-10-01T06:00', to: '2026-10-01T18:00' },
  ];
  const shown = fires({ cron: '0 0 0/6 * * ?' }, 4, { calendar: { blackouts } });
  expect(shown).toEqual(['09-30 12:00', '09-30 18:00', '10-01 18:00', '10-02 06:00']);
});

test('a year with no data is doubtful unless the job allows a guess, and the preview warns either way', () => {
  const [friday, saturday, monday] = ['01', '02', '04'].map((day) => at(`2027-01-${day}T09:00`));
  const under = (unknownYear) => compile({ cron: '0 0 9 * * ?', unknownYear }, NATIONAL_DAY);
  expect([under('miss').next(friday), under('miss').isDoubtful(saturday)]).toEqual([saturday, true]);
  expect([under('run').next(friday), under('run').isDoubtful(saturday)]).toEqual([saturday, false]);
  expect([under('weekdays').next(friday), under('weekdays').isDoubtful(monday)]).toEqual([monday, false]);

  const calendars = new Map([['bank', calendarOf(NATIONAL_DAY)]]);
  const warnings = (after, language) =>
    previewSchedule(
      { cron: '0 0 9 * * ?', calendar: 'bank' },
      { zone, after: at(after), count: 3, language, calendars },
    ).warnings;
  expect(warnings('2026-06-01T00:00', 'en')).toEqual([]);
  expect(warnings('2026-11-01T00:00', 'en')).toEqual([expect.stringContaining('no data for 2027')]);
  expect(warnings('2028-03-01T00:00', 'zh-CN')).toEqual([expect.stringContaining('2028')]);
});

test('a schedule that only ever meets days off has no fire', () => {
  expect(compile({ cron: '0 0 9 ? * SAT' }, {}).next(0)).toBeNull();
});

test('templates count working days, and never through a year with no data', () => {
  const days = new WorkingDays(calendarOf(NATIONAL_DAY), undefined);
  const render = (time) => renderPlannedTime('planned-1wd:MMdd', at(time), zone, days);
  expect([render('2026-10-08T01:00'), render('2026-10-12T01:00')]).toEqual(['0930', '1010']);
  expect(() => render('2026-01-01T01:00')).toThrow('no data for 2025');
});

test.each([
  [{ excluded: ['2026-10-01'] }, /years must say/],
  [{ excluded: ['2026-02-30'], years: 'all' }, /no such date/],
  [{ excluded: ['2026-10-01..2026-10-03'], added: ['2026-10-02'], years: [2026] }, /2026-10-02 is both/],
  [{ blackouts: [{ from: '22:00', to: '2026-10-01T02:00' }] }, /both have a date/],
  [{ blackouts: [{ from: '25:00', to: '02:00' }] }, /ISO 8601/],
])('the calendar %j is refused', (spec, message) => {
  expect(calendarSpec.safeParse(spec).error?.message).toMatch(message);
});

test('next, count and last agree, across changes of the clock', () => {
  const start = dayOf('2026-10-15');
  const date = fc.nat(90).map((offset) => dateOf(start + offset));
  const time = fc.nat(47).map((half) => `${`${half >> 1}`.padStart(2, '0')}:${half % 2 ? '30' : '00'}`);
  const window = fc.uniqueArray(time, { minLength: 2, maxLength: 2 }).map(([from, to]) => ({ from, to }));
  const calendar = fc.tuple(fc.uniqueArray(date, { maxLength: 40 }), fc.array(window, { maxLength: 2 }));
  const schedule = fc.oneof(
    fc.record({
      cron: fc.constantFrom('0 0/30 * * * ?', '0 30 1,2 ? * SUN', '0 0 0 1,15,L * ?', '59 59 23 * * ?'),
      dayOff: fc.constantFrom('skip', 'next', 'previous'),
      unknownYear: fc.constantFrom('miss', 'weekdays', 'run'),
    }),
    fc.record({ every: fc.constantFrom('7h', '36h'), workday: fc.constantFrom(undefined, 1, -2) }),
  );
  const zones = fc.constantFrom(zone, 'America/New_York', 'America/Havana');
  const property = fc.property(
    calendar,
    schedule,
    zones,
    fc.nat(4e9),
    fc.nat(4e9),
    (drawn, spec, inZone, from, length) => {
      const [dates, blackouts] = drawn;
      const listed = { excluded: dates.slice(5), added: dates.slice(0, 5), years: [2026], blackouts };
      const compiled = compile(spec, listed, inZone);
      const after = start * 86_400_000 + from;
      const walked = [];
      for (let fire = compiled.next(after); fire !== null && fire <= after + length; fire = compiled.next(fire)) {
        walked.push(fire);
      }
      expect(compiled.count(after, after + length)).toBe(walked.length);
      expect(compiled.last(after, after + length)).toBe(walked.at(-1) ?? null);
    },
  );
  fc.assert(property, { seed: 17, numRuns: 150 });
});
