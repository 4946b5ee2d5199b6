import { EventEmitter, once } from 'node:events';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { Executor } from '../../executor/src/index.ts';
import { problem, withChildren } from '../support/api-fixture.ts';
import { Belfry, EXECUTOR_TOKEN } from '../support/belfry.ts';
import { untilKilled } from '../support/xxl-stand-in.ts';

let belfry: Belfry;
beforeAll(async () => {
  belfry = await Belfry.start({ limits: { silence: 300, resultWait: 600 } });
});
afterAll(() => belfry?.dispose());

async function run(app, spec) {
  await belfry.ok('PUT', `/apps/${app}/jobs/work`, spec);
  return (await belfry.ok('POST', `/apps/${app}/jobs/work/runs`)).id;
}

test.each([
  ['during', { shards: 3 }],
  ['before', { shards: 3 }],
  ['during', { route: 'broadcast' }],
])('the shard of an executor that dies %s the run moves, with its index and total: %j', async (when, sharding) => {
  const app = `dead-${when}-${Object.keys(sharding)}`;
  const covered = [];
  const work = ({ shard, shards }) => {
    for (let record = shard; record < 24; record += shards) covered.push(record);
  };
  const doomed = await belfry.executor({ app, handlers: { work: untilKilled } });
  const others = await Promise.all([1, 2].map(() => belfry.executor({ app, handlers: { work } })));
  if (when === 'before') await doomed.crash();
  const id = await run(app, { handler: 'work', ...sharding, retry: { times: 1, delay: '0s', lost: true } });
  if (when === 'during') {
    await expect.poll(() => doomed.calls.length).toBe(1);
    await doomed.crash();
  }
  await belfry.runLike(id, { state: 'succeeded' });
  expect(covered.sort((a, b) => a - b)).toEqual([...Array(24).keys()]);
  expect(others.flatMap(({ calls }) => calls.map(({ shards }) => shards))).toEqual([3, 3, 3]);
});

test('a child starts once, after the last shard, and not until a failed shard has been rerun', async () => {
  let failing = -1;
  const work = ({ shard }) => (shard === failing ? { code: 500, message: 'no' } : undefined);
  const executor = await belfry.executor({ app: 'after', handlers: { work, child: () => {} } });
  await belfry.ok('PUT', '/apps/after/jobs/child', { handler: 'child' });
  const parent = withChildren({ handler: 'work', shards: 5 }, 'child');
  const seen = () => executor.calls.map(({ handler, shard }) => (handler === 'child' ? 'c' : shard)).join('');
  await run('after', parent);
  await expect.poll(seen).toBe('01234c');

  failing = 2;
  const failed = await run('after', parent);
  await belfry.runLike(failed, { state: 'failed' });
  failing = -1;
  await belfry.ok('POST', `/runs/${failed}/rerun`);
  await expect.poll(seen).toBe('01234c012342c');
  expect(await belfry.runs({ app: 'after', job: 'child' })).toHaveLength(2);
});

test('cycles are refused with their path, among steps and among jobs', async () => {
  const save = (name, spec) => belfry.call('PUT', `/apps/loop/jobs/${name}`, spec);
  const step = (...needs) => ({ handler: 'h', needs });
  const amongSteps = await save('flow', { steps: { a: step(), b: step('a', 'c'), c: step('b') } });
  expect(amongSteps.body.detail).toContain('b → c → b');
  await save('two', { handler: 'h' });
  await save('three', { steps: { call: { job: 'two' } } });
  const amongJobs = await save('two', withChildren({ handler: 'h' }, 'three'));
  expect(amongJobs).toEqual(problem(400, 'child-cycle'));
  expect(amongJobs.body.detail).toContain('two → three → two');
});

test('a join runs once in each of 100 runs whose two sides end together', async () => {
  const meeting = new EventEmitter();
  const joined = [];
  const executor = new Executor({ app: 'join', url: belfry.url, token: EXECUTOR_TOKEN }).register({
    side: async ({ param }) => void (meeting.emit(param) || (await once(meeting, param))),
    join: ({ param }) => void joined.push(Number(param)),
  });
  await executor.start();
  onTestFinished(() => executor.stop());
  const side = { handler: 'side', template: '{{run}}' };
  const steps = { a: side, b: side, c: { handler: 'join', template: '{{run}}', needs: ['a', 'b'] } };
  await belfry.ok('PUT', '/apps/join/jobs/work', { steps, concurrency: 100 });
  const runs = await Promise.all(Array.from({ length: 100 }, () => belfry.ok('POST', '/apps/join/jobs/work/runs')));
  await expect.poll(() => belfry.runs({ app: 'join', state: 'succeeded' })).toHaveLength(100);
  expect(joined.sort()).toEqual(runs.map(({ id }) => id).sort());
});

test('two shell steps each get their own script and parameter', async () => {
  const executor = await belfry.executor({ app: 'shell' });
  const shell = (source, param) => ({ script: { language: 'shell', source }, param });
  await belfry.runLike(await run('shell', { steps: { a: shell('ls "$1"', '-l'), b: shell('date', '') } }), {
    state: 'succeeded',
  });
  const sent = executor.deliveries.map(({ glueSource, executorParams }) => `${glueSource} ${executorParams}`);
  expect(sent.sort()).toEqual(['date ', 'ls "$1" -l']);
  expect(new Set(executor.calls.map(({ jobId }) => jobId)).size).toBe(2);
});

test("a list that an XXL-JOB executor's limit cut fails the step, and says so", async () => {
  const list = () => JSON.stringify(Array.from({ length: 20_000 }, (_, item) => item));
  await belfry.executor({ app: 'cut', handlers: { list } });
  const id = await run('cut', { steps: { list: { handler: 'list' }, map: { handler: 'list', each: 'list' } } });
  await belfry.runLike(id, { state: 'failed', error: expect.stringContaining('seems to have been cut') });
});

test('a dial-out list may be far longer, and outputs too large to gather fail only the step that reads them', async () => {
  const executor = new Executor({ app: 'long', url: belfry.url, token: EXECUTOR_TOKEN }).register({
    list: () => Array.from({ length: 30 }, () => 'x'.repeat(100_000)),
    twice: ({ param }) => param + param,
  });
  await executor.start();
  onTestFinished(() => executor.stop());
  const id = await run('long', {
    steps: {
      list: { handler: 'list' },
      map: { handler: 'twice', each: 'list' },
      next: { handler: 'twice', needs: ['map'] },
      reduce: { handler: 'twice', needs: ['map'], template: '{{steps.map.output}}' },
    },
  });
  await belfry.runLike(id, { state: 'failed' });
  expect((await belfry.ok('GET', `/runs/${id}/steps`)).items).toMatchObject([
    { state: 'succeeded' },
    { state: 'succeeded', reason: 'output-too-large' },
    { state: 'succeeded' },
    { state: 'failed', message: expect.stringContaining('over the limit') },
  ]);
});
