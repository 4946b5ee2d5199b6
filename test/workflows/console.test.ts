import { expect, onTestFinished, test } from 'vitest';
import {
  choose,
  expectAccessible,
  hasChromium,
  launch,
  press,
  pressAndConfirm,
  sees,
  signIn,
  visit,
} from '../console/browser.ts';
import { Belfry } from '../support/belfry.ts';

test.runIf(hasChromium)(
  'a workflow is drawn, steered and backfilled, and a year is imported',
  { timeout: 240_000 },
  async () => {
    const [browser, belfry] = await Promise.all([launch(), Belfry.start()]);
    onTestFinished(() => Promise.all([browser.close(), belfry.dispose()]));
    const check = ({ param }) => (param === 'b' ? { code: 500, message: 'totals differ' } : 'ok');
    await belfry.executor({ app: 'shop', handlers: { list: () => '["a","b","c"]', check } });
    await belfry.ok('PUT', '/calendars/bank', { years: [2025] });
    await belfry.ok('PUT', '/apps/shop/jobs/close', {
      schedule: { cron: '0 0 2 1 1,7 ?' },
      steps: { list: { handler: 'list' }, check: { handler: 'check', each: 'list' } },
    });
    const page = await visit(browser, `${belfry.url}/apps/shop/jobs/close/edit`);
    await signIn(page);

    await press(page, 'check each · check');
    await press(page, 'Add a step');
    await choose(page, 'What it does', 'Wait');
    const yaml = page.getByLabel('Steps as YAML');
    await expect.poll(() => yaml.innerText()).toMatch(/step1:\s+needs:\s+- check\s+wait: approval/);
    await yaml.press('Control+End');
    await page.keyboard.insertText('report: { handler: list, needs: [step1] }');
    await page.getByRole('button', { name: 'report list' }).waitFor();
    await choose(page, 'Calendar', 'bank');
    await sees(page, /Calendar bank has no data for/);
    await press(page, 'Save');

    await press(page, 'Backfill');
    await page.getByRole('dialog').getByPlaceholder('Start date').fill('2025-06-01 00:00:00');
    await page.keyboard.press('Tab');
    await page.getByRole('dialog').getByPlaceholder('End date').fill('2025-08-01 00:00:00');
    await page.keyboard.press('Tab');
    await sees(page, '1 run will be made');
    await page.getByRole('dialog').getByRole('button', { name: 'Backfill' }).click();
    await page.getByRole('tab', { name: 'Steps' }).click();
    await page.getByRole('link', { name: /check Failed/ }).click();
    await page.locator('.panel', { hasText: 'Mark as done' }).getByRole('link').click();
    await press(page, 'Shard 1');
    await sees(page, 'totals differ');
    await page.goBack();

    await press(page, 'Mark as done');
    await page.getByLabel('Reason').fill('checked by hand');
    await page.keyboard.press('Enter');
    await pressAndConfirm(page, 'Approve');
    await page.getByRole('button', { name: 'report Succeeded' }).waitFor();
    await expectAccessible(page);

    await page.getByRole('link', { name: 'Overview' }).click();
    await page.getByRole('link', { name: 'Add the year' }).click();
    await press(page, 'Import');
    const year = new Date().getFullYear();
    const buffer = Buffer.from(`${year}-05-01,休\n`);
    await page.getByLabel('CSV or iCalendar file').setInputFiles({ name: 'days.csv', mimeType: 'text/csv', buffer });
    await sees(page, `Complete for: ${year}`);
    await page.getByRole('dialog').getByRole('button', { name: 'Import', exact: true }).click();
    await page.getByRole('button', { name: `${year}-05-01 Holiday` }).waitFor();
  },
);
