// From a build or an old file, through the editor, to a device and the next build.
import { existsSync } from 'node:fs';

import { expect } from '@playwright/test';

import { hex, sessionOf, TABLE_HEADER, type Session } from './samples';
import { test } from './sandbox';
import {
  addLine,
  button,
  choose,
  downloadBy,
  drag,
  enter,
  expectEntries,
  openTab,
  rowsOf,
} from './user';

const SMALL = ['--budget', '8', '--nodes', '2000'];

const SEARCH = `#include <stdio.h>
#include <stdlib.h>
#include "debut_book.c"
static int compare(const void *key, const void *row) {
  uint32_t a = *(const uint32_t *)key, b = ((const polyglot_entry_t *)row)->key;
  return (a > b) - (a < b);
}
int main(int count, char **words) {
  uint32_t key = count > 1 ? strtoul(words[1], 0, 0) : 0;
  const polyglot_entry_t *row = bsearch(&key, debut_book, debut_book_size, sizeof *row, compare);
  printf("%d of %d", row ? row->move : 0, debut_book_size);
}
`;

test('a move added by mouse to a generated book is found in the compiled export', async ({
  page,
  sandbox,
}) => {
  sandbox.write('table.h', TABLE_HEADER);
  sandbox.run(
    'build',
    '--out',
    'book',
    '--zobrist',
    'table.h',
    '--key-scheme',
    'literal',
    ...SMALL,
  );
  await page.goto((await sandbox.edit('book/book_session.json')).url);
  await openTab(page, 'Verify');
  await expect(page.getByText('No faults.')).toBeVisible();
  await expect(page.locator('.meter b')).toHaveText('64');

  await drag(page, 'h2h4', 'e7e5');
  await button(page, 'Add line').click();
  await expect(page.getByText('Entries that a game can reach: 9 of 9')).toBeVisible();
  await expect(page.locator('.meter b')).toHaveText('72');
  await button(page, 'Export debut_book.c').click();
  await expect(page.getByRole('status')).toContainText('Wrote');

  sandbox.write('search.c', SEARCH);
  sandbox.exec('gcc', '-Wall', '-Werror', '-Ibook', 'search.c', '-o', 'search');
  const [key = 0, , , code] = sessionOf('h4 e5').book[0] ?? [];
  expect(sandbox.exec('./search', hex(key))).toBe(`${code} of 9`);
});

test('an old session that is opened and saved keeps every row, right or wrong', async ({
  page,
  sandbox,
}) => {
  const old = sessionOf('e4 c5', 'e4 c5 Nf3 d6', 'd4 d5', 'd4 d5');
  old.book.push([5, 'a7a6', 'a6', 3112]);
  old.lines.push(['Сицилианская <img src=x onerror="throw 1">', ['e2e5'], 7]);
  const text = `\uFEFF${JSON.stringify({ ...old, window: [800, 600] }, null, 2).replaceAll('\n', '\r\n')}`;
  sandbox.write('book_session.json', text);
  sandbox.write('zobrist_table.h', TABLE_HEADER);
  await page.goto((await sandbox.edit('book_session.json')).url);

  await page.getByLabel('Search entries').fill(hex(old.book[1]?.[0] ?? 0));
  await expect(rowsOf(page, 'Entries')).toHaveText([/1\. e4 c5 2\. Nf3 d6/]);
  await openTab(page, 'Lines');
  await expect(rowsOf(page, 'Lines')).toHaveCount(5);
  await page.getByLabel('Search lines').fill('0x7');
  await expect(rowsOf(page, 'Lines').last()).toContainText('Сицилианская <img src=x');
  await openTab(page, 'Verify');
  for (const fault of [
    'Duplicate entries',
    'Entries that no game reaches',
    'Lines that cannot be played',
  ]) {
    await expect(page.getByText(fault)).toBeVisible();
  }

  await button(page, 'Save').click();
  await expect(page.getByRole('status')).toContainText('Wrote');
  expect(JSON.parse(sandbox.read('book_session.json'))).toEqual({ ...old, window: [800, 600] });
  expect(sandbox.read('book_session.json.bak')).toBe(text);
});

