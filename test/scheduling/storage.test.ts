import { pino } from 'pino';
import { describe, expect, onTestFinished, test } from 'vitest';
import { openDatabase } from '../../src/store/open.ts';
import { type Belfry, startBelfry } from '../support/belfry.ts';
import { DATABASE_KINDS } from '../support/databases.ts';
import { instantsIn, secondsBetween } from '../support/history.ts';

const everySecond = { handler: 'tick', schedule: { cron: '* * * * * ?' } };

async function databaseOf({ store }: Belfry) {
  const database = await openDatabase({ ...store, log: pino({ level: 'silent' }), exclusive: false });
  onTestFinished(() => database.close());
  return database;
}

const succeeded = async (belfry, job) => (await belfry.runs({ job, state: 'succeeded' })).length;

test('a corrupt schedule costs only its own job, which is flagged, and saving mends it', async () => {
  const belfry = await startBelfry();
  await belfry.executor({ app: 'shop', handlers: { tick: () => {} } });
  for (const job of ['a', 'b', 'c']) await belfry.ok('PUT', `/apps/shop/jobs/${job}`, everySecond);
  await belfry.stop();
  const { write } = await databaseOf(belfry);
  const { spec } = await write.selectFrom('belfry_jobs').select('spec').executeTakeFirstOrThrow();
  await write
    .updateTable('belfry_jobs')
    .set({ spec: spec.replace('* ?', '* x') })
    .where('name', '=', 'b')
    .execute();
  await belfry.start();

  for (const job of ['a', 'c']) await expect.poll(() => succeeded(belfry, job)).toBeGreaterThan(3);
  expect(await belfry.runs({ state: 'missed' })).toMatchObject([{ job: 'b', reason: 'bad-definition' }]);
  expect((await belfry.ok('GET', '/apps/shop/jobs/b')).fault).toContain('not valid');
  const before = await succeeded(belfry, 'b');
  await belfry.ok('PUT', '/apps/shop/jobs/b', everySecond);
  await expect.poll(() => succeeded(belfry, 'b')).toBeGreaterThan(before);
});

describe.each(DATABASE_KINDS)('on %s', (kind) => {
  test('the database refuses a second run of an instant, even if the cursor is set back by hand', async () => {
    const belfry = await startBelfry({ kind });
    const executor = await belfry.executor({ app: 'shop', handlers: { tick: () => {} } });
    await belfry.ok('PUT', '/apps/shop/jobs/tick', everySecond);
    await expect.poll(() => executor.calls.length).toBeGreaterThan(1);
    const [first] = instantsIn(await belfry.runs());
    await belfry.stop();
    await (await databaseOf(belfry)).write.updateTable('belfry_cursors').set({ next_at: first }).execute();
    const before = executor.calls.length;
    await belfry.start();

    await expect.poll(() => executor.calls.length).toBeGreaterThan(before + 1);
    await belfry.ok('POST', '/apps/shop/jobs/tick/pause');
    await expect.poll(() => belfry.runs({ state: 'running' })).toEqual([]);
    const instants = instantsIn(await belfry.runs());
    expect(instants).toEqual(secondsBetween(first, instants.at(-1)));
    expect(executor.calls).toHaveLength(await succeeded(belfry, 'tick'));
  });

  test('retention removes ended runs with their attempts, logs and keys, and keeps those that wait', async () => {
    const belfry = await startBelfry({ kind, args: ['--retention', '3s'] });
    await belfry.executor({ app: 'shop', handlers: { bad: () => ({ code: 500, message: 'no' }) } });
    await belfry.ok('PUT', '/apps/shop/jobs/bad', { handler: 'bad', retry: { times: 1, delay: 0 } });
    const waiting = await belfry.ok('POST', '/apps/shop/jobs/bad/runs', { at: '2099-01-01T00:00:00Z' });
    await belfry.ok('POST', '/apps/shop/jobs/bad/runs', {}, { 'idempotency-key': 'k' });
    const { read } = await databaseOf(belfry);
    const tables = ['belfry_attempts', 'belfry_logs', 'belfry_requests'] as const;
    const filled = () =>
      Promise.all(tables.map(async (table) => (await read.selectFrom(table).selectAll().execute()).length > 0));

    await expect.poll(filled).toEqual([true, true, true]);
    await expect.poll(filled).toEqual([false, false, false]);
    await expect.poll(() => belfry.runs()).toMatchObject([{ id: waiting.id, state: 'waiting' }]);
  });
});

test.each(DATABASE_KINDS)('on %s, reruns that are asked for together make one run', async (kind) => {
  const belfry = await startBelfry({ kind });
  const executor = await belfry.executor({ app: 'shop', handlers: { post: () => ({ code: 500 }) } });
  await belfry.ok('PUT', '/apps/shop/jobs/post', { handler: 'post' });
  const { id } = await belfry.ok('POST', '/apps/shop/jobs/post/runs');
  await belfry.runLike(id, { state: 'failed' });

  const answers = await Promise.all([1, 2, 3].map(() => belfry.call('POST', `/runs/${id}/rerun`)));
  expect(answers.map(({ body }) => body.code).sort()).toEqual(['already-rerun', 'already-rerun', undefined]);
  await belfry.runLike(answers.find(({ body }) => body.runs).body.runs[0], { state: 'failed' });
  expect(executor.calls).toHaveLength(2);
});
