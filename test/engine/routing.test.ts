import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import { EngineRig } from '../support/engine-rig.ts';

const [A, B, C] = ['http://a/', 'http://b/', 'http://c/'];

function executorsOf(rig, job, params = ['', '', '', '', '', '']) {
  const before = rig.calls.length;
  for (const param of params) {
    rig.start(job, { param });
    rig.pass(10);
  }
  return rig.calls.slice(before).map(({ executor }) => executor);
}

function routed(route, addresses = [A, B, C]) {
  const rig = new EngineRig(undefined, addresses);
  return { rig, job: rig.save('job', { handler: 'job', route }) };
}

test('listed executors keep their order, and registered ones are sorted', () => {
  const listed = routed('first', [C, A]);
  expect(new Set(executorsOf(listed.rig, listed.job))).toEqual(new Set([C]));
  const { rig, job } = routed('last', []);
  for (const address of [B, C, A]) rig.register({ address });
  expect(new Set(executorsOf(rig, job))).toEqual(new Set([C]));
});

test('an address that is both listed and registered is one executor', () => {
  const { rig, job } = routed('broadcast', [A]);
  rig.register({ address: 'http://a' });
  expect(executorsOf(rig, job, [''])).toEqual([A]);
});

test.each(['round-robin', 'lfu', 'lru'])('%s takes each executor in turn', (route) => {
  const { rig, job } = routed(route);
  const executors = executorsOf(rig, job);
  expect(executors.slice(0, 3).sort()).toEqual([A, B, C]);
  expect(executors.slice(3)).toEqual(executors.slice(0, 3));
});

test('random reaches every executor', () => {
  const { rig, job } = routed('random');
  expect(new Set(executorsOf(rig, job, Array(40).fill(''))).size).toBe(3);
});

test('hash takes the first of 100 MD5 points per address at or above the hash of the job id', () => {
  const position = (text) => createHash('md5').update(text).digest().readUInt32LE(0);
  expect(position('1')).toBe(943_901_380);
  const points = [A, B, C]
    .flatMap((address) =>
      Array.from({ length: 100 }, (_, i) => ({ address, at: position(`SHARD-${address}-NODE-${i}`) })),
    )
    .sort((a, b) => a.at - b.at);
  const rig = new EngineRig(undefined, [A, B, C]);
  for (let i = 0; i < 50; i++) {
    const job = rig.save(`job${i}`, { handler: 'job', route: 'hash' });
    expect(executorsOf(rig, job, [''])).toEqual([
      (points.find(({ at }) => at >= position(`${job}`)) ?? points[0]).address,
    ]);
  }
});

test('hash-param keeps a parameter on its executor when another executor goes', () => {
  const { rig, job } = routed('hash-param');
  const params = Array.from({ length: 30 }, (_, i) => `merchant-${i}`);
  const before = executorsOf(rig, job, params);
  expect(new Set(before).size).toBe(3);
  rig.down.add(C);
  const after = executorsOf(rig, job, params);
  expect(after).toEqual(before.map((address, i) => (address === C ? after[i] : address)));
  expect(after).not.toContain(C);
});

test('failover asks first, passes over a dead executor under the same attempt, and returns to it', () => {
  const { rig, job } = routed('failover');
  rig.down.add(A);
  expect(executorsOf(rig, job, [''])).toEqual([B]);
  expect(rig.calls[0]).toMatchObject({ id: rig.calls[0].runId, number: 1, precheck: 'alive' });
  rig.down.clear();
  rig.pass(2000);
  expect(executorsOf(rig, job, [''])).toEqual([A]);
});

test('busyover takes the first idle executor, where first waits for its own', () => {
  const used = (route) => {
    const rig = new EngineRig(undefined, [A, B, C]);
    rig.handlers.job = () => ({ takes: 1000 });
    return executorsOf(rig, rig.save('job', { handler: 'job', route, concurrency: 3 }), ['', '']);
  };
  expect([used('busyover'), used('first')]).toEqual([[A, B], [A]]);
});

test('a broadcast is one run whose child starts once, after a failed shard has been rerun alone', () => {
  const rig = new EngineRig(undefined, [A, B, C]);
  rig.handlers.part = ({ shard, runId }) => ({
    takes: 100 * (shard + 1),
    fails: shard === 1 && runId === rig.calls[0].runId,
  });
  rig.save('child', { handler: 'child' });
  // biome-ignore lint/suspicious/noThenProperty: a job's field
  const runId = rig.start(rig.save('parts', { handler: 'part', route: 'broadcast', then: ['child'] }));
  rig.pass(250);
  expect(rig.status(runId)).toBe('running');
  rig.pass(1000);
  expect(rig.status(runId)).toBe('failed: handler');
  rig.command({ kind: 'rerun', runId });
  rig.pass(1000);
  expect(rig.calls.map(({ handler, shard, shards, executor }) => `${handler} ${shard}/${shards} ${executor}`)).toEqual([
    `part 0/3 ${A}`,
    `part 1/3 ${B}`,
    `part 2/3 ${C}`,
    `part 1/3 ${B}`,
    expect.stringMatching(/^child 0\/1/),
  ]);
});

test.each([
  ['mid-run', 1000],
  ['just before the run', -1],
])("a dead executor's shard moves with its index and total, when it dies %s", (_, diesAt) => {
  const rig = new EngineRig(undefined, [A, B, C]);
  rig.handlers.part = () => ({ takes: 5000 });
  const job = rig.save('parts', { handler: 'part', shards: 3, retry: { times: 1, delay: 0, lost: true } });
  if (diesAt < 0) rig.down.add(B);
  const run = rig.start(job);
  rig.pass(Math.max(0, diesAt));
  rig.crash(B);
  rig.down.add(B);
  rig.pass(180_000);
  expect(rig.status(run)).toBe('succeeded');
  const finished = rig.calls.filter(({ endedAt }) => endedAt).map(({ shard, shards }) => `${shard}/${shards}`);
  expect(finished.sort()).toEqual(['0/3', '1/3', '2/3']);
});

test('free executors take the next shard, under the cap, each with its own parameter', () => {
  const rig = new EngineRig(undefined, [A, B, C]);
  const start = rig.now;
  rig.handlers.part = ({ param }) => ({ takes: param === 'slow' ? 9000 : 1000 });
  rig.start(rig.save('parts', { handler: 'part', items: ['slow', 'x', 'y', 'z'], parallel: 2 }));
  rig.pass(10_000);
  expect(rig.calls.map(({ param, at }) => `${param} ${at - start}`)).toEqual(['slow 0', 'x 0', 'y 1000', 'z 2000']);
});

test('an executor takes no more than its capacity, and all the work gets done', () => {
  const rig = new EngineRig(undefined, []);
  rig.handlers.job = () => ({ takes: 1000 });
  rig.register({ address: A, capacity: 100 });
  for (let i = 0; i < 500; i++) rig.save(`job${i}`, { handler: 'job', schedule: { cron: '5 * * * * ?' } });
  rig.pass(5900);
  expect(rig.calls).toHaveLength(100);
  rig.pass(5000);
  expect(rig.calls.filter(({ endedAt }) => endedAt)).toHaveLength(500);
});
