import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';
import { BIN } from '../support/belfry.ts';
import { SERVER_KINDS, scratchDatabase } from '../support/databases.ts';
import { ensureProgram } from '../support/system-programs.ts';
import { Cluster, eventually, SIDE_BY_SIDE } from './cluster.ts';
import { expectToRideOut } from './outage.ts';
import { SteadyLoad } from './steady-load.ts';

const run = promisify(execFile);
const hasPrlimit = await ensureProgram({ command: 'prlimit', apt: 'util-linux' });

test.runIf(hasPrlimit)('a server on SQLite rides out a disk that takes no more', SIDE_BY_SIDE, async (context) => {
  const cluster = await Cluster.start(context, 'sqlite', 1);
  const load = await SteadyLoad.start(cluster, 3, { app: 'shop' });
  // A limit on the size of its files fails every write, as a full disk does, and needs no right to mount one.
  const limitFiles = (bytes: string) => run('prlimit', [`--pid=${cluster.first.pid}`, `--fsize=${bytes}:`]);
  await expectToRideOut(cluster, load, {
    begin: () => limitFiles('0'),
    async end() {
      expect(await cluster.first.runs({ app: 'shop' })).not.toEqual([]);
      expect((await cluster.first.call('PUT', '/apps/shop/jobs/new', { handler: 'tick' })).status).toBe(503);
      await limitFiles('unlimited');
    },
  });
  expect((await cluster.first.call('GET', '/apps/shop/jobs/new')).status).toBe(404);
});

describe.each(SERVER_KINDS)('moving to %s', SIDE_BY_SIDE, (kind) => {
  test('a backup of a running server is restored into a cluster, which holds until it is released', async (context) => {
    const alone = await Cluster.start(context, 'sqlite', 1);
    const loads = await Promise.all(['shop', 'books'].map((app) => SteadyLoad.start(alone, 2, { app })));
    const single = alone.first;
    const file = join(single.store.dataDir, 'backup.gz');
    const history = await single.runs({ state: 'succeeded' });
    await run(process.execPath, [BIN, 'backup', file, '--data', single.store.dataDir]);
    await Promise.all(loads.map((load) => load.firing(single)));
    await single.stop();

    const store = await scratchDatabase(kind);
    await run(process.execPath, [BIN, 'restore', file], { env: { BELFRY_DATABASE: store.url } });
    const calls = () => loads.flatMap(({ executor }) => executor.calls.map(({ attemptId }) => attemptId));
    const before = calls();
    const cluster = await Cluster.start(context, store, 2);
    const node = cluster.first;
    for (const { executor } of loads) executor.admins = [node.url];
    await cluster.spread([1, 1]);
    expect(await node.runs({ state: 'succeeded' })).toEqual(expect.arrayContaining(history));
    const { id: manual } = await node.ok('POST', '/apps/shop/jobs/job-0/runs', {});
    expect(await node.ok('GET', `/runs/${manual}`)).toMatchObject({ state: 'waiting' });
    expect(await cluster.other(node).ok('GET', '/hold')).toMatchObject({ held: true });
    expect(calls()).toEqual(before);

    expect(await node.ok('POST', '/hold/release', { from: 'now' })).toMatchObject({ held: false });
    expect((await cluster.other(node).call('POST', '/hold/release', { from: 'now' })).status).toBe(409);
    for (const load of loads) {
      await load.firing(node);
      await eventually(async () => expect(await node.runs({ app: load.app, reason: 'held' })).toHaveLength(2));
    }
    await eventually(async () => expect(await node.ok('GET', `/runs/${manual}`)).toMatchObject({ state: 'succeeded' }));
    expect(manual).toBeGreaterThan(100_000_000);
    expect(new Set(calls()).size).toBe(calls().length);
  });
});
