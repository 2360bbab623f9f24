// What a maker does with Build and with a build's result.
import { expect, type Page } from '@playwright/test';

import type { Sandbox } from './sandbox';
import { button } from './user';

export const thisRun = (page: Page) => page.getByRole('region', { name: 'This run' });

export const field = (page: Page, label: string) => page.getByLabel(label, { exact: true });

/** Sends the form with short searches, and waits for the book. */
export async function buildSmall(page: Page, action: string, nodes = 2000) {
  await page.getByText('More settings').click();
  await page.getByLabel('Positions searched').fill(String(nodes));
  await button(page, action).click();
  await expect(thisRun(page)).toContainText('Book moves a game');
}

export async function unzip(page: Page, sandbox: Sandbox, folder: string) {
  const [file] = await Promise.all([
    page.waitForEvent('download'),
    button(page, 'Download all files').click(),
  ]);
  await file.saveAs(sandbox.path('files.zip'));
  sandbox.exec('python3', '-m', 'zipfile', '-e', 'files.zip', folder);
}
