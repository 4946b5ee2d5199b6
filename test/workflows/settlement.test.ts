import { cp, mkdir, readFile, symlink, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { Belfry, EXECUTOR_TOKEN } from '../support/belfry.ts';
import { scratchDatabase } from '../support/databases.ts';
import { startProgram } from '../support/dial-out-site.ts';

const EXAMPLE = join(import.meta.dirname, '../../examples/settlement');

test('the settlement example runs on bank days, joins its three files, and posts once', async () => {
  const belfry = await Belfry.start();
  onTestFinished(() => belfry.dispose());
  const { dataDir: folder } = await scratchDatabase('sqlite');
  const write = async (file, text) => {
    await mkdir(dirname(join(folder, file)), { recursive: true });
    await writeFile(join(folder, file), text);
  };
  await cp(join(EXAMPLE, 'executor.mjs'), join(folder, 'executor.mjs'));
  await write('node_modules/belfry-executor/package.json', '{"type": "module", "exports": "./src/index.js"}');
  await symlink(join(import.meta.dirname, '../../dist/executor/src'), join(folder, 'node_modules/belfry-executor/src'));
  const env = { BELFRY_URL: belfry.url, BELFRY_EXECUTOR_TOKEN: EXECUTOR_TOKEN, SETTLEMENT_DIR: folder };
  startProgram([join(folder, 'executor.mjs')], env);
  for (const channel of ['cards', 'wallets', 'transfers']) {
    for (const side of ['bank', 'books']) await write(`${side}/${channel}/2026-09-30.csv`, 'a,100\nb,250\n');
  }
  await write('books/wallets/2026-09-30.csv', 'a,100\n');
  const { jobs } = parse(await readFile(join(EXAMPLE, 'jobs.yaml'), 'utf8'));
  const job = '/apps/settlement/jobs/nightly';
  await belfry.ok('PUT', job, jobs.nightly);
  await belfry.ok('POST', `${job}/pause`);

  // The National Day week has no run, and the first day after it settles the last day before it.
  const { runs } = await belfry.ok('POST', `${job}/backfill`, {
    from: '2026-10-01T00:00:00+08:00',
    through: '2026-10-08T23:59:59+08:00',
  });
  expect(runs).toHaveLength(1);
  await belfry.runLike(runs[0], {
    state: 'failed',
    param: '2026-09-30',
    error: expect.stringContaining('check-wallets'),
  });
  await expect(readFile(join(folder, 'ledger.csv'))).rejects.toThrow('ENOENT');

  await write('books/wallets/2026-09-30.csv', 'b,250\na,100\n');
  const resumed = await belfry.ok('POST', `/runs/${runs[0]}/rerun`);
  await belfry.runLike(resumed.runs[0], { state: 'succeeded' });
  expect(await readFile(join(folder, 'ledger.csv'), 'utf8')).toBe('2026-09-30,1050\n');
  const steps = (await belfry.ok('GET', `/runs/${resumed.runs[0]}/steps`)).items;
  expect(steps.filter(({ inheritedFrom }) => !inheritedFrom).map(({ name }) => name)).toEqual([
    'check-wallets',
    'post',
  ]);
});
