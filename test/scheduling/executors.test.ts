import { expect, test } from 'vitest';
import { startBelfry } from '../support/belfry.ts';
import { DIALECTS, untilKilled } from '../support/xxl-stand-in.ts';

const runOf = async (belfry, app, job) => (await belfry.ok('POST', `/apps/${app}/jobs/${job}/runs`)).id;

test('executors of every dialect work side by side on one server', async () => {
  const belfry = await startBelfry();
  const handlers = {
    ok: ({ log }) => {
      log('写了一行');
      return 'done';
    },
    hang: untilKilled,
  };
  await Promise.all(
    DIALECTS.map(async (dialect) => {
      const app = `app-${dialect}`;
      const executor = await belfry.executor({ app, dialect, handlers });
      for (const handler of ['ok', 'hang', 'absent'])
        await belfry.ok('PUT', `/apps/${app}/jobs/${handler}`, { handler });

      const ok = await runOf(belfry, app, 'ok');
      await belfry.runLike(ok, { state: 'succeeded', attempts: [{ message: 'done' }] });
      if (dialect !== 'go')
        expect((await belfry.ok('GET', `/runs/${ok}/attempts/${ok}/log`)).text).toContain('写了一行');
      const absent = await belfry.runLike(await runOf(belfry, app, 'absent'), { state: 'failed' });
      expect(absent.attempts[0].message).toMatch(/not found|not registered|No matched/);

      const hang = await runOf(belfry, app, 'hang');
      await expect.poll(() => executor.calls.at(-1)?.handler).toBe('hang');
      await belfry.ok('POST', `/runs/${hang}/cancel`);
      await belfry.runLike(hang, { state: 'cancelled' });
    }),
  );
});

test('a hung executor is shown as unreachable and delays no other app, and nothing is doubled when it wakes', async () => {
  const belfry = await startBelfry();
  const [hung, healthy] = await Promise.all(
    ['hung', 'healthy'].map((app) => belfry.executor({ app, handlers: { tick: () => {} } })),
  );
  hung.hang();
  const tick = { handler: 'tick', schedule: { cron: '* * * * * ?' } };
  await Promise.all(Array.from({ length: 50 }, (_, i) => belfry.ok('PUT', `/apps/hung/jobs/tick${i}`, tick)));
  await belfry.ok('PUT', '/apps/healthy/jobs/tick', tick);

  await expect.poll(() => healthy.calls.length).toBeGreaterThan(4);
  expect(hung.calls).toEqual([]);
  await expect.poll(async () => (await belfry.ok('GET', '/apps/hung/executors')).items[0].health).toBe('unreachable');
  await belfry.ok('POST', '/apps/hung/pause');
  hung.resume();
  await expect.poll(() => belfry.runs({ app: 'hung', state: 'running,waiting' })).toEqual([]);
  expect(await belfry.runs({ app: 'hung', state: 'failed' })).toEqual([]);
  expect(new Set(hung.calls.map(({ attemptId }) => attemptId)).size).toBe(hung.calls.length);
});

test('a doubtful delivery goes again under its id only on evidence that it never arrived', async () => {
  const belfry = await startBelfry({ limits: { resultWait: 1000 } });
  const executor = await belfry.executor({ app: 'shop', handlers: { pay: () => {} } });
  await belfry.ok('PUT', '/apps/shop/jobs/pay', { handler: 'pay' });
  await belfry.runLike(await runOf(belfry, 'shop', 'pay'), { state: 'succeeded' });

  executor.dropRequests();
  const resent = await runOf(belfry, 'shop', 'pay');
  await belfry.runLike(resent, { state: 'succeeded', attempts: [{ id: resent }] });

  executor.dropReplies();
  executor.losesResults = true;
  const readFromLog = await runOf(belfry, 'shop', 'pay');
  await belfry.runLike(readFromLog, { state: 'succeeded' });

  await executor.restart({ keepLogs: false });
  executor.dropRequests();
  await belfry.runLike(await runOf(belfry, 'shop', 'pay'), { state: 'failed', reason: 'lost' });
  expect(executor.calls.slice(1).map(({ attemptId }) => attemptId)).toEqual([resent, readFromLog]);
});

test('a result that comes after its run was lost is kept and shown', async () => {
  const belfry = await startBelfry({ limits: { resultWait: 500, silence: 500 } });
  const executor = await belfry.executor({ app: 'shop', handlers: { pay: () => 'paid' } });
  await belfry.ok('PUT', '/apps/shop/jobs/pay', { handler: 'pay' });
  executor.logsWritable = false;
  executor.holdResults();
  const id = await runOf(belfry, 'shop', 'pay');
  await belfry.runLike(id, { state: 'failed', reason: 'lost' });
  executor.releaseResults();
  await belfry.runLike(id, {
    state: 'failed',
    attempts: [{ state: 'lost', late: { outcome: 'succeeded', message: 'paid' } }],
  });
});

test("a result sent with another app's token changes nothing, and is audited", async () => {
  const belfry = await startBelfry();
  await belfry.executor({ app: 'bank', handlers: { pay: untilKilled } });
  await belfry.ok('PUT', '/apps/bank/jobs/pay', { handler: 'pay' });
  await belfry.ok('PUT', '/apps/shop', {});
  const { secret } = await belfry.ok('POST', '/apps/shop/executor-tokens', {});
  const id = await runOf(belfry, 'bank', 'pay');
  await belfry.runLike(id, { state: 'running' });

  const body = JSON.stringify([{ logId: id, handleCode: 200 }]);
  await fetch(`${belfry.url}/api/callback`, { method: 'POST', headers: { 'xxl-job-access-token': secret }, body });
  await expect
    .poll(async () => (await belfry.ok('GET', '/audit?action=refusal')).items)
    .toMatchObject([{ actor: 'executor:shop', origin: '127.0.0.1', after: { code: 'other-app' } }]);
  expect((await belfry.ok('GET', `/runs/${id}`)).state).toBe('running');
});
