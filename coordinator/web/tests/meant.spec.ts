// An action goes once to the book that it was meant for.
import { expect, type Page } from '@playwright/test';

import { thisRun } from './maker';
import { test } from './sandbox';
import { button, enter, expectEntries, link, notation, rowsOf } from './user';

const picker = (page: Page) => page.getByRole('combobox', { name: 'Book' });

test('edits and their warnings stay with their book, and a closed book is not swapped', async ({
  page,
  sandbox,
}) => {
  sandbox.write('a.pgn', '1. e4 c5 { [%book] } *');
  const { url, origin, headers, book } = await sandbox.edit('a.pgn');
  const other = await page.request.post(`${origin}/api/books`, {
    headers,
    data: { name: 'b.json' },
  });
  const entriesOf = async (route: string) =>
    (await (await page.request.get(route, { headers })).json()).entries;
  await page.goto(url);
  await expectEntries(page, 1);

  // The engine's answer is held up until the other book is on the screen.
  let release = () => {};
  const held = new Promise<void>((resolve) => (release = resolve));
  await page.route('**/edits', (route) => held.then(() => route.continue()));
  await enter(page, '1. d4 g5');
  await button(page, 'Add line').click();
  await button(page, 'Add line').click();
  await picker(page).selectOption('b.json');
  await expect(page.getByText('Nothing here yet.')).toBeVisible();
  release();
  await expect(page.getByRole('dialog')).toContainText(/Before you change .*a\.pgn/);
  await button(page, 'Add anyway').click();
  await expect(page.getByRole('status')).toHaveText(/a\.pgn: Added: 1\. d4 g5\.$/);
  await expect(page.getByRole('dialog')).toBeHidden();
  const b = `${other.url()}/${(await other.json()).id}`;
  expect([await entriesOf(book), await entriesOf(b)]).toEqual([2, 0]);

  await page.request.delete(b, { headers });
  await expect(page.getByRole('alert')).toContainText('has been closed');
  await picker(page).selectOption({ index: 1 });
  await expect(rowsOf(page, 'Entries')).toHaveCount(2);
  await expect(notation(page)).not.toContainText('g5');
});

test('clicks while Tabiya is down make one run, and a cancelled build leaves no book', async ({
  page,
  sandbox,
}) => {
  sandbox.write('t.toml', '[recipes.nightly]\n');
  const flags = ['--config', 't.toml', '--workers', '0'];
  const server = await sandbox.serve(...flags);
  await page.goto(server.at('#/watch'));
  await expect(button(page, 'Rebuild now')).toBeVisible();
  await server.kill();
  for (let times = 0; times < 3; times++) await button(page, 'Rebuild now').dispatchEvent('click');
  for (const elsewhere of ['Games', 'Match']) {
    await link(page, 'Build').click();
    await button(page, elsewhere).click();
    await button(page, 'New book').click();
    await button(page, 'Build a book').click({ force: true });
  }
  const { origin, headers } = await sandbox.serve(...flags, '--http', new URL(server.url).host);
  const listed = async (what: string) =>
    (await page.request.get(`${origin}/api/${what}`, { headers })).json();
  await expect(thisRun(page)).toContainText('book.json');
  await expect(button(page, 'Rebuild now')).toHaveAttribute('aria-disabled', 'false');
  expect(await listed('runs')).toHaveLength(2);

  await link(page, 'Build').click();
  await button(page, 'Match').click();
  await expect(button(page, 'Play a match')).toBeHidden();
  await link(page, 'Watch').click();
  await button(page.getByRole('listitem').filter({ hasText: 'book.json' }), 'Cancel').click();
  await button(page, 'Cancel the run').click();
  await expect.poll(() => listed('books')).toEqual([]);
});

test('going back to a release says first that it holds rebuilds back', async ({
  page,
  sandbox,
}) => {
  sandbox.write('t.toml', '[recipes.nightly]\nbudget = 1\nnodes = 200\n');
  const { at } = await sandbox.serve('--config', 't.toml');
  for (let times = 0; times < 2; times++) sandbox.run('releases', 'rebuild', 'nightly');
  await page.goto(at('#/watch'));
  const makeCurrent = async (name: string) => {
    const release = page.locator('.release', { hasText: name });
    await release.getByText(name).click();
    await button(release, 'Make current').click();
  };
  const schedules = page.getByRole('region', { name: 'Schedules' });
  await makeCurrent('nightly #1');
  await expect(page.getByRole('dialog')).toContainText('every later rebuild will be held back');
  await button(page, 'Go back to this release').click();
  await expect(schedules).toContainText('rebuilds are held back');
  await makeCurrent('nightly #2');
  await expect(schedules).not.toContainText('rebuilds are held back');
});
