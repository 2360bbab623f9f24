// From nothing to flash, with no terminal but for the compiler.
import { readdirSync } from 'node:fs';

import { expect } from '@playwright/test';

import { buildSmall, unzip } from './maker';
import { games } from './samples';
import { test } from './sandbox';
import { addLine, button, choose, enter, expectEntries, link, openTab, rowsOf } from './user';

/** Prints the book's answer to the double step of a file's pawn, as a firmware would look it up. */
const FIRMWARE = `#include <stdio.h>
#include "tabiya_probe.h"
int main(int count, char **words) {
  tabiya_position position = {{4, 2, 3, 5, 6, 3, 2, 4}, 1, 15, 0};
  int pawn = words[count - 1][0] - 'a';
  for (int file = 0; file < 8; file++) {
    position.board[file == pawn ? 24 + file : 8 + file] = TABIYA_PAWN;
    position.board[48 + file] = TABIYA_PAWN + TABIYA_BLACK;
    position.board[56 + file] = position.board[file] + TABIYA_BLACK;
  }
  uint16_t move = tabiya_probe(&position, 0, 0, 0);
  int from = TABIYA_FROM(move), to = TABIYA_TO(move);
  printf("%c%d%c%d", 'a' + from % 8, 1 + from / 8, 'a' + to % 8, 1 + to / 8);
}
`;

test('a book is built, edited, rebuilt, exported and probed in C', async ({ page, sandbox }) => {
  await page.goto((await sandbox.serve()).url);
  await link(page, 'Add games.').click();
  await choose(page, /^PGN files/, 'games.pgn', games());
  await button(page, 'Add to the store').click();
  await expect(page.getByText('Games in the store: 500.')).toBeVisible();
  await link(page, 'Build a book').click();
  await page.getByLabel('Size', { exact: true }).fill('8');
  await page.getByLabel('Layout in flash').selectOption('packed');
  await buildSmall(page, 'Build a book');
  await expect(page.getByText('It took no edits')).toBeVisible();

  await link(page, 'Open in the editor').click();
  await expect(page.getByText('Elo, forecast')).toBeVisible();
  await addLine(page, '1. h4 d5');
  await link(page, 'Rebuild with the edits…').click();
  await expect(page.getByLabel('Size', { exact: true })).toHaveValue('8');
  await buildSmall(page, 'Rebuild with the edits');
  await expect(page.getByText('It took the edits of book.json (pins: 1, bans: 0')).toBeVisible();
  await unzip(page, sandbox, 'built');
  expect(sandbox.read('built/report.html')).toContain('<html');

  await link(page, 'Open in the editor').click();
  await expectEntries(page, 8);
  await addLine(page, '1. a4 e5');
  await unzip(page, sandbox, 'edited');
  sandbox.write('main.c', FIRMWARE);
  const sources = readdirSync(sandbox.path('edited')).filter((name) =>
    /^(tabiya_(probe|table)|.*_packed)\.c$/.test(name),
  );
  sandbox.exec(
    'gcc',
    '-Wall',
    '-Werror',
    '-Iedited',
    'main.c',
    ...sources.map((name) => `edited/${name}`),
    '-o',
    'probe',
  );
  expect([sandbox.exec('./probe', 'h'), sandbox.exec('./probe', 'a')]).toEqual(['d7d5', 'e7e5']);
});

test('a match with a device on offer gives the book its Elo, until it is edited @unix', async ({
  page,
  sandbox,
}) => {
  sandbox.write('a.pgn', '1. e4 c5 { [%book] } *');
  await page.goto((await sandbox.edit('a.pgn', '--device', 'max=/usr/games/fairymax')).url);
  await openTab(page, 'Worth');
  await link(page, 'Play a match…').click();
  await page.getByLabel('Device').selectOption('max');
  await page.getByLabel('Its depth').fill('1');
  await page.getByLabel('Games with the book').fill('4');
  await button(page, 'Play a match').click();
  await link(page, 'Open in the editor').click();
  await expect(page.locator('.figures')).toContainText(
    /Elo, measured.*very likely .* to .*Book moves a game.*Flash8 /,
  );
  await addLine(page, '1. d4 d5');
  await expect(page.getByText('The book has changed since')).toBeVisible();
});

test('the page follows a rebuild from the command line, and exports every source', async ({
  page,
  sandbox,
}) => {
  const build = (budget: string) =>
    sandbox.run(
      'build',
      '--out',
      'book',
      '--format',
      'packed',
      '--nodes',
      '2000',
      '--budget',
      budget,
    );
  const packed = (moves: string) =>
    sandbox.run('book', 'probe', 'book/debut_book_packed.c', '--moves', moves, '--json');
  build('6');
  const { url, origin, headers } = await sandbox.edit('book/book_session.json');
  await page.goto(url);
  await enter(page, '1. e4 d6');
  await button(page, 'Add line').click();
  await button(page, 'Go on, remove them').click();
  await button(page, 'Save').click();
  await expect(page.getByRole('status')).toContainText('Wrote');

  const copy = await page.request.post(`${origin}/api/books`, {
    headers,
    data: { name: 'copy.json' },
  });
  const change = { add: { lines: [{ moves: 'h4 h5' }], side: 'black' } };
  await page.request.post(`${copy.url()}/${(await copy.json()).id}/edits`, {
    headers,
    data: { change, accept: true },
  });
  expect(build('10')).toMatch(/edits of .*book_session\.json: 1 pin/);
  expect(sandbox.read('book/report.json')).not.toContain('1. h4 h5');
  await expectEntries(page, 10);
  await expect(page.getByRole('status')).toContainText('has changed, as by a rebuild');
  await expect(button(page, 'Undo')).toHaveAttribute('aria-disabled', 'true');

  await addLine(page, '1. a4 e5');
  await button(page, 'Export debut_book.c').click();
  await expect(page.getByRole('status')).toContainText('debut_book_packed.c');
  expect([packed('a4'), packed('e4')]).toEqual(
    ['"e5"', '"d6"'].map((san) => expect.stringContaining(san)),
  );

  sandbox.write('book/debut_book.c', '/* newer */');
  await button(page, 'Export debut_book.c').click();
  await expect(page.getByRole('dialog')).toContainText('Nothing was written');
  await button(page, 'Overwrite it').click();
  await expect.poll(() => sandbox.read('book/debut_book.c')).toContain('debut_book_size = 11');
  await openTab(page, 'Pins and bans');
  await button(page, 'Leave 1. a4 e5 to the build').click();
  await expect(rowsOf(page, 'Pins and bans')).toHaveText([/1\. e4 d6/]);
  // The export saved the entry, and lifting its pin still takes it back.
  await expect(page.getByRole('status')).toHaveText('Removed: 1.');
  await expectEntries(page, 10);
});
