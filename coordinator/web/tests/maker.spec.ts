// A maker's questions, and where their answers lead.
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';

import { expect } from '@playwright/test';
import { Chess } from 'chessops/chess';
import { parseFen } from 'chessops/fen';
import type { NormalMove } from 'chessops/types';
import { parseUci } from 'chessops/util';

import type { BuildReport } from '../src/api/generated';
import { advance, type Bar } from '../src/watch/progress';
import { buildSmall, field, thisRun, unzip } from './maker';
import { games, keyOf, OPENINGS, TABLE_HEADER } from './samples';
import { test, type Sandbox } from './sandbox';
import { button, choose, expectEntries, link } from './user';

const reportIn = (sandbox: Sandbox, folder: string) =>
  JSON.parse(sandbox.read(`${folder}/report.json`)) as BuildReport;

test('a book for a maker’s own table has the keys that their firmware computes', async ({
  page,
  sandbox,
}) => {
  await page.goto((await sandbox.serve()).at('#/build'));
  await expect(page.getByText(/^It takes about \d+ (min|sec)/)).toBeVisible();
  await field(page, 'Chip').selectOption('Cortex-M0');
  await field(page, 'Counted in').selectOption('total');
  await field(page, 'Size').fill('1000');
  await field(page, 'The device plays').selectOption('White');
  await field(page, 'Keys of positions').selectOption('own');
  await choose(page, /^Key table/, 'zobrist_table.h', TABLE_HEADER);
  await button(page, 'Build a book').click();
  await expect(page.getByRole('alert')).toContainText('nothing tells how the firmware makes keys');

  await field(page, 'Key scheme').selectOption('literal');
  await button(page, 'Build a book').click();
  const refusal = /“Size” of 1000 bytes leaves no room.* take (\d+)$/;
  await expect(thisRun(page).getByRole('alert')).toContainText(refusal);
  const code = Number(refusal.exec(await thisRun(page).getByRole('alert').innerText())?.[1]);
  await link(page, 'Change the settings').click();
  await field(page, 'Size').fill(String(code + 48));
  await choose(page, /^Key table/, 'zobrist_table.h', TABLE_HEADER);
  await field(page, 'Key scheme').selectOption('literal');
  await buildSmall(page, 'Build a book', 500);
  await unzip(page, sandbox, 'book');

  const report = reportIn(sandbox, 'book');
  expect(report).toMatchObject({ side: 'white', target: 'cortex-m0', total_bytes: code + 48 });
  const expected = report.moves.map(({ fen, uci }) => {
    const { from, to } = parseUci(uci) as NormalMove;
    return [keyOf(Chess.fromSetup(parseFen(fen).unwrap()).unwrap()), 64 * from + to];
  });
  const rows = [...sandbox.read('book/debut_book.c').matchAll(/\{\s*(0x\w{8})U?,\s*([\dxA-F]+)/g)];
  expect(rows).toHaveLength(6);
  expect(rows.map((row) => row.slice(1).map(Number)).sort()).toEqual(expected.sort());

  await link(page, 'Report').click();
  await expect(page.frameLocator('iframe').locator('body')).toContainText(/Elo/);
  await page.goBack();
  await link(page, 'Open in the editor').click();
  await expect(page.getByRole('combobox', { name: 'Book' })).toHaveText('book.json');
});

test('a result leads to its own book and kit, and to a match with an installed device @unix', async ({
  page,
  sandbox,
}) => {
  await page.goto((await sandbox.serve()).at('#/build'));
  await field(page, 'Size').fill('2');
  await field(page, 'The firmware is written in').selectOption('MicroPython');
  await buildSmall(page, 'Build a book', 500);
  await link(page, 'Open in the editor').click();
  await unzip(page, sandbox, 'edited');
  expect(readdirSync(sandbox.path('edited')).join()).toMatch(/\.py\b/);

  await link(page, 'Rebuild with the edits…').click();
  await field(page, 'Size').fill('3');
  await button(page, 'Rebuild with the edits').click();
  await unzip(page, sandbox, 'rebuilt');
  for (const setting of ['budget = 3', 'nodes = 500', 'kit = "micropython"'])
    expect(sandbox.read('rebuilt/recipe.toml')).toContain(setting);

  await link(page, 'Play a match').click();
  await field(page, 'Device').selectOption('fairymax');
  await page.getByLabel('Its depth').fill('1');
  await field(page, 'Games with the book').fill('2');
  await button(page, 'Play a match').click();
  await expect(thisRun(page)).toContainText(/Elo, measured.*with Fairy-Max/);

  await page.getByRole('link', { name: /^#1 Build/ }).click();
  await button(page, 'Open in the editor').click();
  await expectEntries(page, 2);
});

test('Maia is fetched by name, for a build and for a match with owners @unix', async ({
  page,
  sandbox,
}) => {
  const mirror = createServer((_, response) => response.end('no network')).listen(0, '127.0.0.1');
  await once(mirror, 'listening');
  sandbox.variables.MAIA_MIRROR = `http://127.0.0.1:${(mirror.address() as AddressInfo).port}`;
  sandbox.variables.XDG_CACHE_HOME = sandbox.folder;
  sandbox.write('a.pgn', '1. e4 c5 { [%book] } *');
  await page.goto((await sandbox.edit('a.pgn')).at('#/build?tab=rebuild'));
  await field(page, 'Model of people').selectOption('maia-1500');
  await button(page, 'Rebuild with the edits').click();
  await expect(thisRun(page)).toContainText('maia-1500.pb.gz does not have the checksum');

  await link(page, 'Change the settings').click();
  await expect(field(page, 'Model of people')).toHaveValue('maia-1500');
  await button(page, 'Match').click();
  await field(page, 'Opponent').selectOption('maia-1700');
  await field(page, 'It plays as').selectOption('owners');
  await field(page, 'Owners').fill('1000000');
  await button(page, 'Play a match').click();
  await expect(page.getByRole('alert')).toContainText(/^“Owners” must be 1 to \d+$/);
  await field(page, 'Owners').fill('1');
  await button(page, 'Play a match').click();
  await expect(thisRun(page)).toContainText('maia-1700.pb.gz does not have the checksum');
  mirror.close().closeAllConnections();
});

test('each file of games is counted where it was added, and Build counts what it will use', async ({
  page,
  sandbox,
}) => {
  await page.goto((await sandbox.serve()).at('#/build?tab=games'));
  const add = async (files: Record<string, string>) => {
    const all = Object.entries(files);
    await page
      .getByLabel(/^PGN files/)
      .setInputFiles(
        all.map(([name, text]) => ({ name, mimeType: '', buffer: Buffer.from(text) })),
      );
    await button(page, 'Add to the store').click();
  };
  const added = page.getByRole('list', { name: 'Files' }).getByRole('listitem');
  await add({ 'notes.pgn': 'no chess', 'a.pgn': games(), 'names.tsv': OPENINGS });
  await expect(added).toHaveText([
    /notes\.pgn.*failed/,
    /a\.pgn.*Added500 Known already0 Skipped0/,
    /names\.tsv.*Openings named1/,
  ]);
  const more = '[White "A"]\n\n1. e4 e5 2. Ke3 1-0\n\n[White "B"]\n\n1. a3 a6 1-0\n\n';
  await add({ 'b.pgn': more + games() });
  await expect(added).toHaveText([
    /Added1 Known already500 Skipped1 Skipped for an illegal move: 1\. The first is at line 1\./,
  ]);

  await link(page, 'Build a book').click();
  await expect(page.getByText('the store’s games: 501.')).toBeVisible();
  await page.getByText('Filters').click();
  await button(page, 'Rapid').click();
  await expect(page.getByText('pass the filters: 100 of 501.')).toBeVisible();
  await field(page, 'Size').fill('2');
  await buildSmall(page, 'Build a book', 500);
  await expect(thisRun(page)).toContainText('Games that it was built for: 100.');
});

test('a bar goes on where its total grows, and ends full', () => {
  let bar: Bar | undefined;
  const shareAt = (done: number, total: number) =>
    (bar = advance(bar, { number: 1, name: '', unit: '', done, total, seconds: 0, eta_seconds: 0 }))
      .share;
  expect([shareAt(5, 10), shareAt(5, 45), shareAt(25, 45), shareAt(40, 40)]).toEqual([
    0.5, 0.5, 0.75, 1,
  ]);
});
