import { once } from 'node:events';
import { request } from 'node:http';
import { json } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import { SERVER_KINDS } from '../support/databases.ts';
import { COMMIT } from '../support/tcp-proxy.ts';
import { Cluster, eventually, MAIN_KINDS, readiness, SIDE_BY_SIDE } from './cluster.ts';
import { EXECUTOR_HEADERS, reportOnce, successOf, TAKEN } from './executor-calls.ts';
import { startLongRun } from './long-run.ts';
import { SteadyLoad } from './steady-load.ts';

const RECORDING_RUNS = /insert into .?belfry_runs/;

describe.each(MAIN_KINDS)('on %s', SIDE_BY_SIDE, (kind) => {
  test('a node killed before, during or after storing its runs loses and doubles none', async (context) => {
    const cluster = await Cluster.start(context, kind, 2, { proxied: true });
    const load = await SteadyLoad.start(cluster, 10, { app: 'shop' });
    for (const moment of ['recording', 'committing', 'delivering']) {
      const owner = await cluster.ownerOf('shop');
      const proxy = cluster.proxyOf(owner);
      const kill = () => owner.kill();
      if (moment === 'recording') await proxy.beforeNext(RECORDING_RUNS, kill);
      if (moment === 'committing') await proxy.beforeNext(RECORDING_RUNS, () => proxy.beforeNext(COMMIT, kill));
      if (moment === 'delivering') {
        const { tick } = load.executor.handlers;
        await new Promise((killed) => {
          load.executor.handlers.tick = (call) => {
            Object.assign(load.executor.handlers, { tick });
            killed(kill());
            return tick?.(call);
          };
        });
      }
      await owner.start();
      await load.expectEveryInstantOnce(owner);
    }
  });

  test('a rolling restart under load misses nothing', async (context) => {
    const cluster = await Cluster.start(context, kind, 3);
    // Go's executor gives no evidence and never resends, so it needs every hand-over to be clean.
    const dialects = ['2.4', '3.3', 'go'] as const;
    const loads = await Promise.all(
      dialects.map((dialect) => SteadyLoad.start(cluster, 10, { app: `app-${dialect}`, dialect })),
    );
    for (const node of cluster.nodes) {
      await cluster.spread([1, 1, 1]);
      expect(await node.stop()).toBe(0);
      await cluster.spread([1, 2], cluster.other(node));
      await node.start();
    }
    await Promise.all(loads.map((load) => load.expectEveryInstantOnce(cluster.first)));
  });

  test('a node that has handed over still hears the answer to a slow delivery', async (context) => {
    const cluster = await Cluster.start(context, kind, 2);
    const executor = await cluster.executor({ app: 'shop', dialect: 'go' });
    const leaver = await cluster.ownerOf('shop');
    const heir = cluster.other(leaver);
    await leaver.ok('PUT', '/apps/shop/jobs/pay', { handler: 'not-there' });
    executor.hang();
    const { id } = await leaver.ok('POST', '/apps/shop/jobs/pay/runs', {});
    await eventually(() => expect(executor.requests.map(({ endpoint }) => endpoint)).toContain('run'));

    const stopped = leaver.stop();
    await cluster.spread([1], heir);
    executor.resume();
    expect(await stopped).toBe(0);
    await eventually(async () => expect(await heir.ok('GET', `/runs/${id}`)).toMatchObject({ reason: 'no-handler' }));
  });

  test('a node that thaws with a result waiting passes it to the new owner', async (context) => {
    const cluster = await Cluster.start(context, kind, 2, { proxied: true });
    const executor = await cluster.executor({ app: 'shop', dialect: 'go' });
    const frozen = await cluster.ownerOf('shop');
    const heir = cluster.other(frozen);
    frozen.freeze();
    await eventually(async () => expect(await cluster.ownerOf('shop', heir)).toBe(heir));
    const run = await startLongRun(heir, executor);

    // It must read the result before it can learn that it has been taken for dead.
    const release = cluster.proxyOf(frozen).bar(/belfry_nodes/);
    const answer = reportOnce(frozen, run.id, 'paid');
    frozen.thaw();
    expect(await answer).toEqual(TAKEN);
    release();
    await run.expectResult(heir, 'paid');
  });
});

describe.each(SERVER_KINDS)('on %s', SIDE_BY_SIDE, (kind) => {
  test('a node frozen inside its transaction, or at its commit, is replaced and repeats nothing', async (context) => {
    const cluster = await Cluster.start(context, kind, 2, { proxied: true });
    const load = await SteadyLoad.start(cluster, 5, { app: 'shop' });
    for (const atCommit of [false, true]) {
      const owner = await cluster.ownerOf('shop');
      const proxy = cluster.proxyOf(owner);
      const freeze = () => owner.freeze();
      load.executor.admins = [cluster.other(owner).url];
      await proxy.beforeNext(RECORDING_RUNS, atCommit ? () => proxy.beforeNext(COMMIT, freeze) : freeze);
      await load.expectEveryInstantOnce(cluster.other(owner));

      owner.thaw();
      await cluster.spread([0, 1]);
      await eventually(async () => expect(await readiness(owner)).toBe(200));
      await load.expectEveryInstantOnce(owner);
    }
  });

  test('a node that is stopping still takes a result that is on its way in', async (context) => {
    const cluster = await Cluster.start(context, kind, 2);
    const executor = await cluster.executor({ app: 'shop', dialect: 'node' });
    const leaver = await cluster.ownerOf('shop');
    const run = await startLongRun(leaver, executor);
    const headers = { ...EXECUTOR_HEADERS, expect: '100-continue' };
    const call = request(`${leaver.url}/api/callback`, { method: 'POST', headers, agent: false });
    const answered = once(call, 'response');
    await once(call, 'continue');

    const stopped = leaver.stop();
    await eventually(() => expect(readiness(leaver)).rejects.toThrow());
    call.end(successOf(run.id, 'paid'));
    expect(await json((await answered)[0])).toMatchObject({ code: 200 });
    expect(await stopped).toBe(0);
    await run.expectResult(cluster.other(leaver), 'paid');
  });
});
