import { expect } from '@playwright/test';

import { answer, drill, expectAsked, expectCounts, keepPgn, startWith } from './player';
import { games, OPENINGS } from './samples';
import { test } from './sandbox';
import { button, choose, downloadBy, dragPiece, enter, expectEntries, link, rowsOf } from './user';

const DAY_MS = 86_400_000;
/** Far from midnight, so that no day ends during a test. */
const NOON = new Date(2030, 5, 10, 12).getTime();

test.beforeEach(({ page }) => page.clock.setFixedTime(NOON));

/** Everyone plays 2... d6 and 3... cxd4, so those gain nothing, but 4... a6 behind them does. */
const NAJDORF = [
  ['e4 c5 Nf3 d6 d4 cxd4 Nxd4 a6', 20, 130],
  ['e4 c5 Nf3 d6 d4 cxd4 Nxd4 Nf6', 90, 60],
  ['e4 e5', 120, 30],
  ['d4 d5', 70, 10],
  ['d4 Nf6', 10, 70],
] as const;

const najdorfGames = () =>
  NAJDORF.flatMap(([moves, won, lost]) =>
    Array.from({ length: won + lost }, (_, n) => {
      const result = n < won ? '1-0' : '0-1';
      return `[White "${moves} ${n}"]\n[Black "B"]\n[Result "${result}"]\n\n${moves} ${result}\n\n`;
    }),
  ).join('');

test('an almanac that leaves moves to the player is drilled until nothing is unseen', async ({
  page,
  sandbox,
}) => {
  const deep = '1. e4 c5 2. Nf3 d6 3. d4 cxd4 4. Nxd4';
  sandbox.write('games.pgn', najdorfGames());
  sandbox.write('names.tsv', OPENINGS);
  sandbox.run('ingest', 'games.pgn', 'names.tsv');
  const { at } = await sandbox.serve();
  await page.goto(at('#/prepare?side=black&budget=3'));
  const rows = rowsOf(page, 'What to play');
  await expect(rows).toHaveText([/^1\. e4 c5/, /Nxd4 a6/, /^1\. d4 Nf6/]);
  await button(rows.first(), /./).click();
  await page.keyboard.press('ArrowRight');
  await page.keyboard.press('ArrowRight');
  await expect(page.getByText(/This turn is left to you.*with 2… d6/)).toBeVisible();
  await page.keyboard.press('ArrowDown');
  await expect(page).toHaveURL(/f3d4,a7a6&/);

  await button(page, 'Keep and drill…').click();
  await page.getByLabel('Name', { exact: true }).fill('Najdorf');
  await button(page, 'Keep and drill').click();
  await expectCounts(page, 0, 0, 3);
  await answer(page, '1. e4', 'с5');
  await expect(drill(page)).toContainText('✓ 1… c5');
  await expectAsked(page, deep);
  await expect(drill(page)).toContainText('B20 Sicilian <b>Defence</b>');
  await expect(drill(page)).toContainText('Played for you: 2… d6, 3… cxd4.');
  await answer(page, deep, 'Nf6');
  await expect(drill(page)).toContainText('Not Nf6: your move is a6.');
  await answer(page, deep, 'a6');
  await answer(page, '1. d4', 'Nf6');
  await answer(page, deep, 'a6');
  await expect(drill(page)).toContainText(/Done for today.*asked: 3.*first try: 2.*is tomorrow/);
  await expectCounts(page, 3, 0, 0);

  // Other settings and a later visit change nothing, and the work comes back when it is due.
  await page.clock.setFixedTime(NOON + 30 * DAY_MS);
  await page.goto(at('#/drill?speeds=rapid&budget=15'));
  await page.reload();
  await expect(page.getByLabel('Your repertoires')).toHaveText('Najdorf · 3 for today');
  await expectAsked(page, deep);

  await button(page, 'My games').click();
  const game = '[White "A"]\n[Black "Me"]\n\n1. e4 c5 2. Nf3 d6 3. d4 Nf6 *';
  await choose(page, /^Choose your games/, 'mine.pgn', game);
  await button(page, 'Review the games').click();
  await expect(rowsOf(page, 'Turns that the repertoire leaves to you')).toHaveCount(1);
  await page.getByText('All the games (1)').click();
  await expect(page.getByText('You chose 3… Nf6, at a turn that is left to you.')).toBeVisible();
});

test('a book’s moves are kept as they were, and the commonest come first', async ({
  page,
  sandbox,
}) => {
  sandbox.write('games.pgn', games());
  sandbox.write('a.pgn', '1. d4 d5 {[%book]} *\n\n1. e4 c5 {[%book]} *');
  sandbox.run('ingest', 'games.pgn');
  await page.goto((await sandbox.edit('a.pgn')).url);
  await link(page, 'Drill').click();
  await button(page, 'From a book').click();
  await button(page, 'Keep and drill').click();
  await answer(page, '1. e4', 'c5');
  await answer(page, '1. d4', 'e6');

  await link(page, 'Edit').click();
  await button(page, 'Remove 1. e4 c5').click();
  await expectEntries(page, 1);
  await link(page, 'Drill').click();
  await page.reload();
  await expectCounts(page, 1, 1, 0);
  // The clock goes back by days.
  await page.clock.setFixedTime(NOON - 5 * DAY_MS);
  await answer(page, '1. d4', 'd5');
  await answer(page, '1. e4', 'c5');
  await expect(drill(page)).toContainText('Done for today');
});

