import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Problem } from '../../problem.ts';
import { previewSchedule } from '../preview.ts';
import { parseCron } from './parse.ts';

test.each([
  ['30 9 * * *', '0 30 9 * * ?'],
  ['*/5 * * * *', '0 0/5 * * * ?'],
  ['0 9 * * 1-5', '0 0 9 ? * MON-FRI'],
  ['0 9 * * 0', '0 0 9 ? * SUN'],
  ['0 9 * * 7', '0 0 9 ? * SUN'],
  ['0 9 * * 5-7', '0 0 9 ? * FRI-SUN'],
  ['0 9 * * 0-7', '0 0 9 ? * 1-7'],
  ['0 9 * * */2', '0 0 9 ? * SUN,TUE,THU,SAT'],
  ['0 9 * * mon-fri/2', '0 0 9 ? * 2,4,6'],
  ['0 9 * * 5#2', '0 0 9 ? * 6#2'],
  ['0 9 * * 7L', '0 0 9 ? * SUNL'],
  ['0 9 1 * *', '0 0 9 1 * ?'],
  ['0 0 9 * * *', '0 0 9 * * ?'],
  ['0 0 9 * * * *', '0 0 9 * * ?'],
  ['0 0 9 15 * *', '0 0 9 15 * ?'],
  ['0 0 9 * * MON-FRI', '0 0 9 ? * 2-6'],
  ['0 0 9 * * FRI#2', '0 0 9 ? * 6#2'],
  ['0 0 9 ? * L', '0 0 9 ? * SAT'],
  ['0 0 9 ? january monday', '0 0 9 ? 1 2'],
  ['0 0 9 ? * MON-FRI/1', '0 0 9 ? * 2-6'],
  ['0 0 9 lw jan-mar ?', '0 0 9 LW 1-3 ?'],
  ['0 0 22-2 * NOV-FEB ?', '0 0 22,23,0,1,2 * 11,12,1,2 ?'],
  ['/20 0 9 1, * ?', '0,20,40 0 9 1 * ?'],
  ['5/0 */0 /0 * * ?', '5 * * * * ?'],
  ['00 05 09 01 * ?', '0 5 9 1 * ?'],
  ['@daily', '0 0 0 * * ?'],
  ['@Midnight', '0 0 0 * * ?'],
  ['@hourly', '0 0 * * * ?'],
  ['@weekly', '0 0 0 ? * 1'],
  ['@monthly', '0 0 0 1 * ?'],
  ['@yearly', '0 0 0 1 1 ?'],
  ['@annually', '0 0 0 1 1 ?'],
  ['０　０／１５　９－１７　？　＊　６＃２', '0 0/15 9-17 ? * 6#2'],
  ['0 0 9，12、18 ? * MON–FRI', '0 0 9,12,18 ? * 2-6'],
  ['\uFEFF 0  0\t9\u00A0* * ?\u200B\r\n', '0 0 9 * * ?'],
])('reads %j as %j', (spelling, quartz) => {
  expect(parseCron(spelling).values).toEqual(parseCron(quartz).values);
});

test.each([
  ['', /6 or 7 fields.*this has 0/],
  ['* * * *', /this has 4/],
  ['0 0 0 1 1 ? 2030 x', /this has 8/],
  ['60 * * * * ?', /second field has "60": use 0-59/],
  ['? * * * * ?', /second field/],
  ['0 */90 * * * ?', /minute field.*interval schedule/],
  ['0 0/60 * * * ?', /minute field.*at most 59/],
  ['0 5- * * * ?', /minute field/],
  ['0 , * * * ?', /minute field/],
  ['0 0 24 * * ?', /hour field has "24": use 0-23/],
  ['0 0 0/24 * * ?', /hour field.*interval schedule/],
  ['0 0 0 0 * ?', /day-of-month field has "0"/],
  ['0 0 0 32W * ?', /day-of-month field has "32W"/],
  ['0 0 0 L-31 * ?', /day-of-month field.*at most 30/],
  ['0 0 0 1,15W * ?', /day-of-month field.*15W cannot stand in a list/],
  ['0 0 0 1 13 ?', /month field has "13": use 1-12 or JAN-DEC/],
  ['0 0 0 1 JAM ?', /month field/],
  ['0 0 0 1 JAN/3 ?', /month field.*as JAN\. Write that, or JAN,APR,JUL,OCT/],
  ['0 0 12 ? * 6#2?', /weekday field has "6#2\?".*as in 6#2/],
  ['0 0 0 ? * 6#6', /weekday field.*1 to 5/],
  ['0 0 0 ? * 3#1,6#3', /weekday field.*cannot stand in a list/],
  ['0 0 0 ? * 0', /weekday field.*1 is Sunday/],
  ['0 0 * * 8', /weekday field.*0 and 7 are Sunday/],
  ['0 0 0 ? * MON-FRI/2', /as MON-FRI\. Write that, or MON,WED,FRI/],
  ['0 0 0 ? * MONDAY-WEDNESDAY', /as MON\. Write that, or MON,TUE,WED/],
  ['0 0 9 * * 2', /weekday field.*"0 0 9 \? \* MON".*"0 0 9 \? \* TUE"/],
  ['0 0 9 * * 5#2 2030', /"0 0 9 \? \* THU#2 2030".*"0 0 9 \? \* FRI#2 2030"/],
  ['0 0 9 * * 0,6', /write "0 0 9 \? \* SUN,SAT"$/],
  ['0 0 9 1 * MON', /either, or both\. Put "\?"/],
  ['0 9 1 * 1', /either, or both\. Put "\*"/],
  ['0 0 9 ? * ?', /both "\?"/],
  ['0 0/5 * * ?', /write "0 0\/5 \* \* \*".*all six fields/],
  ['0 0 0 1 1 ? 2200', /year field has "2200": use 1970-2199/],
  ['0 0 0 1 1 ? 2030-2028', /year field.*earlier year first/],
  ['@reboot', /shorthands are @yearly/],
  ['@every 5m', /interval schedule/],
  [`${'1,'.repeat(600)} * * * * ?`, /at most 1024 characters/],
])('refuses %j, and says why', (expression, message) => {
  expect(() => parseCron(expression)).toThrow(message);
});

test('any text is either previewed or refused with a Problem', () => {
  const pieces = [...'0125-/,*?#LW', '31', '99999999999999999999', 'MON', 'SUNDAY', 'FEB', '2030', '__proto__'];
  const noise = fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 4 }).map((parts) => parts.join(''));
  const damaged = fc
    .tuple(fc.constantFrom('0 0 2 * * ?', '* * * ? * * *', '0 9 * * *', '0 0 9 * * *'), fc.nat(), noise)
    .map(([cron, at, text]) =>
      cron
        .split(' ')
        .with(at % cron.split(' ').length, text)
        .join(' '),
    );
  const outcomes = new Set();
  fc.assert(
    fc.property(fc.oneof({ arbitrary: damaged, weight: 9 }, fc.string({ unit: 'binary' })), (cron) => {
      try {
        const { description } = previewSchedule(
          { cron },
          { zone: 'Europe/Zurich', after: 0, count: 2, language: 'en' },
        );
        outcomes.add('previewed');
        return !/undefined|NaN/.test(description);
      } catch (error) {
        outcomes.add('refused');
        return error instanceof Problem && error.field === 'schedule.cron';
      }
    }),
    { seed: 1, numRuns: 5000 },
  );
  expect(outcomes.size).toBe(2);
});
