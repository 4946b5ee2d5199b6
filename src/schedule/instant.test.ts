import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseEnd, parseInstant } from './instant.ts';

test.each([
  ['2026-01-01', 'Asia/Shanghai', '2025-12-31T16:00Z'],
  ['2026-01-01 09:30', 'Asia/Shanghai', '2026-01-01T01:30Z'],
  [' 2026-01-01t09:30:15.25z\r\n', 'Asia/Shanghai', '2026-01-01T09:30:15.250Z'],
  ['2026-01-01T09：30：00.123456789', 'UTC', '2026-01-01T09:30:00.123Z'],
  ['2026-01-01T09:30+0530', 'Asia/Shanghai', '2026-01-01T04:00Z'],
  ['2026-01-01T09:30:00-03', 'Asia/Shanghai', '2026-01-01T12:30Z'],
  ['2026-03-08T02:30', 'America/New_York', '2026-03-08T07:00Z'],
  ['2026-11-01T01:30', 'America/New_York', '2026-11-01T05:30Z'],
  ['2026-11-01T02:00', 'America/New_York', '2026-11-01T07:00Z'],
  ['2016-10-16', 'America/Sao_Paulo', '2016-10-16T03:00Z'],
])('%j in %s is %s', (text, zone, instant) => {
  expect(parseInstant(text, zone)).toBe(Date.parse(instant));
});

test.each([
  ['tomorrow', /ISO 8601/],
  ['01/02/2026', /ISO 8601/],
  ['1767225600', /ISO 8601/],
  ['2026-01-01T09:00+25:00', /ISO 8601/],
  ['2026-02-30', /no such date/],
  ['2026-13-01', /no such date/],
  ['2026-01-01T24:00', /no such date or time/],
])('refuses %j', (text, message) => {
  expect(() => parseInstant(text, 'UTC')).toThrow(message);
});

test('an end date takes in its whole day, however long that is', () => {
  expect(parseEnd('2026-11-01', 'America/New_York')).toBe(Date.parse('2026-11-02T04:59:59.999Z'));
  expect(parseEnd('2026-11-01T00:00', 'America/New_York')).toBe(Date.parse('2026-11-01T04:00Z'));
});

test('reads back any time that Date writes', () => {
  const dates = fc.date({ min: new Date('1900-01-01'), max: new Date('9999-12-31'), noInvalidDate: true });
  fc.assert(
    fc.property(dates, (date) => parseInstant(date.toISOString(), 'Asia/Tokyo') === date.getTime()),
    { seed: 1, numRuns: 1000 },
  );
});
