import { Cron } from 'croner';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { compile, firesOf } from '../../../test/support/schedules.ts';
import { nextFires } from '../preview.ts';

const MINUTE = 60_000;
const DAY = 86_400_000;

describe('days', () => {
  test.each([
    ['0 37 15 L * ?', '2025-08-31T15:37', '15:37', '2025-09-30 2025-10-31 2025-11-30'],
    ['0 0 0 10W * ?', '2026-01-01T08:00', '00:00', '2026-01-09 2026-02-10 2026-03-10 2026-04-10 2026-05-11'],
    ['0 0 0 1W * ?', '2026-07-15T00:00', '00:00', '2026-08-03'],
    ['0 0 0 31W * ?', '2026-04-01T00:00', '00:00', '2026-05-29 2026-07-31'],
    ['0 0 0 31W * ?', '2027-04-01T00:00', '00:00', '2027-05-31'],
    ['0 0 9 ? * 2-6', '2022-06-05T00:00', '09:00', '2022-06-06 2022-06-07 2022-06-08 2022-06-09 2022-06-10 2022-06-13'],
    ['0 0 12 ? * 6#2', '2026-01-01T00:00', '12:00', '2026-01-09 2026-02-13'],
    ['0 0 3 1 2/3 ?', '2025-09-15T00:00', '03:00', '2025-11-01 2026-02-01 2026-05-01'],
    ['0 0 0 L-3W * ?', '2027-01-01T00:00', '00:00', '2027-01-28 2027-02-25 2027-03-29 2027-04-27'],
    ['0 0 0 L-30 * ?', '2027-01-01T00:00', '00:00', '2027-03-01 2027-05-01 2027-07-01 2027-08-01'],
    ['0 0 0 15,L * ?', '2028-02-01T00:00', '00:00', '2028-02-15 2028-02-29 2028-03-15 2028-03-31'],
    ['0 0 0 ? * 2L,6L', '2027-01-01T00:00', '00:00', '2027-01-25 2027-01-29 2027-02-22 2027-02-26'],
    ['0 0 0 29 2 ?', '2096-03-01T00:00', '00:00', '2104-02-29'],
  ])('%s after %s', (cron, after, time, dates) => {
    const expected = dates.split(' ').map((date) => Date.parse(`${date}T${time}+08:00`));
    expect(firesOf({ cron, zone: 'Asia/Shanghai' }, `${after}+08:00`, expected.length)).toEqual(expected);
  });

  test('one second of one year fires once', () => {
    const spec = { cron: '15 6 10 18 8 ? 2025-2025', zone: 'Asia/Shanghai' };
    expect(firesOf(spec, '2025-08-18T10:06:00+08:00', 5)).toEqual([Date.parse('2025-08-18T10:06:15+08:00')]);
  });

  test('nothing fires early, whatever was asked before', () => {
    const schedule = compile({ cron: '0 45 8,13 * * ?' });
    const [morning, noon] = ['08:45', '13:45'].map((time) => Date.parse(`2026-01-01T${time}Z`));
    const asked = [morning - 1, morning, morning + 1, morning - 1, noon - 1, morning - 999];
    expect(asked.map((after) => schedule.next(after))).toEqual([morning, noon, noon, morning, noon, morning]);
  });
});

