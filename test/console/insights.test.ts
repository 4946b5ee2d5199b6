import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { Belfry } from '../support/belfry.ts';
import { DATABASE_KINDS } from '../support/databases.ts';

const HOUR = 3_600_000;

describe.each(DATABASE_KINDS)('insights on %s', (kind) => {
  let belfry: Belfry;
  let viewer: Record<string, string>;
  const ids: Record<string, number> = {};
  const asViewer = (path: string) => belfry.ok('GET', `/insights${path}`, undefined, viewer);

  beforeAll(async () => {
    belfry = await Belfry.start({ kind });
  });
  afterAll(() => belfry?.dispose());

  async function furnish() {
    for (const app of ['mine', 'theirs']) {
      const work = ({ param }: { param: string }) => (param ? Promise.reject(new Error(param)) : 'fine');
      await belfry.executor({ app, handlers: { work } });
      ids[app] = (await belfry.ok('PUT', `/apps/${app}/jobs/work`, { handler: 'work', schedule: { every: '5h' } })).id;
      for (const [param, state] of [
        ['broken', 'failed'],
        ['', 'succeeded'],
      ]) {
        await belfry.runLike((await belfry.ok('POST', `/apps/${app}/jobs/work/runs`, { param })).id, { state });
      }
      await belfry.ok('POST', `/apps/${app}/jobs/work/runs`, { at: new Date(Date.now() + HOUR).toISOString() });
    }
    await belfry.ok('POST', '/users', { name: 'viewer' });
    await belfry.ok('PUT', '/apps/mine/members/viewer', { role: 'viewer' });
    const { secret } = await belfry.ok('POST', '/tokens', { user: 'viewer', name: 'look', rights: [] });
    viewer = { authorization: `Bearer ${secret}` };
  }

  test('shows concerns, results and coming fires of only the apps that the caller may see', async () => {
    await furnish();
    expect(await asViewer('/concerns')).toMatchObject({
      failing: { runs: 1, jobs: 1, examples: [{ run: { app: 'mine', failure: 'handler' }, recovered: true }] },
      waiting: { runs: 1 },
      late: { runs: 0 },
    });
    expect(await belfry.ok('GET', '/insights/concerns')).toMatchObject({ failing: { runs: 2, jobs: 2 } });
    expect(await asViewer('/size')).toEqual({ jobs: 1 });

    const all = async () => (await belfry.ok('GET', '/insights/results')).total;
    await expect.poll(all, { timeout: 90_000 }).toMatchObject({ succeeded: 2, failed: 2 });
    expect((await asViewer('/results?app=mine&job=work')).total).toMatchObject({ succeeded: 1, failed: 1, planned: 0 });
    expect((await asViewer('/results')).total).toMatchObject({ succeeded: 1, failed: 1 });
    expect((await asViewer('/leaders')).failing).toMatchObject([{ app: 'mine', job: 'work' }]);

    await expect.poll(async () => (await asViewer('/load')).forecast).toBe(true);
    const { quarters } = await asViewer('/load');
    const sum = (field: string) =>
      quarters.reduce((total: number, each: Record<string, number>) => total + each[field], 0);
    expect(['succeeded', 'failures', 'coming'].map(sum)).toEqual([1, 1, 4]);
    const before = new Date(Date.now() + 6 * HOUR).toISOString();
    const { nextAt } = await belfry.ok('GET', '/apps/mine/jobs/work');
    expect(await asViewer(`/fires?jobs=${ids.mine},${ids.theirs}&before=${before}`)).toEqual({
      jobs: [{ id: ids.mine, fires: [nextAt], more: false }],
    });
    for (const call of ['concerns', 'size', 'results', 'leaders', 'load']) {
      expect((await belfry.call('GET', `/insights/${call}?app=theirs`, undefined, viewer)).status).toBe(404);
    }
  }, 120_000);

  test('cuts weeks and months to the range, and refuses a range that is too long', async () => {
    const periods = async (by: string) =>
      (await belfry.ok('GET', `/insights/results?from=2024-02-24&to=2024-03-04&by=${by}`)).periods;
    expect(await periods('week')).toMatchObject([{ to: '2024-02-25' }, { to: '2024-03-03' }, { to: '2024-03-04' }]);
    expect(await periods('month')).toMatchObject([{ to: '2024-02-29' }, { from: '2024-03-01' }]);
    expect((await belfry.call('GET', '/insights/leaders?from=2020-01-01')).body).toMatchObject({ field: 'from' });
  });
});
