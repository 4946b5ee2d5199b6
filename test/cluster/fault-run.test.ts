import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { MAIN_KINDS, SIDE_BY_SIDE } from './cluster.ts';

test.for(MAIN_KINDS)('a short fault run on %s loses and doubles nothing', SIDE_BY_SIDE, async (kind, { signal }) => {
  const args = `--import tsx bench/faults.ts --database ${kind} --minutes 0.4 --jobs 60 --seed 4`.split(' ');
  const ended = await promisify(execFile)(process.execPath, args, { signal }).catch((error) => error);
  expect(ended.stderr).toBe('');
  const summary = JSON.parse(ended.stdout);
  expect(summary).toMatchObject({
    passed: true,
    executors: { delivered: 1440 },
    history: { states: { succeeded: 1440 } },
  });
  const { kills, freezes, databaseCrashes } = summary.faults;
  expect(Math.min(kills, freezes, databaseCrashes)).toBeGreaterThan(0);
  expect(ended.code).toBeUndefined();
});
