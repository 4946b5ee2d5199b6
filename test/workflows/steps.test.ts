import { describe, expect, onTestFinished, test } from 'vitest';
import { Belfry } from '../support/belfry.ts';
import { DATABASE_KINDS } from '../support/databases.ts';

describe.each(DATABASE_KINDS)('on %s', (kind) => {
  test('a workflow fans out over a list, calls a job in another app, and passes outputs on', async () => {
    const belfry = await Belfry.start({ kind });
    onTestFinished(() => belfry.dispose());
    const shop = await belfry.executor({
      app: 'shop',
      handlers: { list: () => '[9007199254740993, "b"]', check: ({ param }) => `ok ${param}`, tidy: () => {} },
    });
    const ledger = await belfry.executor({ app: 'ledger', handlers: { post: () => 'posted' } });
    await belfry.ok('PUT', '/apps/ledger/jobs/post', { handler: 'post' });
    await belfry.ok('PUT', '/apps/shop/jobs/close', {
      steps: {
        list: { handler: 'list' },
        check: { handler: 'check', each: 'list' },
        pause: { wait: '100ms' },
        post: { job: 'ledger/post', needs: ['check', 'pause'], template: '{{steps.check.output}}' },
        tidy: { handler: 'tidy', needs: ['post'], if: 'steps.post.output != "posted"' },
      },
    });
    const { id } = await belfry.ok('POST', '/apps/shop/jobs/close/runs');
    await belfry.runLike(id, { state: 'succeeded' });

    expect(shop.calls.map(({ handler, param }) => [handler, param])).toEqual([
      ['list', ''],
      ['check', '9007199254740993'],
      ['check', 'b'],
    ]);
    expect(new Set(shop.calls.map(({ jobId }) => jobId)).size).toBe(2);
    expect(ledger.calls.map(({ param }) => param)).toEqual(['["ok 9007199254740993","ok b"]']);
  });
});
