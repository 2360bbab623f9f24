import { expect, type Page } from '@playwright/test';

import { games } from './samples';
import { test, type Sandbox } from './sandbox';
import { addLine, button, choose, dragPiece, link } from './user';

const drill = (page: Page) => page.getByRole('region', { name: 'Practise' });

async function answer(page: Page, line: string, move: string) {
  await expect(drill(page).locator('.played')).toHaveText(line);
  await page.getByLabel('Your move').fill(move);
  await page.keyboard.press('Enter');
}

async function start(page: Page, sandbox: Sandbox, book: string) {
  sandbox.write('games.pgn', games());
  sandbox.write('a.pgn', book);
  sandbox.run('ingest', 'games.pgn');
  await page.goto((await sandbox.edit('a.pgn')).url);
  await link(page, 'Drill').click();
}

test('a miss comes back first, after a reload and an edit too', async ({ page, sandbox }) => {
  await start(page, sandbox, '1. e4 c5 {[%book]} 2. Nf3 d6 {[%book]} *');
  await answer(page, '1. e4', 'c5');
  await answer(page, '1. e4 c5 2. Nf3', 'Nc6');
  await expect(drill(page)).toContainText('Not Nc6: your move is d6.');
  await answer(page, '1. e4 c5 2. Nf3', 'd6');
  await expect(drill(page)).toContainText(
    /will come back soon.*Known1\s*To repeat1\s*Not seen yet0/,
  );

  await link(page, 'Edit').click();
  await addLine(page, '1. d4 d5');
  await link(page, 'Drill').click();
  await page.reload();
  await expect(drill(page)).toContainText(/Known1\s*To repeat1\s*Not seen yet1/);
  await answer(page, '1. e4 c5 2. Nf3', 'd6');
  await expect(drill(page)).toContainText(/you knew all of it.*Known2\s*To repeat0/);
});

test('replies are drawn by how often people play them', async ({ page, sandbox }) => {
  await page.addInitScript(() => (Math.random = () => Number(document.body?.dataset.draw ?? 0.5)));
  await start(page, sandbox, '1. e4 c5 {[%book]} *\n\n1. d4 d5 {[%book]} *');
  // 1. d4 has a fifth of the games.
  for (const [draw, reply] of Object.entries({ '0.19': '1. d4', '0.21': '1. e4' })) {
    await page.evaluate((draw) => (document.body.dataset.draw = draw), draw);
    await button(page, 'Next line').click();
    await expect(drill(page).locator('.played')).toHaveText(reply);
  }
});

test('an almanac and a PGN file are drilled by mouse', async ({ page, sandbox }) => {
  await start(page, sandbox, '1. e4 c5 *');
  await button(page, 'PGN file').click();
  await choose(page, 'A repertoire as PGN', 'mine.pgn', '1. c4 e5 2. g3 *');
  await expect(drill(page)).toContainText('Find your move.');
  await dragPiece(page, 'e2e4');
  await expect(drill(page)).toContainText('Not e4: your move is c4.');
  await dragPiece(page, 'c2c4');
  await expect(drill(page).locator('.played')).toHaveText('1. c4 e5');

  await link(page, 'Prepare').click();
  await button(page, 'Black').click();
  await page.getByLabel('Moves to know').fill('1');
  await link(page, 'Drill these').click();
  await answer(page, '1. e4', 'c5');
  await expect(drill(page)).toContainText('you knew all of it');
});

test('the player’s games are reviewed on the board, and the lapses drilled', async ({
  page,
  sandbox,
}) => {
  await start(page, sandbox, '1. e4 c5 {[%book]} 2. Nf3 d6 {[%book]} *');
  await button(page, 'My games').click();
  const game = (white: string, moves: string) =>
    `[White "${white}"]\n[Black "Me"]\n[Result "1-0"]\n\n${moves} 1-0\n\n`;
  await choose(
    page,
    /^Your games/,
    'mine.pgn',
    game('A', '1. e4 c5 2. Nf3 g5 3. Nxg5') + game('B', '1. b3 e5'),
  );
  await expect(page.getByLabel('Your name')).toHaveValue('Me');
  await button(page, 'Review the games').click();
  await expect(
    page.getByText('You left the repertoire in 1, and the opponent in 1.'),
  ).toBeVisible();
  await page.reload();
  await button(page, /You played g5 in place of d6/).click();
  await expect(page).toHaveURL(/play=e2e4,c7c5,g1f3&flip/);
  await expect(page.locator('.cg-shapes line')).toHaveCount(2);
  await button(page, 'Drill the forgotten moves').click();
  await button(page, 'Practise').click();
  await expect(drill(page).locator('.played')).toHaveText('1. e4 c5 2. Nf3');
});
