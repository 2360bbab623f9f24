// The main ways through the page in Firefox. Playwright needs a build of its own, so Puppeteer
// drives the one that users have.
import { readdirSync } from 'node:fs';

import { expect } from '@playwright/test';
import { launch, type Browser } from 'puppeteer-core';

import { games } from './samples';
import { test as base } from './sandbox';

const test = base.extend<{ firefox: Browser }>({
  firefox: async ({ sandbox }, use) => {
    const browser = await launch({
      browser: 'firefox',
      executablePath: sandbox
        .exec('sh', '-c', 'command -v firefox-esr || command -v firefox')
        .trim(),
      defaultViewport: { width: 1280, height: 800 },
      timeout: 90_000,
      extraPrefsFirefox: {
        'browser.download.folderList': 2,
        'browser.download.dir': sandbox.folder,
        'intl.accept_languages': 'en',
      },
    });
    await use(browser);
    await browser.close();
  },
});

test('a book is built, edited, downloaded and drilled in Firefox', async ({ firefox, sandbox }) => {
  sandbox.write('games.pgn', games());
  const { url } = await sandbox.serve();
  const [page, faults] = [await firefox.newPage(), [] as unknown[]];
  page.setDefaultTimeout(90_000);
  page.on('pageerror', (error) => faults.push(error));
  const press = (name: string) =>
    page.locator(`::-p-xpath(//*[self::a or self::button or self::summary][.="${name}"])`).click();
  const see = (text: string | RegExp) =>
    expect.poll(() => page.evaluate(() => document.body.innerText)).toMatch(text);
  const drag = async (uci: string) => {
    const board = await (await page.waitForSelector('cg-board'))?.boundingBox();
    for (const [file = '', rank] of [uci.slice(0, 2), uci.slice(2)]) {
      const { x = 0, y = 0, width = 0 } = board ?? {};
      await page.mouse.move(
        x + (width * (file.charCodeAt(0) - 96.5)) / 8,
        y + (width * (8.5 - Number(rank))) / 8,
        { steps: 2 },
      );
      await (uci.startsWith(file + rank) ? page.mouse.down() : page.mouse.up());
    }
    await expect.poll(() => page.evaluate(() => location.hash)).toContain(uci);
  };

  await page.goto(url);
  await press('Add games.');
  await (await page.waitForSelector('input[name=games]'))?.uploadFile(sandbox.path('games.pgn'));
  await press('Add to the store');
  await see('Games in the store: 500.');
  await press('Build a book');
  await page.locator('[name=size]').fill('4');
  await press('More settings');
  await page.locator('[name=nodes]').fill('2000');
  await press('Build a book');
  await press('Open in the editor');
  await see('Entries 4');
  await drag('h2h4');
  await drag('e7e5');
  await press('Add line');
  await see('Added: 1. h4 e5.');
  await press('Download all files');
  await expect.poll(() => readdirSync(sandbox.folder)).toContain('book.zip');

  await press('Prepare');
  await page.locator('table button.line').click();
  await page.keyboard.press('ArrowRight');
  await see(/100 games/);
  await press('Keep and drill…');
  await page.locator('dialog .primary').click();
  await see('Can you find it?');
  await press('Show the move');
  await see(/Your move is .*To repeat\s+1/s);
  await page.reload();
  await see(/To repeat\s+1/);
  expect(faults).toEqual([]);
});
