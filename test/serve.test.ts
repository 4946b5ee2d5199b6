import { describe, expect, test } from 'vitest';
import { Belfry, startBelfry } from './support/belfry.ts';
import { DATABASE_KINDS } from './support/databases.ts';

describe.each(DATABASE_KINDS)('on %s', (kind) => {
  test('a registered executor runs a scheduled job, and SIGTERM stops the server cleanly', async () => {
    const belfry = await startBelfry({ kind });
    const executor = await belfry.executor({ app: 'shop', handlers: { tick: ({ param }) => `got ${param}` } });
    await belfry.ok('PUT', '/apps/shop/jobs/tick', {
      handler: 'tick',
      param: '你好',
      schedule: { cron: '* * * * * ?' },
    });
    await expect.poll(async () => (await belfry.runs({ state: 'succeeded' })).length).toBeGreaterThan(1);

    const [run] = await belfry.runs({ state: 'succeeded' });
    expect(await belfry.ok('GET', `/runs/${run.id}`)).toMatchObject({
      app: 'shop',
      job: 'tick',
      attempts: [{ executor: executor.address, state: 'succeeded', message: 'got 你好' }],
    });
    expect(await belfry.stop()).toBe(0);
    expect(belfry.output).not.toMatch(/"level":"(warn|error)"/);
  });
});

test('a first start generates secrets and shows them once', async () => {
  const belfry = await startBelfry({ env: { BELFRY_ADMIN_PASSWORD: undefined, BELFRY_EXECUTOR_TOKEN: undefined } });
  await expect.poll(() => belfry.output).toMatch(/user admin: +\S{16,}\n.*executors: +\S{16,}\n/);
  await belfry.stop();
  belfry.output = '';
  await belfry.start();
  await belfry.stop();
  expect(belfry.output).not.toContain('First start');
});

test('a second server on the same data folder is refused', async () => {
  const { store } = await startBelfry();
  await expect(Belfry.start({ store })).rejects.toThrow(/exited with 1:\nbelfry: Another Belfry server is using .*\n$/);
});

test('a port in use is named in one line', async () => {
  const { port } = new URL((await startBelfry()).url);
  await expect(Belfry.start({ args: ['--port', port] })).rejects.toThrow(`belfry: Cannot listen on 127.0.0.1:${port}`);
});
