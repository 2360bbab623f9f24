import { expect, type Page } from '@playwright/test';

import { games, hex, largeSession, sessionOf, TABLE_HEADER, type Session } from './samples';
import { test, type Sandbox } from './sandbox';
import { addLine, button, choose, enter, expectEntries, notation, openTab, rowsOf } from './user';

const SMALL = sessionOf('e4 c5', 'e4 c5 Nf3 d6', 'e4 c5 Nf3 d6 d4 cxd4');

async function open(page: Page, sandbox: Sandbox, session: Session, ...flags: string[]) {
  sandbox.write('a.json', JSON.stringify(session));
  sandbox.write('table.h', TABLE_HEADER);
  const server = await sandbox.edit('a.json', '--zobrist', 'table.h', ...flags);
  await page.goto(server.url);
  await expectEntries(page, session.book.length);
  return server;
}

test('a losing move and stranded entries are warned of first', async ({ page, sandbox }) => {
  await open(page, sandbox, SMALL);
  await enter(page, '1. d4 g5');
  await button(page, 'Add line').click();
  await expect(page.getByRole('dialog')).toContainText(/1\. d4 g5 Loses \d+\.\d\d pawns against/);
  await button(page, 'Cancel').click();
  await expectEntries(page, 3);

  await enter(page, '1. e4 e5');
  await button(page, 'Add line').click();
  await expect(page.getByRole('dialog')).toContainText('no game will reach any more: 2');
  await button(page, 'Go on, remove them').click();
  await expect(rowsOf(page, 'Entries')).toHaveText([/1\. e4 e5/]);
  await button(page, 'Undo').click();
  await expectEntries(page, 3);
  await button(page, 'Add as alternative').click();
  await expectEntries(page, 4);

  await button(page, 'Previous move').click();
  await page.getByLabel('Weight of c5').fill('3');
  await page.keyboard.press('Enter');
  await expect(page.locator('.here')).toContainText(/75%/);
  await openTab(page, 'Verify');
  await expect(page.locator('details', { hasText: 'Positions with several moves' })).toContainText(
    /1\. e4 c5.*Also: 1\. e4 e5/,
  );
  await enter(page, 'c5');
  await button(page, 'Add line').click();
  await expectEntries(page, 3);

  await enter(page, '1. a4 f6 2. e4 g5 3. d4');
  await button(page, /add the engine’s/).click();
  await expect(page.getByRole('dialog')).toContainText('2. e4 g5 Allows mate in 1');
  await button(page, 'Cancel').click();
  await enter(page, 'rnbqkbnr/ppppp1pp/8/5p2/2PP4/8/PP2PPPP/RNBQKBNR b KQkq - 0 2');
  await enter(page, 'Nf6');
  await button(page, 'Add line').click();
  await expect(page.getByRole('dialog')).toContainText('New entries that no game reaches: 1.');
});

test('a move is unchecked until an engine has seen it', async ({ page, sandbox }) => {
  const server = await open(page, sandbox, SMALL, '--workers', '0');
  await addLine(page, '1. d4 g5');
  await expect(page.locator('.notices .warn')).toContainText('Not checked by the engine: 1.');
  await expect(rowsOf(page, 'Entries').last()).toContainText('unchecked');
  await server.kill();
  await sandbox.edit('a.json', '--zobrist', 'table.h', '--port', new URL(server.url).port);
  await button(page, 'Check them').click();
  await expect(page.getByRole('status')).toContainText(/1\. d4 g5: Loses \d+\.\d\d pawns/);
  await expect(rowsOf(page, 'Entries').last()).toContainText(/g5Pinnedloses \d\.\d\d pawns$/);
});

test('an engine that crashes is no approval @unix', async ({ page, sandbox }) => {
  const answers = 'uci) echo "id name Frail"; echo uciok;; isready) echo readyok;; go*) exit 1;;';
  sandbox.write(
    'engine',
    `#!/bin/sh\nwhile read -r line; do case $line in ${answers} esac; done\n`,
  );
  sandbox.exec('chmod', '+x', 'engine');
  await open(page, sandbox, SMALL, '--engine', './engine');
  await enter(page, '1. d4 d5');
  await button(page, 'Add line').click();
  await expect(page.getByRole('dialog')).toContainText('Not checked by the engine: 1.');
  await button(page, 'Add anyway').click();
  await expect(rowsOf(page, 'Entries').last()).toContainText('unchecked');
});

