import { EventEmitter, once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { openApp, startNodes, TOPOLOGIES } from '../support/dial-out-site.ts';

test.each(TOPOLOGIES)('on %s, a workflow outlives SIGKILL in mid-step, and nothing runs twice', async (_, kind) => {
  const nodes = await startNodes(kind, {});
  onTestFinished(() => Promise.all(nodes.map((node) => node.dispose())));
  const { owner, holder } = await openApp(nodes, 'shop');
  const gate = new EventEmitter();
  const check = async ({ param }) => {
    if (param === 'b') await once(gate, 'open');
    return param.toUpperCase();
  };
  const admins = nodes.map(({ url }) => url);
  const shop = await holder.executor({ app: 'shop', admins, handlers: { list: () => '["a","b","c"]', check } });
  const ledger = await holder.executor({ app: 'ledger', admins, handlers: { post: () => 'posted' } });
  await holder.ok('PUT', '/apps/ledger/jobs/post', { handler: 'post' });
  await holder.ok('PUT', '/apps/shop/jobs/close', {
    steps: {
      list: { handler: 'list' },
      check: { handler: 'check', each: 'list' },
      sign: { wait: 'approval' },
      post: { job: 'ledger/post', needs: ['check', 'sign'], template: '{{steps.check.output}}' },
    },
  });
  const { id } = await holder.ok('POST', '/apps/shop/jobs/close/runs');
  await expect.poll(() => gate.listenerCount('open')).toBe(1);

  await owner.kill();
  gate.emit('open');
  if (owner === holder) await owner.start();
  await expect.poll(() => shop.calls.length).toBe(4);
  await holder.ok('POST', `/runs/${id}/steps/sign/approve`);
  await holder.runLike(id, { state: 'succeeded' });
  expect(shop.calls.map(({ param }) => param)).toEqual(['', 'a', 'b', 'c']);
  expect(ledger.calls.map(({ param }) => param)).toEqual(['["A","B","C"]']);
});
