import { expect } from '@playwright/test';

import { games, OPENINGS } from './samples';
import { test } from './sandbox';
import {
  button,
  downloadBy,
  drag,
  dragPiece,
  enter,
  expectEntries,
  link,
  notation,
  rowsOf,
} from './user';

test.beforeEach(({ sandbox }) => {
  sandbox.write('games.pgn', games());
  sandbox.write('names.tsv', OPENINGS);
  sandbox.write('a.pgn', '1. e4 c5 { [%book] } *');
  sandbox.run('ingest', 'games.pgn', 'names.tsv');
});

test('Explore shows games, scores and the book, at an address that can be shared', async ({
  page,
  context,
  sandbox,
}) => {
  const server = await sandbox.edit('a.pgn');
  await page.goto(server.url);
  await page.getByRole('link', { name: 'Explore' }).click();
  const rows = rowsOf(page, 'Moves played');
  // Backed-up scores take short searches, whose scores the next position then shows.
  await expect(rows).toHaveText([/^e480%400.*\d\.\d%/, /^d420%100.*\d\.\d%/]);
  await drag(page, 'e2e4');
  await expect(rows).toHaveText([
    /^e563%250.*\d\.\d%[+−]?\d\.\d\d$/,
    /^c538%150.*\d\.\d%[+−]?\d\.\d\dIn the book$/,
  ]);
  await expect(rows.last().getByRole('img', { name: '27% / 13% / 60%' })).toBeVisible();
  const engine = page.getByRole('region', { name: 'Engine' });
  const depth = async () =>
    Number((await rows.first().getByTitle(/depth/i).getAttribute('title'))?.replace(/\D/g, ''));
  const shallow = await depth();
  await expect(engine.locator('.pv')).toHaveCount(1);
  await button(page, 'Analyse').click();
  await expect(engine.locator('.pv')).toHaveCount(3);
  await expect(engine).toContainText(/Stockfish.*depth/);
  expect(await depth()).toBeGreaterThan(shallow);
  await page.reload();
  await button(page, 'Go deeper').click();
  await button(page, 'Stop').click();

  await rows.last().click();
  await expect(page.getByRole('heading', { name: 'B20 Sicilian <b>Defence</b>' })).toBeVisible();
  await page.keyboard.press('ArrowUp');
  await page.getByText('Filters').click();
  await button(page, 'Rapid').click();
  await button(page, '2000').click();
  await expect(rows).toHaveText([/^d4100%100/]);
  await enter(page, 'd4');

  const other = await context.newPage();
  await other.goto(server.at(page.url()));
  await expect(rowsOf(other, 'Moves played')).toHaveText([/^d5100%100/]);
  await expect(other.getByText('2000 · Rapid')).toBeVisible();
  await other.getByText('Filters').click();
  await other.getByLabel('Since').fill('2026');
  await other.keyboard.press('Enter');
  await expect(other.getByText('No games go on from here.')).toBeVisible();
});

test('the board takes a FEN, PGN, castling and promotion, and refuses nonsense', async ({
  page,
  context,
  sandbox,
}) => {
  const { at } = await sandbox.serve();
  await page.goto(at('#/explore?play=e2e5'));
  await expect(page.getByRole('status')).toContainText('“e2e5” is not a legal move here.');
  await context.grantPermissions(['clipboard-read', 'clipboard-write']);
  await page.evaluate(() =>
    navigator.clipboard.writeText('[Event "?"]\r\n\r\n1. e4 e5 (1... c5)\r\n2. Nf3 *'),
  );
  await page.keyboard.press('Control+v');
  await expect(page).toHaveURL(/play=e2e4,e7e5,g1f3$/);
  await page.keyboard.press('ArrowLeft');
  await page.keyboard.press('Shift+ArrowDown');
  await expect(page).toHaveURL(/play=e2e4,c7c5$/);

  await enter(page, '4k3/8/8/8/8/8/p7/4K2R w K - 0 1');
  await drag(page, 'e1g1');
  await dragPiece(page, 'a2a1');
  await button(page, 'Knight').click();
  await page.reload();
  await expect(notation(page)).toHaveText('1. O-Oa1=N');
  await page.getByLabel('Move, FEN or PGN').fill('8/8/8/8/8/8/8/8 w - - 0 1');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('status')).toContainText('is not the FEN of a legal position');
});

