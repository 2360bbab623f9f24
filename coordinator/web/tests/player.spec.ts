// A player's first minute, and their own games.
import { expect } from '@playwright/test';

import { answer, drill, expectCounts, keepPgn, pgnFile, startWith } from './player';
import { test } from './sandbox';
import { button, enter, link, rowsOf } from './user';

const game = (white: string, black: string, moves: string) =>
  `[White "${white}"]\n[Black "${black}"]\n[Result "1-0"]\n\n${moves} 1-0\n\n`;

test('with no games, Explore shows the model’s moves and says where to get more', async ({
  page,
  sandbox,
}) => {
  sandbox.write('e4.pgn', '1. e4 *');
  sandbox.run('analyse', 'e4.pgn', '--nodes', '100000');
  const { predicted } = JSON.parse(sandbox.run('query', '--moves', 'e4', '--predict', '--json'));
  const { url, origin, headers } = await sandbox.serve();
  await page.goto(url);
  await enter(page, 'е4');
  const rows = rowsOf(page, 'Moves that a model expects');
  await expect(rows.first()).toContainText(
    `${predicted[0].san}${(100 * predicted[0].share).toFixed(1)}%`,
  );
  await expect(page.getByText(/no games yet.*built-in model expects/)).toBeVisible();
  await expect(link(page, 'database.lichess.org')).toBeVisible();
  await expect(link(page, 'github.com/lichess-org/chess-openings')).toBeVisible();

  // A deeper search of one line hides no line of a wider one, and the table stays where it is.
  await expect(page.locator('.pv')).toHaveCount(1);
  const top = (await rows.first().boundingBox())?.y;
  const line = { moves: 'e4' };
  await page.request.post(`${origin}/api/analyse`, { data: { line, nodes: 2000 }, headers });
  await page.reload();
  await expect(page.locator('.pv')).toHaveCount(3);
  expect((await rows.first().boundingBox())?.y).toBe(top);

  for (const language of ['RU', 'EN']) {
    await expect(page.locator('main')).not.toContainText(/--|\bcp\b|coordinator|координатор/i);
    await button(page, language).click();
  }
});

test('games of both colours in several files are reviewed, and the lapses drilled', async ({
  page,
  sandbox,
}) => {
  const { url } = await sandbox.serve();
  await startWith(page, url, 'Sicilian', '1. e4 c5 2. Nf3 d6 *');
  await button(page, 'New…').click();
  await keepPgn(page, 'Queen’s pawn', '1. d4 d5 2. c4 *');
  await button(page, 'My games').click();
  await page
    .getByLabel(/^Choose your games/)
    .setInputFiles([
      pgnFile('may.pgn', game('A', 'Me', '1. e4 c5 2. Nf3 g5') + game('B', 'Me', '1. b3 h5')),
      pgnFile('june.pgn', game('Me', 'A', '1. d4 d5 2. h4') + game('Me', 'C', '1. Ke2')),
    ]);
  await expect(page.getByLabel('Your name')).toHaveValue('Me');
  await button(page, 'Review the games').click();
  const found = page.getByRole('region', { name: 'My games' });
  await expect(found).toContainText(/As White: 1 .*Queen’s pawn.*As Black: 2 .*Sicilian/);
  await expect(found).toContainText(/Games that cannot be read: 1\..*june\.pgn/);
  await expect(found).not.toContainText(/\bcp\b/);

  await link(page, 'Explore').click();
  await page.reload();
  await link(page, 'Drill').click();
  await button(page, 'My games').click();
  await expect(rowsOf(page, 'Moves that you forgot')).toHaveCount(2);
  await button(page, /You played g5 in place of d6/).click();
  await expect(page).toHaveURL(/play=e2e4,c7c5,g1f3&flip/);
  await expect(page.locator('.cg-shapes line')).toHaveCount(2);
  await button(rowsOf(page, 'Replies that you had no answer to'), /^Add /).click();

  await button(page, 'Drill the forgotten moves').click();
  await expectCounts(page, 0, 1, 2);
  await answer(page, '1. e4 c5 2. Nf3', 'd6');
  await page.getByLabel('Your repertoires').selectOption('Queen’s pawn');
  await expect(drill(page).locator('.played')).toHaveText('1. d4 d5');
});
