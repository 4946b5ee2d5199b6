import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { compile, firesOf } from '../../../test/support/schedules.ts';
import { previewSchedule } from '../preview.ts';

const vectors = readFileSync(new URL('../../../test/fixtures/quartz-vectors.jsonl', import.meta.url), 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));

test('fires when Quartz 2.3.2 does, for 1,200 recorded expressions', () => {
  expect(vectors).toHaveLength(1200);
  for (const { cron, zone, after, next } of vectors) {
    expect(firesOf({ cron, zone }, after, 5), `${cron} in ${zone} after ${after}`).toEqual(next.map(Date.parse));
  }
});

test('counts the recorded fires and finds the last of them', () => {
  for (const { cron, zone, after, next } of vectors) {
    const schedule = compile({ cron, zone });
    const fires = next.map(Date.parse);
    const through = fires.length === 5 ? fires[4] : Number.POSITIVE_INFINITY;
    expect(schedule.count(Date.parse(after), through), cron).toBe(fires.length);
    expect(schedule.last(Date.parse(after), through - 1), cron).toBe(fires.slice(0, 4).at(-1) ?? null);
  }
});

test('puts every recorded expression into words, in both languages', () => {
  for (const { cron, zone, after } of vectors) {
    const [english, chinese] = ['en', 'zh-CN'].map((language) =>
      previewSchedule({ cron }, { zone, after: Date.parse(after), count: 1, language }),
    );
    expect(chinese.description.replace(zone, ''), cron).toMatch(/^[^a-z]+$/i);
    expect(chinese.warnings).toHaveLength(english.warnings.length);
    expect([english.description, ...english.warnings, ...chinese.warnings].join(), cron).not.toMatch(
      /undefined|null|false|NaN/,
    );
  }
});