test('a pin and a ban survive a killed server and a rebuild', async ({ page, sandbox }) => {
  const moves = (line: string) =>
    sandbox.run('book', 'probe', 'book/book_session.json', '--moves', line, '--json');
  sandbox.run('build', '--out', 'book', ...SMALL);
  const banned = /"san": "(.*)"/.exec(moves('e4'))?.[1];
  const server = await sandbox.edit('book/book_session.json');
  await page.goto(server.url);
  await addLine(page, '1. a4 e5');
  await enter(page, '1. e4 e5');
  await page.keyboard.press('ArrowLeft');
  await button(page, `Remove ${banned}`).click();
  await button(page, 'Go on, remove them').click();
  await openTab(page, 'Pins and bans');
  await expect(rowsOf(page, 'Pins and bans')).toHaveText([/1\. e4 .*Banned/, /1\. a4 e5.*Pinned/]);
  await server.kill();

  sandbox.run('build', '--out', 'book', ...SMALL);
  expect(moves('a4')).toContain('"san": "e5"');
  expect(moves('e4')).toContain('"san"');
  expect(moves('e4')).not.toContain(`"san": "${banned}"`);
});

test('a reload, a second tab and a killed server lose no edit, nor its undo', async ({
  page,
  context,
  sandbox,
}) => {
  sandbox.write('a.pgn', '1. e4 c5 { [%book] } *');
  const server = await sandbox.edit('a.pgn');
  await page.goto(server.url);
  await addLine(page, '1. d4 d5');
  await page.reload();
  await expectEntries(page, 2);

  const second = await context.newPage();
  await second.goto(server.url);
  await addLine(second, '1. c4 e5');
  await server.kill();
  await page.bringToFront();
  await expect(page.locator('.banner')).toContainText('does not answer');
  await sandbox.edit('a.pgn', '--port', new URL(server.url).port);
  await expectEntries(page, 3);
  await page.keyboard.press('Control+z');
  await page.keyboard.press('Control+z');
  await expectEntries(second, 1);
  await button(second, 'Redo').click();
  await expect(rowsOf(page, 'Entries')).toHaveText([/1\. e4 c5/, /1\. d4 d5/]);
  expect(sandbox.read('a.pgn')).toBe('1. e4 c5 { [%book] } *');
});

test('an upload needs its table, and is saved as a download', async ({ page, sandbox }) => {
  const old = sessionOf('e4 c5', 'e4 c5 Nf3 d6', 'd4 d5');
  await page.goto((await sandbox.serve()).at('#/edit'));
  await choose(page, /^Book:/, 'broken.json', '{"book": 1}');
  await button(page, 'Open').click();
  await expect(page.getByRole('alert')).toContainText(/^broken\.json: it is not a book session/);
  await choose(page, /^Book:/, '<i>mine.json', JSON.stringify(old));
  await button(page, 'Open').click();
  await expect(page.getByText('keys do not come from the table in use')).toBeVisible();
  await expect(page.getByRole('combobox', { name: 'Book' })).toHaveText('<i>mine.json');

  await button(page, 'Open…').click();
  await choose(page, /^Book:/, '<i>mine.json', JSON.stringify(old));
  await choose(page, /^Key table/, 'zobrist_table.h', TABLE_HEADER);
  await button(page, 'Open').click();
  await expect(page.getByText('keys do not come from the table in use')).toBeHidden();
  await addLine(page, '1. c4 e5');
  const saved = JSON.parse(await downloadBy(page, button(page, 'Save'))) as Session;
  expect(saved.book).toEqual([...old.book, ...sessionOf('c4 e5').book]);
  expect(existsSync(sandbox.path('<i>mine.json'))).toBe(false);

  await button(page, 'Open…').click();
  await choose(page, /^Book:/, '<i>mine.json', JSON.stringify(old));
  await button(page, 'Open').click();
  await expect(page.getByRole('status')).toContainText('This is a fresh copy');
  await expectEntries(page, 3);
});

test('`tabiya edit` hands its book to the daemon that has the store', async ({ page, sandbox }) => {
  sandbox.write('a.pgn', '1. e4 c5 *');
  const daemon = await sandbox.serve();
  const url = sandbox.run('edit', 'a.pgn', '--no-browser', '--port', '0').trim();
  expect(url).toContain(daemon.origin);
  await page.goto(daemon.at(url));
  await expectEntries(page, 2);
});