test('Prepare follows the budget, marks a trap and downloads PGN', async ({ page, sandbox }) => {
  await page.goto((await sandbox.serve()).at('#/prepare'));
  const rows = rowsOf(page, 'What to play');
  await expect(rows.filter({ hasText: 'Nxe5 trap' })).toContainText('Best met by 3... Nxe5');
  await expect(page.locator('.curve')).toContainText(/Extra points in 100 games.*Moves known/);
  await expect(page.getByText(/Only \d of 10 moves were found/)).toBeVisible();
  await page.getByLabel('Moves to know').fill('1');
  await expect(rows).toHaveCount(1);
  await button(rows, /Nxe5 trap/).click();
  await expect(page.locator('.cg-shapes line')).toHaveAttribute('stroke', '#882020');
  await page.keyboard.press('ArrowRight');
  await expect(page).toHaveURL(/b8c6,f3e5&/);
  const { held_out } = JSON.parse(
    sandbox.run('almanac', '--side', 'white', '--budget', '1', '--json'),
  );
  await expect(page.locator('.sentence')).toContainText(
    `${Math.abs(100 * held_out.high).toFixed(1)}`,
  );
  expect(await downloadBy(page, button(page, 'Download PGN'))).toMatch(/3\. Nxe5\s\{[^}]*A\strap/);

  await button(page, 'Black').click();
  await expect(rows).toHaveText([/1\. e4 c5/]);
});

test('Watch shows runs, workers, schedules and releases', async ({ page, sandbox }) => {
  sandbox.write(
    'tabiya.toml',
    '[recipes.nightly]\nschedule = "0 3 29 2 *"\nbudget = 4\nnodes = 2000\nvariety = 0\n',
  );
  const { at, origin, headers } = await sandbox.serve('--config', 'tabiya.toml');
  await page.goto(at('#/watch'));
  const panel = (name: string) => page.getByRole('region', { name });
  await expect(panel('Workers')).toContainText('embedded');
  await expect(panel('Schedules')).toContainText(/nightly.*0 3 29 2 \*.*Next run.* UTC/);

  const position = 'rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1';
  const searches = [{ position, effort: { depth: 99 }, lines: 1, only: [] }];
  await page.request.post(`${origin}/api/operations/analyse`, { data: { searches }, headers });
  await expect(panel('Runs')).toContainText(/running.*Stage 1: analysing.*0 \/ 1 searches/);
  await button(panel('Runs'), 'Cancel').click();
  await button(page, 'Cancel the run').click();
  await expect(panel('Runs')).toContainText('cancelled');

  await button(page, 'Rebuild now').click();
  await expect(panel('Runs')).toContainText('#2 Rebuild nightly');
  await panel('Releases').getByText('nightly #1').click();
  await expect(rowsOf(page, 'Changes')).toHaveCount(4);
  expect(await downloadBy(page, button(page, 'debut_book.c'))).toContain('debut_book_size = 4;');
  await button(page, 'Open in the editor').click();
  await expectEntries(page, 4);
});

test('a run with no worker says that it waits, and shows no ETA', async ({ page, sandbox }) => {
  await page.goto((await sandbox.serve('--workers', '0')).at('#/build'));
  await button(page, 'Build a book').dblclick();
  await expect(page.getByRole('region', { name: 'This run' })).toContainText(
    /book\.json · Black · entries: 1,500\s*waiting/,
  );
  await expect(page.getByRole('region', { name: 'Runs' }).getByRole('listitem')).toHaveCount(1);
  await expect(page.getByText(/about .* left/)).toBeHidden();
});

test('a diff from a root opens its own position, and a mended recipe loses its error', async ({
  page,
  sandbox,
}) => {
  sandbox.write('tabiya.toml', '[recipes.rooted]\nroots = "roots.epd"\nbudget = 2\nnodes = 2000\n');
  await page.goto((await sandbox.serve('--config', 'tabiya.toml')).at('#/watch'));
  await expect(page.getByRole('alert')).toContainText('roots.epd');
  const root = 'rnbqkbnr/pppp1ppp/4p3/8/8/1P6/P1PPPPPP/RNBQKBNR w KQkq -';
  sandbox.write('roots.epd', root);
  await expect(page.getByRole('alert')).toBeHidden();
  await button(page, 'Rebuild now').click();
  await button(page, 'RU').click();
  await page.getByText('rooted #1').click();
  await button(
    rowsOf(page, 'Изменения').first(),
    new RegExp(`^${root}.*заслуживает места`),
  ).click();
  await expect(page).toHaveURL(/explore\?fen=rnbqkbnr\/pppp1ppp\/4p3.*&play=\w+/);
});

test('every view fits a phone, in Russian and the light theme', async ({ page, sandbox }) => {
  await page.setViewportSize({ width: 360, height: 740 });
  await page.goto((await sandbox.edit('a.pgn')).url);
  await button(page, 'RU').click();
  await button(page, 'Сменить тему').click();
  await page.reload();
  await expect(page.locator('html')).toHaveCSS('background-color', 'rgb(237, 235, 233)');
  for (const name of ['Анализ', 'Подготовка', 'Тренинг', 'Сборка', 'Редактор', 'Задачи']) {
    await link(page, name).click();
    await expect(link(page, name)).toHaveAttribute('aria-current', 'page');
    await expect(page.locator('table, form, .figures, .starters').first()).toBeVisible();
    const cutOff = await page
      .locator('button, input, select, table')
      .evaluateAll((all) =>
        all
          .filter((one) => one.getBoundingClientRect().right > innerWidth)
          .map((one) => one.outerHTML),
      );
    expect(cutOff).toEqual([]);
  }
});
