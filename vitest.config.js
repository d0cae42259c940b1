import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.js'],
    setupFiles: ['test/support/seed.js'],
    globalSetup: ['test/support/report-needs.js'],
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { requireAssertions: true, poll: { timeout: 20_000, interval: 25 } },
    // Most of the time goes to waiting for other processes.
    maxWorkers: '100%',
  },
});
