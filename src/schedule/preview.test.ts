import { expect, test } from 'vitest';
import { previewSchedule } from './preview.ts';

const after = Date.parse('2026-01-01T00:00Z');

function preview(spec, language = 'en') {
  const options = { zone: 'UTC', after, count: 3, language };
  return previewSchedule(typeof spec === 'string' ? { cron: spec } : spec, options);
}

test.each([
  ['0 0 9 ? * 2-6', 'At 09:00, every Monday to Friday', '每周一至周五 09:00'],
  ['0 9 * * 1-5', 'At 09:00, every Monday to Friday', '每周一至周五 09:00'],
  ['@daily', 'At 00:00, every day', '每天 00:00'],
  ['* * * * * ?', 'Every second', '每秒'],
  ['0 */45 * * * ?', 'At minutes 0 and 45 of every hour', '每小时的第 0 和 45 分'],
  ['0 0/15 9-17 * * ?', 'Every 15 minutes, during hours 9 to 17', '每天，9 至 17 点时段内，每 15 分钟'],
  ['0 30 */2 * * ?', 'Every 2 hours, at minute 30', '每 2 小时，在第 30 分'],
  ['0 30 9-17 * * ?', 'At 09:30, 10:30 … 17:30, every day', '每天 09:30、10:30……17:30'],
  ['0 0 0 1 7/6 ?', 'At 00:00, on day 1 of July', '每年 7 月的 1 日 00:00'],
  ['0 0 0 15,L * ?', 'At 00:00, on day 15 and the last day of every month', '每月 15 日和最后一天 00:00'],
  ['0 0 12 ? * 6#2', 'At 12:00, on the second Friday of every month', '每月第 2 个周五 12:00'],
  ['15 6 10 18 8 ? 2030', 'At 10:06:15, on day 18 of August, in 2030', '2030 年 8 月的 18 日 10:06:15'],
  [
    '0 0 0 L-3W * ?',
    'At 00:00, on the weekday nearest 3 days before the last day of every month',
    '每月离倒数第 4 天最近的工作日（周一至周五）00:00',
  ],
  ['0 0 0 30 2 ?', 'Never', '永不触发'],
  [{ every: '30d', from: '2026-01-01' }, 'Every 30 days, first at 2026-01-01', '每隔 30 天，首次在 2026-01-01'],
  [{ at: '2026-03-01 09:00' }, 'Once, at 2026-03-01 09:00', '仅一次，在 2026-03-01 09:00'],
  [
    { delay: 90, start: '2026-03-01', end: '2026-04-01', jitter: '5s' },
    '1 minute 30 seconds after each run ends, from 2026-03-01, through 2026-04-01, held back by up to 5 seconds',
    '每次运行结束 1 分钟 30 秒后，自 2026-03-01 起，至 2026-04-01 止，随机延后最多 5 秒',
  ],
])('describes %j', (spec, english, chinese) => {
  expect(preview(spec).description).toBe(`${english} (UTC)`);
  expect(preview(spec, 'zh-CN').description).toBe(`${chinese}（UTC）`);
});

test('anchors an interval with no from at the time asked about', () => {
  const fires = [1, 2, 3].map((hours) => after + hours * 3_600_000);
  expect(preview({ every: '1h' })).toEqual({ fires, description: 'Every hour', warnings: [] });
});

const zone = 'America/New_York';

test.each([
  ['* 0/50 * * * ?', [/every second during minutes 0 and 50/, /alternating 50- and 10-minute gaps/]],
  ['0 */45 * * * ?', [/alternating 45- and 15-minute gaps/]],
  ['0 0 */5 * * ?', [/5-hour gaps, then one of 4 hours/]],
  ['0 * 2 * * ?', [/every minute during hour 2/]],
  ['* * */2 * * ?', [/every second during hours 0, 2 … 22/]],
  ['0 0 0 */2 * ?', [/starts again each month/]],
  ['0 0 0 1 7/6 ?', [/step of "7\/6" in the month field has no effect/]],
  ['0 0/0 * * * ?', [/no effect/]],
  ['0 0 0 1,31 * ?', [/lack day 31/]],
  ['0 0 0 31W * ?', [/lack day 31/]],
  ['0 0 0 29 2 ?', [/lack day 29/]],
  ['0 0 0 ? * 6#5', [/lack the fifth Friday/]],
  ['0 0 9 ? * 1-5', [/means Sunday to Thursday/]],
  ['0 0 0 30 2 ?', [/never fires/]],
  ['15 6 10 18 8 ? 2025-2025', [/no future fire/]],
  [{ at: '2025-01-01' }, [/no future fire/]],
  [{ cron: '0 30 2 * * ?', zone }, [/skips the local times from 2026-03-08 02:00 to 2026-03-08 03:00/]],
  [{ cron: '0 30 2 14 3 ? 2027', zone }, [/fires once, at 2027-03-14 03:00/]],
  [{ cron: '0 30 1 * * ?', zone }, [/repeats the local times from 2026-11-01 01:00/]],
  [{ at: '2026-03-08T02:30', zone }, [/skips/]],
  [{ every: '1d', from: '2026-11-01T01:30', zone }, [/repeats/, /moves with daylight saving/]],
  [{ every: '1m', jitter: '1m' }, [/jitter/]],
])('warns about %j', (spec, messages) => {
  expect(preview(spec).warnings).toEqual(messages.map((message) => expect.stringMatching(message)));
  expect(preview(spec, 'zh-CN').warnings).toEqual(messages.map(() => expect.stringMatching(/\p{Script=Han}.*。$/u)));
});

test.each([
  '* * * * * ?',
  '0 5/15 * * * ?',
  '0 * 9-17 ? * MON-FRI',
  '0 0 3 1 2/3 ?',
  '0 0 0 1/1 * ?',
  '0 0 0 31 1,3 ?',
  '0 0 0 25-31 * ?',
  '0 9 * * 1-5',
  { cron: '0 0/15 * * * ?', zone },
  { cron: '0 0 3 * * ?', zone },
  { cron: '0 30 1,2 * * ?', zone, end: '2026-02-01' },
  { at: '2026-11-01T01:30-05:00', zone },
  { every: '1d', jitter: '1h' },
])('finds nothing wrong with %j', (spec) => {
  expect(preview(spec).warnings).toEqual([]);
});