test('a move that is left to the device is marked, and is no gap', async ({ page, sandbox }) => {
  sandbox.write('a.pgn', '1. e4 Nc6 {[%device]} 2. d4 d5 {[%book 1]} *');
  sandbox.run('book', 'convert', 'a.pgn', 'a.json');
  await page.goto((await sandbox.edit('a.json')).url);
  await expectEntries(page, 1);
  await enter(page, '1. e4');
  const here = page.locator('.here');
  await expect(here.getByRole('button')).toHaveText([/Nc6.*The device finds this move by itself/]);
});

test('the likeliest gap is filled with one click', async ({ page, sandbox }) => {
  sandbox.write('games.pgn', games());
  sandbox.run('ingest', 'games.pgn');
  await open(page, sandbox, sessionOf('d4 d5'));
  await openTab(page, 'Gaps');
  const first = rowsOf(page, 'Gaps').first();
  await expect(first).toHaveText(/%1\. e4Fill/);
  await button(first, 'Fill').click();
  await expect(page.getByRole('status')).toContainText('Added: 1. e4 ');
  await expect(first).not.toHaveText(/%1\. e4Fill/);
  await expectEntries(page, 2);
});

test('PGN is stepped through and added, and a line removed, with no engine', async ({
  page,
  sandbox,
}) => {
  await open(page, sandbox, SMALL, '--workers', '0');
  const pgn =
    '[White "<u>A</u>"]\n\n1. d4 d5 {<b>solid</b>} 2. c4 (2. Bf4 c5) e6 3. Nc3 Nf6 *\n\n1. c4 e5 *';
  await page
    .getByLabel('Open PGN')
    .setInputFiles({ name: 'a.pgn', mimeType: 'text/plain', buffer: Buffer.from(pgn) });
  await expect(notation(page)).toContainText('<b>solid</b>');
  await expect(page.getByLabel('Game', { exact: true })).toContainText('<u>A</u>');
  await button(page, 'To the end').click();
  await page.keyboard.press('ArrowLeft');
  await expect(page).toHaveURL(/play=d2d4,d7d5,c2c4,e7e6,b1c3$/);
  await enter(page, '2. Nf3 Nf6');

  await button(page, 'Add from PGN…').click();
  await page.getByLabel('Up to move').fill('2');
  await button(page, 'Add').click();
  await expect(page.getByRole('status')).toContainText('Added: 5. Not checked by the engine: 5.');
  await openTab(page, 'Lines');
  await button(page, /^Remove 1\. c4 \[/).click();
  await expectEntries(page, 7);
  await openTab(page, 'Verify');
  await expect(page.getByText('No faults.')).toBeVisible();

  const fen = 'rnbqkbnr/pp2pppp/3p4/8/3NP3/8/PPP2PPP/RNBQKB1R b KQkq - 0 4';
  await choose(page, 'Open PGN', 'b.pgn', `[FEN "${fen}"]\n\n4... Nf6 5. Nc3 a6 6. Be3 e5 *`);
  await expect(notation(page)).toContainText('Be3');
  await button(page, 'Add from PGN…').click();
  await page.getByLabel('Up to move').fill('5');
  await button(page, 'Add').click();
  await expect(page.getByRole('status')).toContainText('Added: 2.');
});

test('a line is added and saved by keyboard alone', async ({ page, sandbox }) => {
  await open(page, sandbox, SMALL);
  await page.keyboard.press('m');
  await page.keyboard.type('d4\nnf6\n');
  await page.keyboard.press('Escape');
  await page.keyboard.press('a');
  await expectEntries(page, 4);

  const remove = button(page, 'Remove 1. e4 c5');
  while (!(await remove.evaluate((self) => self.matches(':focus'))))
    await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');
  await expect(button(page, 'Cancel')).toBeFocused();
  await page.keyboard.press('Escape');
  await expect(remove).toBeFocused();
  await page.keyboard.press('Control+s');
  await expect(page.getByRole('status')).toContainText('Wrote');
  expect((JSON.parse(sandbox.read('a.json')) as Session).book).toEqual([
    ...SMALL.book,
    ...sessionOf('d4 Nf6').book,
  ]);
});

test('a book of 100,000 entries is paged, searched and edited', async ({ page, sandbox }) => {
  const session = largeSession(100_000);
  await open(page, sandbox, session, '--workers', '0');
  await button(page, 'Last page').click();
  await expect(page.getByText('99,951–100,000 of 100,000')).toBeVisible();
  await page.getByLabel('Search entries').fill(hex(session.book[77_777]?.[0] ?? 0));
  await expect(rowsOf(page, 'Entries')).toHaveCount(1);
  await button(rowsOf(page, 'Entries'), /^Remove/).click();
  await expectEntries(page, 99_999);
  await addLine(page, '1. e4 a6 2. Ke2 e5');
  await expectEntries(page, 100_000);
});
