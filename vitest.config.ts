import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['{src,test,executor,console}/**/*.test.ts'],
    globalSetup: ['test/support/global-setup.ts'],
    // Tests start real servers and databases, and more than two files at once starve them on two cores.
    maxWorkers: 2,
    testTimeout: 60_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 20_000, interval: 50 } },
  },
});
