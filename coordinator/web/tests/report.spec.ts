// A book's report.html, opened from its file with no server.
import { pathToFileURL } from 'node:url';

import { AxeBuilder } from '@axe-core/playwright';
import { test as base, expect, type Page } from '@playwright/test';

import type { BuildReport } from '../src/api/generated';
import { Sandbox } from './sandbox';
import { button, dragPiece } from './user';

// Every test also shows that the report throws nothing, breaks no policy and needs no other file.
const test = base.extend<{ sandbox: Sandbox }>({
  sandbox: async ({ page }, use) => {
    const [sandbox, faults] = [new Sandbox(), [] as string[]];
    page.on('pageerror', ({ message }) => faults.push(message));
    page.on('console', (line) => line.type() === 'error' && faults.push(line.text()));
    page.on(
      'request',
      (asked) => /^data:|\/report\.html$/.test(asked.url()) || faults.push(asked.url()),
    );
    await use(sandbox);
    await sandbox.close();
    expect(faults).toEqual([]);
  },
});

const MARKUP = '</script><b>Open</b> `game`';

/** Builds into `моя книга`, and gives the report's address and figures. */
function build(sandbox: Sandbox, ...flags: string[]) {
  const printed = sandbox.run('build', '--out', 'моя книга', '--nodes', '500', '--json', ...flags);
  const url = pathToFileURL(sandbox.path('моя книга/report.html')).href;
  return { url, report: JSON.parse(printed) as BuildReport };
}

const list = (page: Page, name: string) => page.getByRole('list', { name, exact: true });
const rows = (page: Page, name: string) => list(page, name).locator('.report-row');
const expectBoard = (page: Page, fen: string) =>
  expect(page.locator('.board')).toHaveAttribute('aria-label', new RegExp(`: ${fen}`));

/** Opens all of the tree, and gives the text of its rows. */
async function wholeTree(page: Page): Promise<string[]> {
  const closed = list(page, 'Tree').locator('[aria-expanded=false], .report-more button');
  await expect(rows(page, 'Tree').first()).toBeVisible();
  while (await closed.count())
    await closed.evaluateAll((all) => all.forEach((one) => (one as HTMLElement).click()));
  return (await rows(page, 'Tree').allTextContents()).map((row) => row.replace(/\s+/g, ' '));
}

test('a book is judged as chess from its file, also in Russian and on a phone', async ({
  page,
  sandbox,
}) => {
  sandbox.write('names.tsv', `eco\tname\tpgn\nC20\t${MARKUP}\t1. e4 e5\n`);
  sandbox.run('ingest', 'names.tsv');
  const pin = ['--pin', '1. e4 e5 2. Nf3 Qh4'];
  const { url, report } = build(sandbox, '--budget', '6', '--name', 'sharp', ...pin);
  await page.goto(url);
  await expect(page).toHaveTitle('sharp · Opening book for Black');
  await expect(page.locator('header').first()).toContainText(/моя книга, written on .* 20\d\d/);
  await expect(page.locator('dl').first()).toContainText(/\d Elo.*48 bytes/);
  await expect(page.locator('.report-warning')).toContainText('1. e4 e5 2. Nf3 Qh4');
  const ownWords = await page.locator('main > :not(.report-warning)').allTextContents();
  expect(ownWords.join()).not.toMatch(/\bcp\b|--|undefined|NaN/);

  const tree = await wholeTree(page);
  expect(tree[0]).toContain(`1. e4 e5`);
  expect(tree[0]).toContain(MARKUP);
  for (const { san } of report.moves) expect(tree.join()).toContain(` ${san} `);
  // A line keeps the last name that it had.
  await button(page, 'Main lines').click();
  await expect(rows(page, 'Main lines').filter({ hasText: 'Qh4' })).toContainText(MARKUP);

  await button(page, /^Traps \d/).click();
  await rows(page, 'Traps').filter({ hasText: 'Qh4' }).click();
  await expect(page.getByRole('status')).toContainText(/plays 2…\sQh4.*pawns worse/);
  await page.keyboard.press('ArrowRight');
  await expectBoard(page, 'rnb1kbnr/pppp1ppp/8/4p3/4P2N/8/PPPP1PPP/RNBQKB1R b');
  await expect(page.getByRole('status')).toContainText(/best play against 2…\sQh4/);

  await button(page, 'To the start').click();
  await page.locator('cg-board').scrollIntoViewIfNeeded();
  // The board is seen from Black's side, so this is 1. e4.
  await dragPiece(page, 'd7d5');
  await expect(page.getByRole('status')).toContainText(/answers 1…\se5/);

  await page.setViewportSize({ width: 360, height: 720 });
  await button(page, 'По-русски').click();
  await expect(page.getByRole('heading', { level: 1 })).toContainText('книга за чёрных');
  const last = rows(page, 'Ловушки').last();
  await last.evaluate((row) => row.scrollIntoView({ block: 'end' }));
  await last.click();
  await expect(page.locator('cg-board')).toBeInViewport({ ratio: 0.99 });
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(360);
  await button(page, 'Дерево').click();
  expect((await new AxeBuilder({ page }).setLegacyMode().analyze()).violations).toEqual([]);
  await button(page, 'Сменить тему').click();
  const contrast = new AxeBuilder({ page }).setLegacyMode().withRules('color-contrast');
  expect((await contrast.analyze()).violations).toEqual([]);
});

test('the tree has both sides of a book that starts from its own position', async ({
  page,
  sandbox,
}) => {
  sandbox.write('roots.epd', 'r1bqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq -\n');
  const { url, report } = build(sandbox, '--budget', '6', '--side', 'both', '--roots', 'roots.epd');
  await page.goto(url);
  for (const [side, turn] of Object.entries({ 'As White': ' w ', 'As Black': ' b ' })) {
    await button(page, side).click();
    await expectBoard(page, 'r1bqk');
    const tree = (await wholeTree(page)).join();
    for (const { san, fen } of report.moves)
      if (fen.includes(turn)) expect(tree).toContain(` ${san} `);
  }
});

test('the tree goes on behind a move that is left to the device', async ({ page, sandbox }) => {
  const device = ['--device', 'fairymax', '--device-depth', '1'];
  const { url, report } = build(sandbox, '--budget', '20', ...device);
  // As the page asks for its own language and theme.
  await page.goto(`${url}#lang=ru&theme=light`);
  await expect(page.locator('html')).toHaveAttribute('data-theme', 'light');
  await button(page, 'In English').click();
  await expect(page.locator('main')).toContainText('the move is left to Fairy-Max');
  const tree = await wholeTree(page);
  expect(tree.join()).toContain('left to the device');
  for (const { san } of report.moves) expect(tree.join()).toContain(` ${san} `);
});
