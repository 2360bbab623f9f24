// Who may read and change a book.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';

import { expect, type Page } from '@playwright/test';

import { test, TOKEN } from './sandbox';
import { button, expectEntries, link } from './user';

const ADD = { change: { add: { lines: [{ moves: 'd4 d5' }], side: 'black' } }, accept: true };

async function visitAnotherSite(page: Page): Promise<string> {
  const site = createServer((_, response) => response.end('another site')).listen(0, '127.0.0.1');
  await once(site, 'listening');
  const origin = `http://127.0.0.1:${(site.address() as AddressInfo).port}`;
  await page.goto(origin);
  site.close().closeAllConnections();
  return origin;
}

test('a site that is allowed reads with its token, and changes nothing', async ({
  page,
  sandbox,
}) => {
  const token = 'a'.repeat(16);
  const { origin: url } = await sandbox.serve(
    '--allow-origin',
    await visitAnotherSite(page),
    '--admin-token',
    token,
  );
  const statuses = await page.evaluate(
    async ({ url, headers }) => {
      const upload = { headers, method: 'POST', body: '{"name": "a.json"}' };
      const tries = [
        fetch(`${url}/lichess`, { headers }),
        fetch(`${url}/lichess`),
        fetch(`${url}/api/books`, upload),
      ];
      return (await Promise.all(tries)).map(({ status }) => status);
    },
    { url, headers: { authorization: `Bearer ${token}` } },
  );
  expect(statuses).toEqual([200, 401, 403]);
});

test('another site in the same browser reads and changes nothing', async ({
  page,
  request,
  sandbox,
}) => {
  sandbox.write('a.pgn', '1. e4 c5 { [%book] } *');
  const { book, headers } = await sandbox.edit('a.pgn');
  await visitAnotherSite(page);

  const outcomes = await page.evaluate(
    async ({ book, body }) => {
      await fetch(`${book}/edits`, { method: 'POST', mode: 'no-cors', body }).catch(() => {});
      const tries = [
        fetch(book),
        fetch(book, { mode: 'no-cors' }),
        fetch(book, { method: 'DELETE' }),
      ];
      return (await Promise.allSettled(tries)).map((outcome) => outcome.status);
    },
    { book, body: JSON.stringify(ADD) },
  );
  expect(outcomes).toEqual(['rejected', 'rejected', 'rejected']);
  expect(await (await request.get(book, { headers })).json()).toMatchObject({
    entries: 1,
    revision: 0,
  });
  expect(await (await request.post(`${book}/edits`, { data: ADD, headers })).json()).toMatchObject({
    applied: true,
  });
});

test('bad requests get a reason, and change nothing', async ({ request, sandbox }) => {
  sandbox.write('a.pgn', '1. e4 c5 { [%book] } *');
  const { book, origin, headers } = await sandbox.edit('a.pgn');
  const api = `${origin}/api`;
  const endless = [{ moves: 'Nf3 Nf6 Ng1 Ng8 '.repeat(51) }];
  const refusals: [string, object, number, string][] = [
    [`${book}/edits`, { change: { remove_entry: 0 } }, 400, 'give the revision'],
    [`${book}/edits`, { change: { remove_entry: 0 }, revision: 9 }, 409, 'changed elsewhere'],
    [`${book}/edits`, { change: { remove_line: 9 }, revision: 0 }, 404, 'no such row'],
    [`${book}/edits`, { change: { fill: { moves: 'e5' } } }, 400, 'half-move 1'],
    [`${book}/edits`, { change: { add: { lines: endless, side: 'both' } } }, 400, 'limited to'],
    [`${book}/undo`, {}, 400, 'nothing to undo'],
    [`${book}/save`, { name: '../debut_book.c' }, 404, 'no file'],
    [`${api}/books/none/save`, {}, 404, 'no book'],
    [`${api}/books`, { name: 'a.txt', content: '' }, 400, 'extension'],
    [`${api}/almanac`, { budget: 1001 }, 400, 'up to 1000'],
    [
      `${api}/operations/open-book`,
      { path: sandbox.path('a.pgn'), keys: {}, roots: [] },
      403,
      'machine',
    ],
  ];
  for (const [path, data, status, reason] of refusals) {
    const response = await request.post(path, { data, headers });
    expect([response.status(), await response.text()]).toEqual([
      status,
      expect.stringContaining(reason),
    ]);
  }
  expect(await (await request.get(book, { headers })).json()).toMatchObject({
    entries: 1,
    revision: 0,
  });
});

test('a token in the address signs in, and stays in neither the address nor the history', async ({
  page,
  sandbox,
}) => {
  sandbox.write('a.pgn', '1. e4 c5 { [%book] } *');
  const { origin, url } = await sandbox.serve();
  const editor = sandbox.run('edit', 'a.pgn', '--no-browser', '--port', '0');
  const book = /book=\w+/.exec(editor)?.[0];
  await page.goto(url);
  await link(page, 'Watch').click();
  await expect(page.getByRole('region', { name: 'Workers' })).toContainText('embedded');

  await page.goto(`${origin}/#/edit?token=wrong&${book}`);
  await expect(page.getByRole('status')).toContainText('does not know this token');
  await expectEntries(page, 1);

  await button(page, 'Sign out').click();
  await expect(page.getByRole('dialog')).toBeVisible();
  await page.goto(`${origin}/#/edit?${book}&token=${encodeURIComponent(TOKEN)}`);
  await expect(page.getByRole('dialog')).toBeHidden();
  await expectEntries(page, 1);
  const browser = await page.context().newCDPSession(page);
  const { entries } = await browser.send('Page.getNavigationHistory');
  expect(entries.length).toBeGreaterThan(2);
  for (const { url } of entries) expect(url).not.toContain('token');
});

test('a reload while the token of the address is being tried still signs in', async ({
  page,
  sandbox,
}) => {
  await page.route('**/api/offer', () => {}, { times: 1 });
  const unanswered = page.waitForRequest('**/api/offer');
  await page.goto((await sandbox.serve()).url);
  await unanswered;
  await page.reload();
  await expect(button(page, 'Sign out')).toBeVisible();
  await link(page, 'Watch').click();
  await expect(page.getByRole('region', { name: 'Workers' })).toContainText('embedded');
});