test('a repertoire is changed, downloaded, and brought back with its progress', async ({
  page,
  sandbox,
}) => {
  const { url } = await sandbox.serve();
  await startWith(page, url, 'English', '1. c4 e5 (1... c5 2. Nf3 d6 3. d4) 2. g3 *');
  await expectAsked(page, 'Starting position');
  await dragPiece(page, 'c2c4');
  await expectCounts(page, 1, 0, 3);

  await button(page, 'Repertoire').click();
  const rows = rowsOf(page, 'The repertoire’s moves');
  await button(page, 'Remove 2. Nf3').click();
  await button(page.getByRole('dialog'), 'Remove 2. Nf3').click();
  await enter(page, '1. c4 е6 2. Кc3');
  await button(page, 'Add to the repertoire').click();
  await button(page, 'Rename').click();
  await page.getByLabel('Name', { exact: true }).fill('Mine "1"');
  await page.keyboard.press('Enter');
  const moves = [/^1\. c4in \d+ days/, /2\. g3new/, /^1\. c4 e6 2\. Nc3new/];
  await expect(rows).toHaveText(moves);
  const pgn = await downloadBy(page, button(page, 'Download PGN'));
  const backup = await downloadBy(page, button(page, 'Download a backup'));

  await page.evaluate(() => localStorage.clear());
  await page.reload();
  await choose(page, 'From a backup', 'a.json', backup.replace('c2c4', 'c2c5'));
  await expect(page.getByRole('status')).toContainText('a.json is not a backup');
  await choose(page, 'From a backup', 'a.json', backup);
  await expect(page.getByLabel('Your repertoires')).toHaveText('Mine "1" · 2 for today');
  await button(page, 'New…').click();
  await keepPgn(page, 'Again', pgn);
  await button(page, 'Repertoire').click();
  await expect(rows).toHaveText(moves);
  await button(page, 'Delete').click();
  await button(page.getByRole('dialog'), 'Delete').click();
  await expect(page.getByLabel('Your repertoires')).toHaveText('Mine "1" · 2 for today');
});

test('what an earlier page stored carries over, and only marked moves are asked', async ({
  page,
  sandbox,
}) => {
  const card = (fen: string, uci: string, moves: string, days: number) => {
    const [last_review, due] = [-3, days].map((n) => new Date(NOON + n * DAY_MS).toISOString());
    const counts = { elapsed_days: 0, scheduled_days: 0, learning_steps: 1, reps: 1, lapses: 0 };
    const memory = { due, last_review, stability: 2.3, difficulty: 2.1, state: 1, ...counts };
    return {
      [`${fen} ${uci}`]: { fen: `${fen} 0 1`, uci, line: { moves }, missed: false, memory },
    };
  };
  const stored = {
    cards: {
      ...card('rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq -', 'c7c5', 'e2e4', 9),
      ...card('rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq -', 'd2d4', '', -2),
    },
    repertoire: {
      name: 'black.pgn',
      text: '{[%repertoire black]} 1. e4 c5 2. Nf3 d6 {[%nobook]} 3. Bb5+ Bd7 *',
    },
  };
  await page.goto((await sandbox.serve()).url);
  await page.evaluate((all) => {
    for (const [name, value] of Object.entries(all))
      localStorage.setItem(`tabiya.${name}.1`, JSON.stringify(value));
  }, stored);
  await page.reload();
  await link(page, 'Drill').click();
  await answer(page, 'Starting position', 'd4');
  await button(page, 'Go on with “black”').click();
  await expectCounts(page, 1, 0, 1);
});

test('a day brings twenty new moves, and more on request', async ({ page, sandbox }) => {
  // Pawns go forward in turn, and White has the first and the last of 41 half-moves.
  const ranks = ['3', '6', '4', '5'];
  const pawns = [0, 2].flatMap((step) =>
    [...'abcdefgh'].map((file) => `${file}${ranks[step]} ${file}${ranks[step + 1]}`),
  );
  const moves = [...pawns, 'Ra2 Ra7', 'Rhh2 Rhh7', 'Rab2 Rab7', 'Rhg2 Rhg7', 'Kf2'];
  await startWith(page, (await sandbox.serve()).url, 'Long', `${moves.join(' ')} *`);
  await expect(drill(page)).toContainText('Left for today: 20');
  const promptAfterPause = async () => {
    await page.clock.runFor(500);
    return drill(page).textContent();
  };
  for (const pair of moves.slice(0, 20)) {
    await expect.poll(promptAfterPause, { intervals: [10] }).toContain('Can you find it?');
    await page.getByLabel('Your move').fill(pair.split(' ')[0] ?? '');
    await page.keyboard.press('Enter');
  }
  await expect(drill(page)).toContainText('More new moves come tomorrow.');
  await button(page, 'Learn more moves now').click();
  await expect(drill(page)).toContainText('Left for today: 1');
});
