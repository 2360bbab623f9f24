// What the forms send. The requests are held back, so that no build runs.
import { expect, type Page } from '@playwright/test';

import { test } from './sandbox';
import { button, link, openTab } from './user';

/** Presses a button, and gives the body that it posts to `route`. */
async function posted(page: Page, action: string, route: string) {
  const refusal = { status: 400, json: { kind: 'invalid', error: 'held back' } };
  await page.route(`**/api/${route}`, (one) =>
    one.request().method() === 'POST' ? one.fulfill(refusal) : one.continue(),
  );
  const [request] = await Promise.all([
    page.waitForRequest((one) => one.method() === 'POST' && one.url().endsWith(route)),
    button(page, action).click(),
  ]);
  await expect(button(page, action)).toBeEnabled();
  return request.postDataJSON();
}

test('Rebuild shows the recipe, and sends only what was changed', async ({ page, sandbox }) => {
  sandbox.write('a.pgn', '1. e4 c5 { [%book] } *');
  const settings = {
    side: 'white',
    format: 'packed',
    limit: { bytes: ['packed', 900] },
    threshold: 25,
    variety: 0.125,
    effort: { depth: 9 },
    device: { name: 'gone', effort: { nodes: 500 } },
    bonus: 0.01,
    filter: { ratings: [1600], speeds: [], since: null, until: null },
  };
  const named = { games: ['/a/club.pgn'], model: ['/a/my.pb.gz'], pin: ['1. e4 c5'] };
  await page.route('**/worth?*', async (route) =>
    route.fulfill({ json: { ...(await (await route.fetch()).json()), settings, named } }),
  );
  await page.goto((await sandbox.edit('a.pgn')).url);
  await openTab(page, 'Worth');
  await link(page, 'Rebuild with the edits…').click();
  await expect(page.getByLabel('The device plays')).toHaveValue('white');
  await expect(page.getByLabel('Size')).toHaveValue('900');
  await expect(page.getByLabel('Device', { exact: true })).toHaveValue('gone');
  await expect(page.getByText('Filters: 1600')).toBeVisible();
  await expect(page.getByText('its recipe names: club.pgn.')).toBeVisible();
  await expect(page.getByText('So do “Pinned moves”.')).toBeVisible();
  await expect(page.getByLabel('Model of people')).toHaveValue('/a/my.pb.gz');
  await expect(page.getByLabel('Gain to give up')).toHaveValue('12.5');
  const sent = async () =>
    (await posted(page, 'Rebuild with the edits', 'operations/books-build')).settings;
  expect(await sent()).toEqual({});

  await page.getByLabel('Size').fill('800');
  await page.getByLabel('Model of people').selectOption('');
  await page.getByLabel('The most that a move may lose').clear();
  expect(await sent()).toEqual({
    limit: { bytes: ['packed', 800] },
    network: null,
    threshold: null,
  });
});

test('an upload names its key scheme and its known keys', async ({ page, sandbox }) => {
  await page.goto((await sandbox.serve()).at('#/edit'));
  const sent = () => posted(page, 'Start an empty book', 'books');
  expect(await sent()).toEqual({ name: 'book_session.json' });
  await page.getByLabel('Key scheme').selectOption('polyglot');
  await page.getByLabel('Known keys').fill('1. e4=0x1234abcd \n\n1. d4=7\n');
  expect(await sent()).toMatchObject({
    key_scheme: 'polyglot',
    known_key: ['1. e4=0x1234abcd', '1. d4=7'],
  });
});
