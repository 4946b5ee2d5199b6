import { expect, test } from 'vitest';
import { parseCron } from '../../schedule/cron/parse.ts';
import { asQuartzReadIt, forQuartz } from './quartz.ts';

test.each([
  ['0 0 9 1 JAN/3 ?', '0 0 9 1 JAN ?'],
  ['0 0 9 ? * mon-fri/2', '0 0 9 ? * MON-FRI'],
  ['0 0 9 ? * MONDAY-FRIDAY', '0 0 9 ? * MON'],
  ['0 0 9 ? * 6#2,2', '0 0 9 ? * 2#2'],
  ['0 0 9 ? JAN/3 FRIL', '0 0 9 ? JAN FRIL'],
  ['0 0 9 1,15W * ?', '0 0 9 1W * ?'],
])('%s meant %s', (written, meant) => {
  expect(asQuartzReadIt(written, true)).toBe(meant);
});

test.each(['0 0 9 1,15W * ?', '0 0 9 ? * 2#1,6#2', '0 0 9 5C * ?', '0 0 9 * * 2'])('%s is not guessed at', (cron) => {
  expect(asQuartzReadIt(cron, false)).toBe(cron);
});

test.each([
  ['0 0/5 * ? * MON#2', '0 0/5 * ? * MON#2'],
  ['@daily', '0 0 0 * * ?'],
  ['*/20 9-17 * * 0,6', '0 0,20,40 9-17 ? * 1,7'],
  ['0 0 1 L-3 * *', '0 0 1 L-3 * ?'],
  ['0 0 1 * * FRIDAY 2030', '0 0 1 ? * 6 2030'],
])('%s is exported as %s', (cron, exported) => {
  expect(forQuartz(cron)).toBe(exported);
  expect(parseCron(exported).values).toEqual(parseCron(cron).values);
});

test('the last day in a list is not exported', () => {
  expect(() => forQuartz('0 0 1 15,L * ?')).toThrow(/cannot read/);
});
