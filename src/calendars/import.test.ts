import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Problem } from '../problem.ts';
import { NO_ADDITIONS, withOfficialDays } from './built-in.ts';
import { readCalendarFile, withImported } from './import.ts';

const read = (text, options = {}) => readCalendarFile(Buffer.from(text), { encoding: 'utf-8', ...options });
const OCTOBER = { years: [2027], excluded: ['2027-10-01', '2027-10-02'], added: ['2027-10-09'] };

test.each([
  'date,type\n2027-10-01,holiday\n2027-10-02,holiday\n2027-10-09,workday\n',
  '\uFEFF2027年放假安排\r\n\r\n名称;日期;类型\r\n国庆节;2027/10/1;休\r\n国庆节;2027/10/2 0:00;休\r\n国庆节;2027/10/9;补班\r\n;;\r\n',
  'Name\tStart\tEnd\tIs Workday\nNational Day\t20271001\t20271002\tNO\nMake-up\t20271009\t\tYes',
  '2027年10月1日至2027年10月2日，国庆节\n２０２７.１０.０９，国庆节(班)',
])('reads the table %j', (text) => {
  expect(read(text)).toMatchObject(OCTOBER);
});

test.each([
  ['date\n01/10/2027', /Line 2: write "01\/10\/2027" year first/],
  ['date\n46661', /Line 2: write "46661"/],
  ['2027年10月1日至7日', /Line 1: write/],
  ['2027-02-30', /no such date/],
  ['date,type\n2027-10-01,half', /the type "half"/],
  ['2027-10-01,1\n2027-10-09,0', /needs a heading/],
  ['2027-10-01,休\n2027-10-01,班', /Line 2: 2027-10-01 is both/],
  ['nothing', /no dates/],
])('refuses %j', (text, message) => {
  expect(() => read(text)).toThrow(message);
});

test('a file in another encoding is refused until that is named', () => {
  const gbk = Buffer.concat([Buffer.from('2027-10-09,'), Buffer.from([0xb0, 0xe0])]);
  expect(() => read(gbk)).toThrow(/gb18030/);
  expect(read(gbk, { encoding: 'gb18030' }).added).toEqual(['2027-10-09']);
});

test.each(['2026.ics', '2026.en.ics'])('the published feed %s gives the official days', (name) => {
  const feed = readFileSync(createRequire(import.meta.url).resolve(`chinese-days/dist/years/${name}`));
  const { excluded, added } = withOfficialDays(NO_ADDITIONS);
  const of2026 = (dates) => dates.filter((date) => date.startsWith('2026'));
  expect(read(feed)).toEqual({ years: [2026], excluded: of2026(excluded), added: of2026(added), notes: [] });
});

test('yearly events are followed through the years named, and meetings are passed over', () => {
  const event = (...lines) => ['BEGIN:VEVENT', ...lines, 'END:VEVENT'];
  const text = [
    'BEGIN:VCALENDAR',
    ...event('UID:1', 'SUMMARY:Labour Day', 'DTSTART;VALUE=DATE:20200501', 'RRULE:FREQ=YEARLY'),
    ...event('UID:2', 'SUMMARY:Lunch', 'DTSTART:20270603T120000', 'DTEND:20270603T130000'),
    ...event('UID:3', 'SUMMARY:Outing', 'DTSTART;VALUE=DATE:20270604', 'STATUS:CANCELLED'),
    'END:VCALENDAR',
  ].join('\r\n');
  expect(() => read(text)).toThrow(/say which years/);
  expect(read(text, { years: [2027] })).toMatchObject({
    excluded: ['2027-05-01'],
    notes: [expect.stringContaining('Lunch')],
  });
});

test("a file replaces its own years, and New Year's Day does not speak for the next", () => {
  const calendar = { ...NO_ADDITIONS, years: [2026, 2027], excluded: ['2026-05-01', '2027-05-01..2027-05-02'] };
  expect(withImported(calendar, read('2027-10-01\n2028-01-01'))).toMatchObject({
    years: [2026, 2027],
    excluded: ['2026-05-01', '2027-10-01', '2028-01-01'],
  });
});

test('any text is read or refused with a reason', () => {
  const pieces = [
    '2027-10-01',
    '2027/2/30',
    '..',
    ',',
    '"',
    '\n',
    '班',
    'type',
    '1',
    'BEGIN:VCALENDAR\n',
    'BEGIN:VEVENT\n',
  ];
  const more = ['END:VEVENT\n', 'END:VCALENDAR\n', 'DTSTART:20271001\n', 'RRULE:FREQ=YEARLY\n'];
  const property = fc.property(fc.array(fc.constantFrom(...pieces, ...more), { maxLength: 12 }), (parts) => {
    try {
      const { excluded, added } = read(parts.join(''));
      expect(excluded.length + added.length).toBeGreaterThan(0);
    } catch (error) {
      expect(error).toBeInstanceOf(Problem);
    }
  });
  fc.assert(property, { seed: 9, numRuns: 500 });
});
