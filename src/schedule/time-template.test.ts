import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Problem } from '../problem.ts';
import { renderPlannedTime } from './time-template.ts';

test.each([
  ['planned', '2026-03-31T02:05:09+08:00'],
  ['planned:yyyyMMdd', '20260331'],
  ['planned - 1d : yyyy年M月d日', '2026年3月30日'],
  ['planned-1mo:yyyy-MM-dd', '2026-02-28'],
  ['planned+1y-2w:yy/MM/dd', '27/03/17'],
  ["planned-3h:dd'T'H:mm:ss.SSS", '30T23:05:09.042'],
  ['planned:epoch', '1774893909'],
  ['planned:epochMs', '1774893909042'],
])('%s is %s', (expression, text) => {
  expect(renderPlannedTime(expression, Date.parse('2026-03-31T02:05:09.042+08:00'), 'Asia/Shanghai')).toBe(text);
});

test('across a change of the clocks, a day keeps the time of day and 24 hours do not', () => {
  const render = (expression) =>
    renderPlannedTime(expression, Date.parse('2026-03-08T09:00-04:00'), 'America/New_York');
  expect([render('planned-1d'), render('planned-24h')]).toEqual([
    '2026-03-07T09:00:00-05:00',
    '2026-03-07T08:00:00-05:00',
  ]);
});

test('any expression gives text or a Problem', () => {
  const piece = fc.constantFrom('+', '-', '1', '999999', 'd', 'y', 'mo', 'h', ':', "'", 'yyyy', 'XXX', ' ', 'Q');
  const property = fc.property(fc.array(piece, { maxLength: 8 }), (pieces) => {
    try {
      expect(renderPlannedTime(`planned${pieces.join('')}`, 1_774_893_909_042, 'Europe/Zurich')).not.toContain('NaN');
    } catch (error) {
      expect(error).toBeInstanceOf(Problem);
    }
  });
  fc.assert(property, { seed: 7, numRuns: 500 });
});
