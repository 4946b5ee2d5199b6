import { parse } from 'csv-parse/sync';
import { expect, onTestFinished, test } from 'vitest';
import { startRig } from './rig.ts';

test('a report tells failed handlers from failed deliveries, the same in JSON and CSV', async () => {
  const rig = await startRig();
  onTestFinished(rig.close);
  const { belfry } = rig;
  const shop = await rig.app('shop');
  await Promise.all([shop.save('settle'), shop.save('typo', { handler: 'unknown' })]);
  for (const error of ['', '', 'no']) await shop.run('settle', error);
  await shop.run('typo', 'it is never delivered');

  const total = async (query: string) => (await belfry.ok('GET', `/report?${query}`)).total;
  await expect
    .poll(() => total('by=month'))
    .toMatchObject({ succeeded: 2, failed: 1, undelivered: 1, successRate: 0.5 });
  expect(await total('app=shop&job=settle&by=week')).toMatchObject({ undelivered: 0, successRate: 0.6666 });

  const { periods } = await belfry.ok('GET', '/report?app=shop');
  const rows = parse(await belfry.ok('GET', '/report.csv?app=shop'), { columns: true, bom: true });
  expect(rows).toHaveLength(7);
  const asText = (row) => Object.fromEntries(Object.entries(row).map(([name, value]) => [name, String(value ?? '')]));
  expect(rows).toEqual(periods.map(asText));
  expect((await belfry.call('GET', '/report.csv?job=settle')).body).toMatchObject({ status: 400, field: 'job' });
});
