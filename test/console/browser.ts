import { AxeBuilder } from '@axe-core/playwright';
import { type Browser, type BrowserContextOptions, chromium, type Page } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';
import { ADMIN_PASSWORD } from '../support/belfry.ts';
import { ensureProgram, findProgram } from '../support/system-programs.ts';

export const hasChromium = await ensureProgram({ command: 'chromium', apt: 'chromium' });

export function launch() {
  return chromium.launch({ executablePath: findProgram('chromium'), args: ['--disable-gpu', '--disable-quic'] });
}

export interface Visit extends BrowserContextOptions {
  /** The statuses of refusals that the test provokes, which Chromium logs as errors. */
  refusals?: number[];
}

/** Opens a page for one test, which fails if the page logs an error or asks anything of another origin. */
export async function visit(browser: Browser, url: string, { refusals = [], ...options }: Visit = {}) {
  const context = await browser.newContext({
    locale: 'en-GB',
    timezoneId: 'Asia/Shanghai',
    viewport: { width: 1440, height: 1000 },
    // A click on a dialog that is still growing can miss its button.
    reducedMotion: 'reduce',
    ...options,
  });
  context.setDefaultTimeout(90_000);
  const page = await context.newPage();
  const errors: string[] = [];
  page.on('pageerror', (error) => errors.push(String(error)));
  page.on('console', (message) => {
    const provoked = refusals.some((status) => message.text().includes(`a status of ${status}`));
    if (message.type() === 'error' && !provoked) errors.push(`${message.text()} ${message.location().url}`);
  });
  page.on('request', (request) => {
    if (new URL(request.url()).origin !== new URL(url).origin) errors.push(`asked for ${request.url()}`);
  });
  onTestFinished(async () => {
    const logged = [...errors];
    await context.close();
    expect(logged).toEqual([]);
  });
  await page.goto(url);
  return page;
}

export async function signIn(page: Page, name = 'admin', password = ADMIN_PASSWORD) {
  await page.getByLabel(/User name|用户名/).fill(name);
  await page.getByLabel(/^(Password|密码)$/).fill(password);
  await page.keyboard.press('Enter');
  await page.getByRole('banner').waitFor();
}

export function press(page: Page, name: string) {
  return page.getByRole('button', { name, exact: true }).click();
}

/** Presses the button that opens a dialog, and then the one in it. */
export async function pressAndConfirm(page: Page, name: string, verb = name) {
  await press(page, name);
  await page.getByRole('dialog').getByRole('button', { name: verb, exact: true }).click();
  await page.getByRole('dialog').waitFor({ state: 'hidden' });
}

export function sees(page: Page, text: string | RegExp) {
  return page.getByText(text).filter({ visible: true }).first().waitFor();
}

export async function choose(page: Page, label: string, option: string) {
  await page.getByLabel(label, { exact: true }).click();
  const list = page.locator('.ant-select-dropdown:visible');
  await list.getByTitle(option, { exact: true }).click();
  await list.waitFor({ state: 'hidden' });
}

export async function expectAccessible(page: Page) {
  // Colours are judged once they have stopped changing.
  const isStill = `!document.querySelector('.loading') && document.getAnimations().every((each) => each.playState !== 'running')`;
  await expect.poll(() => page.evaluate(isStill)).toBe(true);
  const { violations } = await new AxeBuilder({ page })
    .setLegacyMode()
    .options({ resultTypes: ['violations'] })
    .analyze();
  const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
  expect(
    serious.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}`)),
    page.url(),
  ).toEqual([]);
}
