// Phones, proxies, Back, double clicks and assistive technology.
import { AxeBuilder } from '@axe-core/playwright';
import { expect, type Page } from '@playwright/test';

import { behindProxy } from './proxy';
import { games } from './samples';
import { test } from './sandbox';
import {
  button,
  enter,
  expectEntries,
  link,
  notation,
  openTab,
  rowsOf,
  signIn,
  tapPiece,
} from './user';

test.beforeEach(({ sandbox }) => {
  sandbox.write('games.pgn', games());
  sandbox.write('a.pgn', '1. e4 c5 { [%book] } *');
  sandbox.run('ingest', 'games.pgn');
});

test('Back, a reload and a shared address keep the moves and their variations', async ({
  page,
  context,
  sandbox,
}) => {
  const server = await sandbox.serve();
  await page.goto(server.url);
  await enter(page, '1. e4 e5 {open} 2. Nf3 Nc6');
  await enter(page, '3. Bb5 a6 (3... Nf6) 4. Ba4');
  await enter(page, '4. d4 d5 (4... f6)');
  const all = /Bb5a6\s*3… Nf6\s*4\. Ba4\s*4\. d4d5\s*4… f6/;
  await expect(notation(page)).toHaveText(all);
  await link(page, 'Prepare').click();
  await button(rowsOf(page, 'What to play').first(), /./).click();
  await page.goBack();
  await page.goBack();
  await page.goBack();
  await expect(page).toHaveURL(/explore.*play=.*b5a4$/);
  await page.reload();
  await expect(notation(page)).toContainText('open');
  const other = await context.newPage();
  await other.goto(server.at(page.url()));
  await expect(notation(other)).toHaveText(all);

  await enter(other, '1. e4 e5 2. Nc3 Nc6');
  await other.getByLabel('Move, FEN or PGN').fill('Ne2');
  await other.keyboard.press('Enter');
  await expect(other.getByRole('status')).toContainText(/Type one of N[cg]e2, N[cg]e2/);
});

test('a reload keeps the comments, though the address changes while it loads', async ({
  page,
  sandbox,
}) => {
  await page.goto((await sandbox.serve()).url);
  await enter(page, '1. e4 e5 {open} 2. Nf3 Nc6');
  const loaded = page.waitForEvent('load');
  await page.evaluate(() => {
    location.reload();
    document.body.dispatchEvent(new KeyboardEvent('keydown', { code: 'ArrowLeft', bubbles: true }));
  });
  await loaded;
  await expect(notation(page)).toContainText('open');
});

test('a double click does one thing', async ({ page, sandbox }) => {
  await page.goto((await sandbox.edit('a.pgn')).url);
  await button(page, 'Remove 1. e4 c5').dblclick();
  await expect(page.getByRole('status')).toHaveText('Removed: 1.');
  await link(page, 'Explore').click();
  await rowsOf(page, 'Moves played').first().dblclick({ delay: 150 });
  await expect(rowsOf(page, 'Moves played').first()).toContainText('e5');
  await expect(page).toHaveURL(/play=e2e4$/);
});

test.describe('on a phone', () => {
  test.use({ viewport: { width: 390, height: 720 }, hasTouch: true, isMobile: true });

  test('the board and its moves are in sight together, and work by touch', async ({
    page,
    sandbox,
  }) => {
    await page.goto((await sandbox.edit('a.pgn')).url);
    const inSight = async (other: ReturnType<Page['locator']>) => {
      await expect(page.locator('cg-board')).toBeInViewport({ ratio: 1 });
      await expect(other).toBeInViewport({ ratio: 0.9 });
    };
    await tapPiece(page, 'd2d4');
    await tapPiece(page, 'd7d5');
    await button(page, 'Add line').tap();
    await expect(page.getByRole('status')).toContainText('Added: 1. d4 d5.');
    await inSight(notation(page));
    const [content, notice] = await Promise.all(
      ['.page', '.notices'].map((part) => page.locator(part).boundingBox()),
    );
    expect(content?.height).toBeLessThanOrEqual(notice?.y ?? 0);

    await link(page, 'Explore').tap();
    await button(page, 'To the start').tap();
    await inSight(rowsOf(page, 'Moves played').first());
    await link(page, 'Prepare').tap();
    await expect(page.getByText(/^traps: /)).toBeVisible();
    const last = rowsOf(page, 'What to play').last();
    await last.evaluate((row) => row.scrollIntoView());
    await button(last, /./).tap();
    await inSight(last);
  });
});

test.describe('behind a proxy', () => {
  test.use({ ignoreHTTPSErrors: true });

  test('an edit outlasts a wrong token and a lost coordinator', async ({ page, sandbox }) => {
    const [read, admin] = ['r'.repeat(16), 'a'.repeat(16)];
    const tokens = ['--read-token', read, '--admin-token', admin];
    const server = await sandbox.serve(...tokens);
    sandbox.run('edit', 'a.pgn', '--no-browser', '--port', '0');
    await page.goto(`${await behindProxy(sandbox, server.origin)}#/edit`);
    await button(page.getByRole('dialog'), 'Close').click();
    await button(page, 'Sign in').click();
    await signIn(page, read);
    await expectEntries(page, 1);

    await server.kill();
    await expect(page.getByRole('alert')).toContainText('does not answer');
    await enter(page, 'd4 d5');
    await button(page, 'Add line').click();
    await sandbox.serve(...tokens, '--http', new URL(server.url).host);
    await signIn(page, 'wrong');
    await expect(page.getByRole('dialog')).toContainText('does not know this token');
    await signIn(page, admin);
    await expectEntries(page, 2);
    await expect(page.getByRole('alert')).toBeHidden();
    await button(page, 'Sign out').click();
    await expect(page.getByRole('dialog')).toContainText('needs its read token');
  });
});

test('axe finds nothing serious in any view or theme', async ({ page, sandbox }) => {
  await page.goto((await sandbox.edit('a.pgn')).url);
  const check = async () => {
    await expect(page.locator('[aria-busy=true]')).toHaveCount(0);
    for (const theme of ['dark', 'light']) {
      await page.evaluate((theme) => (document.documentElement.dataset.theme = theme), theme);
      const axe = new AxeBuilder({ page }).setLegacyMode();
      const { violations } = await (
        theme === 'dark' ? axe : axe.withRules('color-contrast')
      ).analyze();
      const serious = violations.filter(
        ({ impact }) => impact === 'serious' || impact === 'critical',
      );
      expect(
        serious.flatMap(({ id, nodes }) =>
          nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`),
        ),
      ).toEqual([]);
    }
  };
  await enter(page, 'e4');
  await openTab(page, 'Worth');
  await check();
  const views = {
    Explore: 'Moves played',
    Prepare: 'What to play',
    Drill: 'A new repertoire',
    Build: 'Size',
    Watch: 'Workers',
  };
  for (const [name, part] of Object.entries(views)) {
    await link(page, name).click();
    await expect(page.getByLabel(part, { exact: true })).toBeVisible();
    await check();
  }
  await page.locator('main').evaluate((main) => {
    main.innerHTML = ['good', 'warn', 'bad']
      .map((kind) => `<p class="card"><span class="tag ${kind}">${kind}</span></p>`)
      .join('');
  });
  await check();
});
