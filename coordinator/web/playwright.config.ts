import { execFileSync } from 'node:child_process';

import { defineConfig } from '@playwright/test';

export default defineConfig({
  testDir: 'tests',
  projects: [{ name: 'tests' }, { name: 'bench', testMatch: '*.bench.ts' }],
  // Patient, so that a loaded machine fails nothing.
  timeout: 300_000,
  expect: { timeout: 90_000 },
  workers: 2,
  fullyParallel: true,
  forbidOnly: true,
  reporter: 'list',
  use: {
    locale: 'en-US',
    colorScheme: 'dark',
    reducedMotion: 'reduce',
    viewport: { width: 1280, height: 800 },
    launchOptions: {
      executablePath: execFileSync('sh', ['-c', 'command -v chromium'], {
        encoding: 'utf8',
      }).trim(),
    },
  },
});
