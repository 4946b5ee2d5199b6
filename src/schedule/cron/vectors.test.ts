import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { compileSchedule } from '../compile.ts';

const vectors = readFileSync(new URL('../../../test/fixtures/quartz-vectors.jsonl', import.meta.url), 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));

test('fires when Quartz 2.3.2 does, for 1,200 recorded expressions', () => {
  expect(vectors).toHaveLength(1200);
  for (const { cron, zone, after, next } of vectors) {
    const schedule = compileSchedule({ cron, zone }, { zone: 'UTC', anchor: 0 });
    const fires = [];
    for (let at = schedule.next(Date.parse(after)); at !== null && fires.length < 5; at = schedule.next(at)) {
      fires.push(at);
    }
    expect(fires, `${cron} in ${zone} after ${after}`).toEqual(next.map(Date.parse));
  }
});
