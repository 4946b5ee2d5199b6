import { describe, expect, test } from 'vitest';
import { ADMIN_PASSWORD, type Belfry } from '../support/belfry.ts';
import { SERVER_KINDS } from '../support/databases.ts';
import { untilKilled } from '../support/xxl-stand-in.ts';
import { Cluster, eventually, MAIN_KINDS, readiness, SIDE_BY_SIDE } from './cluster.ts';
import { SteadyLoad } from './steady-load.ts';

// One at a time: nine busy nodes at once, beside other test files, are more than two cores can keep up with.
describe.each(SERVER_KINDS)('on %s', { ...SIDE_BY_SIDE, concurrent: false }, (kind) => {
  test('three nodes that start together on an empty database run each instant of 100 jobs once', async (context) => {
    const cluster = await Cluster.start(context, kind, 3);
    const loads = await Promise.all(['a', 'b', 'c', 'd'].map((app) => SteadyLoad.start(cluster, 25, { app })));
    await cluster.spread([1, 1, 2]);
    for (const node of cluster.nodes) await loads[0]?.firing(node);
    await Promise.all(loads.map((load) => load.expectEveryInstantOnce(cluster.first)));
  });
});

describe.each(MAIN_KINDS)('on %s', SIDE_BY_SIDE, (kind) => {
  test('a one-time job runs once on two nodes and four executors, and is then finished', async (context) => {
    const cluster = await Cluster.start(context, kind, 2);
    const executors = await Promise.all([1, 2, 3, 4].map(() => cluster.executor({ app: 'shop' })));
    const node = cluster.other(await cluster.ownerOf('shop'));
    const job = await eventually(async () => {
      const at = new Date(Date.now() + 3000).toISOString();
      const [year, month, day, hour, minute, second] = at.split(/\D/).map(Number);
      const schedule = { cron: `${second} ${minute} ${hour} ${day} ${month} ? ${year}-${year}`, zone: 'UTC' };
      await node.ok('PUT', '/apps/shop/jobs/once', { handler: 'tick', schedule });
      return { handler: 'tick', schedule };
    });
    await eventually(async () => expect(await node.runs()).toMatchObject([{ state: 'succeeded' }]));
    expect(await node.ok('GET', '/apps/shop/jobs/once')).toMatchObject({ finished: true, nextAt: null });

    await node.ok('PUT', '/apps/shop/jobs/once', { ...job, enabled: false });
    expect((await node.call('PUT', '/apps/shop/jobs/once', job)).body).toMatchObject({ code: 'no-future-fire' });
    expect(executors.flatMap(({ calls }) => calls)).toHaveLength(1);
  });

  test('a node that does not own the app takes every request', async (context) => {
    const cluster = await Cluster.start(context, kind, 2);
    const executor = await cluster.executor({ app: 'shop', handlers: { wait: untilKilled } });
    const owner = await cluster.ownerOf('shop');
    const node = cluster.other(owner);
    executor.admins = [node.url];
    expect(await readiness(node)).toBe(200);

    await node.ok('PUT', '/apps/shop/jobs/pay', { handler: 'tick' });
    expect(await owner.ok('GET', '/apps/shop/jobs/pay')).toMatchObject({ version: 1 });
    const stale = await node.call('PUT', '/apps/shop/jobs/pay', { handler: 'other' }, { 'if-match': '"7"' });
    expect(stale.body).toMatchObject({ status: 409, code: 'version-conflict' });
    expect(await node.ok('POST', '/apps/shop/jobs/pay/pause', {})).toMatchObject({ paused: true });
    expect(await node.ok('POST', '/apps/shop/jobs/pay/resume', {})).toMatchObject({ paused: false });

    const start = (via: Belfry) => via.ok('POST', '/apps/shop/jobs/pay/runs', {}, { 'idempotency-key': 'order-7' });
    const ids = (await Promise.all([node, owner, node, owner].map(start))).map(({ id }) => id);
    expect(new Set(ids).size).toBe(1);
    await eventually(async () => expect(await node.runs()).toMatchObject([{ message: `ran ${ids[0]}` }]));
    expect(JSON.stringify(await node.ok('GET', `/runs/${ids[0]}/attempts/${ids[0]}/log`))).toContain('execute start');

    await node.ok('PUT', '/apps/shop/jobs/wait', { handler: 'wait' });
    const { id } = await node.ok('POST', '/apps/shop/jobs/wait/runs', {});
    await eventually(() => expect(executor.calls).toHaveLength(2));
    await node.ok('POST', `/runs/${id}/cancel`, {});
    await eventually(async () => expect(await node.ok('GET', `/runs/${id}`)).toMatchObject({ state: 'cancelled' }));

    // A child in another app, which the other node owns.
    await cluster.executor({ app: 'books' });
    await cluster.spread([1, 1]);
    await node.ok('PUT', '/apps/books/jobs/post', { handler: 'tick' });
    // biome-ignore lint/suspicious/noThenProperty: a job's field
    await node.ok('PUT', '/apps/shop/jobs/pay', { handler: 'tick', then: ['books/post'] });
    await node.ok('POST', '/apps/shop/jobs/pay/runs', {});
    await eventually(async () => expect(await node.runs({ app: 'books' })).toMatchObject([{ state: 'succeeded' }]));
  });

  test('sessions and tokens made on one node hold on the others, and end there too', async (context) => {
    const cluster = await Cluster.start(context, kind, 2);
    const [one, two] = cluster.nodes as [Belfry, Belfry];
    const token = await one.ok('POST', '/tokens', { name: 'deploy', rights: [] });
    const withToken = async () =>
      (await two.call('GET', '/me', undefined, { authorization: `Bearer ${token.secret}` })).status;
    expect(await withToken()).toBe(200);
    await one.ok('DELETE', `/tokens/${token.id}`);
    await eventually(async () => expect(await withToken()).toBe(401));

    const form = new URLSearchParams({ userName: 'admin', password: ADMIN_PASSWORD });
    const login = await fetch(`${one.url}/login`, { method: 'POST', body: form });
    const cookie = login.headers
      .getSetCookie()
      .map((line) => line.split(';')[0])
      .join('; ');
    const page = await fetch(`${two.url}/jobgroup/pageList`, { method: 'POST', headers: { cookie } });
    expect(await page.json()).toMatchObject({ recordsTotal: 0 });

    await one.ok('PUT', '/apps/shop', {});
    const { secret } = await one.ok('POST', '/apps/shop/executor-tokens', {});
    const executor = await cluster.executor({ app: 'shop' });
    Object.assign(executor, { token: secret, admins: [two.url] });
    // Nodes read executor tokens once a second.
    await eventually(async () => expect(await executor.register()).toBe(true));
  });

  test('apps spread to a node that joins, and the API shows each node', async (context) => {
    const cluster = await Cluster.start(context, kind, 1);
    const loads = await Promise.all(['a', 'b', 'c', 'd'].map((app) => SteadyLoad.start(cluster, 2, { app })));
    await cluster.spread([4]);
    const slow = await cluster.join({ clockOffset: -1500 });
    await cluster.spread([2, 2]);
    await eventually(async () => {
      const shown = (await cluster.listed()).find(({ pid }) => pid === slow.pid);
      expect(shown).toMatchObject({ version: expect.stringMatching(/^\d+\.\d+/), lagMs: expect.any(Number) });
      expect(Math.abs((shown?.clockSkewMs ?? 0) + 1500)).toBeLessThan(400);
      expect((await slow.ok('GET', '/server')).warnings).toMatchObject([{ code: 'clock-skew' }]);
    });
    await Promise.all(loads.map((load) => load.expectEveryInstantOnce(slow)));

    expect(await slow.stop()).toBe(0);
    expect((await cluster.listed()).map(({ pid }) => pid)).toEqual([cluster.first.pid]);
    await cluster.spread([4]);
    await Promise.all(loads.map((load) => load.expectEveryInstantOnce(cluster.first)));
  });
});