describe('daylight saving', () => {
  test.each([
    ['0 30 9 ? * MON-FRI', 'America/New_York', '2026-10-30T00:00', '2026-10-30T13:30 2026-11-02T14:30'],
    ['0 0 0 29 2 ?', 'America/New_York', '2026-03-01T05:00', '2028-02-29T05:00'],
    ['0 30 2 * * ?', 'Europe/Zurich', '2022-03-26T12:00', '2022-03-27T01:00 2022-03-28T00:30'],
    ['0 0/20 2,3 * * ?', 'Europe/Zurich', '2022-03-26T12:00', '2022-03-27T01:00 2022-03-27T01:20'],
    ['0 30 2 27 3 ? 2022', 'Europe/Zurich', '2019-01-01T00:00', '2022-03-27T01:00'],
    ['0 30 * * * ?', 'Europe/Zurich', '2022-03-27T00:00', '2022-03-27T00:30 2022-03-27T01:00 2022-03-27T01:30'],
    ['0 30 1 * * ?', 'America/New_York', '2026-10-31T12:00', '2026-11-01T05:30 2026-11-02T06:30'],
    ['0 30 1 * * ?', 'America/New_York', '2026-11-01T06:10', '2026-11-02T06:30'],
    ['0 45 1 * * ?', 'Australia/Lord_Howe', '2026-04-04T00:00', '2026-04-04T14:45 2026-04-05T15:15'],
    ['0 * * * * ?', 'America/Sao_Paulo', '2016-02-21T02:00', '2016-02-21T02:01'],
    ['0 30 * 20 2 ? 2016', 'America/Sao_Paulo', '2016-02-21T01:30', '2016-02-21T02:30'],
    ['0 0 12 * * ?', 'Pacific/Apia', '2011-12-29T23:00', '2011-12-30T10:00 2011-12-30T22:00'],
  ])('%s in %s after %s', (cron, zone, after, times) => {
    const expected = times.split(' ').map((time) => Date.parse(`${time}Z`));
    expect(firesOf({ cron, zone }, `${after}Z`, expected.length)).toEqual(expected);
  });

  test('a frequent job keeps its pace through a repeated hour', () => {
    const after = '2025-10-25T23:30Z';
    const expected = Array.from({ length: 20 }, (_, index) => Date.parse(after) + (index + 1) * 15 * MINUTE);
    expect(firesOf({ cron: '0 0/15 * * * ?', zone: 'Europe/Vienna' }, after, 20)).toEqual(expected);
  });

  test('counts every second of fifty years', () => {
    const schedule = compile({ cron: '* * * * * ?', zone: 'America/New_York' });
    const [after, through] = [Date.UTC(2000, 0), Date.UTC(2050, 0)];
    expect(schedule.count(after, through + 999)).toBe((through - after) / 1000);
    expect(schedule.last(after, through + 999)).toBe(through);
  });

  /** The rules of the manual, applied minute by minute to the local times that Intl gives. */
  function bruteForce(clock, { minutes, hours, weekdays }) {
    const matches = (wall) => {
      const date = new Date(wall);
      return minutes.has(date.getUTCMinutes()) && hours.has(date.getUTCHours()) && weekdays.has(date.getUTCDay() + 1);
    };
    const fires = [];
    let latest = clock[0].wall - MINUTE;
    for (const { instant, wall } of clock) {
      let due = hours.size === 24 && matches(wall);
      for (; latest < wall; latest += MINUTE) due ||= matches(latest + MINUTE);
      if (due) fires.push(instant);
    }
    return fires;
  }

  const subset = (min, max) =>
    fc.oneof(
      fc.constant(new Set(Array.from({ length: max - min + 1 }, (_, index) => min + index))),
      fc.uniqueArray(fc.integer({ min, max }), { minLength: 1, maxLength: 12 }).map((values) => new Set(values)),
    );

  test.each([
    ['America/New_York', '2026-03-08'],
    ['America/New_York', '2026-11-01'],
    ['Australia/Lord_Howe', '2026-04-05'],
    ['Australia/Lord_Howe', '2026-10-04'],
    ['America/Sao_Paulo', '2016-02-21'],
    ['America/Sao_Paulo', '2016-10-16'],
    ['America/Havana', '2024-11-03'],
    ['Antarctica/Troll', '2024-03-31'],
    ['Antarctica/Troll', '2024-10-27'],
    ['Pacific/Chatham', '2024-09-29'],
    ['Pacific/Apia', '2011-12-30'],
    ['Asia/Shanghai', '1991-09-15'],
    // This change falls exactly where two cached chunks of the zone meet.
    ['Asia/Jerusalem', '2023-03-24'],
  ])('next, count and last match a brute-force search in %s around %s', (zone, date) => {
    const format = new Intl.DateTimeFormat('sv-SE', { timeZone: zone, dateStyle: 'short', timeStyle: 'short' });
    const start = Date.parse(date) - DAY;
    const clock = Array.from({ length: (2 * DAY) / MINUTE }, (_, index) => {
      const instant = start + index * MINUTE;
      return { instant, wall: Date.parse(`${format.format(instant).replace(' ', 'T')}Z`) };
    });
    expect(new Set(clock.map(({ instant, wall }) => wall - instant)).size).toBe(2);
    const fields = fc.record({ minutes: subset(0, 59), hours: subset(0, 23), weekdays: subset(1, 7) });
    const instant = fc.integer({ min: 0, max: 2 * DAY - MINUTE }).map((offset) => start + offset);

    fc.assert(
      fc.property(fields, fc.array(fc.tuple(instant, instant), { minLength: 5 }), (picked, windows) => {
        const { minutes, hours, weekdays } = picked;
        const schedule = compile({ cron: `0 ${[...minutes]} ${[...hours]} ? * ${[...weekdays]}`, zone });
        const fires = bruteForce(clock, picked);
        expect(nextFires(schedule, start - 1, fires.length).join()).toBe(fires.join());
        expect(schedule.count(start - 1, clock.at(-1).instant)).toBe(fires.length);
        for (const [after, through] of windows) {
          const within = fires.filter((fire) => fire > after && fire <= through);
          expect(schedule.count(after, through)).toBe(within.length);
          expect(schedule.last(after, through)).toBe(within.at(-1) ?? null);
          if (within.length > 0) expect(schedule.next(after)).toBe(within[0]);
        }
      }),
      { seed: 1, numRuns: 60 },
    );
  });
});

