import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['{src,test,executor,console}/**/*.test.ts'],
    globalSetup: ['test/support/global-setup.ts'],
    // Most tests spend their time waiting for real processes.
    maxWorkers: 3,
    testTimeout: 60_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 20_000, interval: 50 } },
  },
});