function field(min, max) {
  const value = fc.integer({ min, max });
  const range = fc.tuple(value, value).map((ends) => ends.sort((a, b) => a - b).join('-'));
  const step = fc.integer({ min: 1, max: max - min });
  return fc.oneof(
    fc.constant('*'),
    fc.array(fc.oneof(value, range), { minLength: 1, maxLength: 3 }).map(String),
    fc.tuple(fc.oneof(fc.constant('*'), range), step).map((parts) => parts.join('/')),
  );
}

const expression = fc
  .tuple(
    field(0, 59),
    field(0, 59),
    field(0, 23),
    fc.oneof(
      fc.tuple(fc.oneof(field(1, 28), fc.constantFrom('L', 'LW', '1W', '15W')), field(1, 12), fc.constant('?')),
      fc.tuple(fc.constant('?'), field(1, 12), fc.oneof(field(1, 7), fc.constantFrom('6L', '2#1', '4#5'))),
    ),
  )
  .map((fields) => fields.flat().join(' '));
const someTime = fc.integer({ min: 0, max: 3650 * DAY }).map((offset) => Date.UTC(2020, 0) + offset);

test('fires rise strictly over years of clock changes, and count and last agree with them', () => {
  const zone = fc.constantFrom('Europe/London', 'America/Santiago', 'Africa/Casablanca', 'Australia/Lord_Howe');
  fc.assert(
    fc.property(expression, zone, someTime, (cron, zone, after) => {
      const schedule = compile({ cron, zone });
      const fires = nextFires(schedule, after, 200);
      expect(fires.every((fire, index) => fire > (fires[index - 1] ?? after))).toBe(true);
      expect(schedule.count(after, fires.at(-1))).toBe(fires.length);
      expect(schedule.last(after, fires.at(-1) - 1)).toBe(fires.at(-2));
    }),
    { seed: 2, numRuns: 400 },
  );
});

test('agrees with croner where there is no daylight saving', () => {
  fc.assert(
    fc.property(expression, someTime, (cron, after) => {
      const other = new Cron(cron, { timezone: 'Asia/Shanghai', alternativeWeekdays: true, sloppyRanges: true });
      const expected = other.nextRuns(4, new Date(after)).map(Number);
      expect(nextFires(compile({ cron, zone: 'Asia/Shanghai' }), after, 4)).toEqual(expected);
    }),
    { seed: 3, numRuns: 300 },
  );
});
