// The coordinator's messages, in the page's own words and language.
import { expect } from '@playwright/test';

import { test } from './sandbox';
import { button, choose, link } from './user';

test('a setting is called by the label of its field', async ({ page, sandbox }) => {
  await page.goto((await sandbox.serve()).url);
  await link(page, 'Build').click();
  await page.getByLabel('Open like people of this rating').fill('5');
  await button(page, 'Build a book').click();
  const alert = page.getByRole('alert');
  await expect(alert).toHaveText(
    '“Open like people of this rating” must be a rating from 400 to 3000',
  );
  await button(page, 'RU').click();
  await expect(alert).toHaveText('«Играть как люди с рейтингом»: нужен рейтинг от 400 до 3000');
});

test('a message inside another is translated, and a name stays as it is', async ({
  page,
  sandbox,
}) => {
  await page.goto((await sandbox.serve()).url);
  await link(page, 'Edit').click();
  await choose(page, /^Book: /, '{cause} {@side}.bin', 'short');
  await button(page, 'Open').click();
  const alert = page.getByRole('alert');
  await expect(alert).toContainText('{cause} {@side}.bin: its 5 bytes are not whole');
  await button(page, 'RU').click();
  await expect(alert).toContainText('{cause} {@side}.bin: размер файла в байтах (5)');
});

test('a message with no translation is folded under general advice', async ({ page, sandbox }) => {
  const cause = { code: 'of-a-later-release', template: 'raise {@new-setting}', args: {} };
  const error = {
    code: 'cannot-read',
    template: 'cannot read {path}: {cause}',
    args: { path: 'a', cause },
  };
  await page.route('**/api/status', (route) =>
    route.fulfill({ status: 400, json: { kind: 'limit', error } }),
  );
  await page.goto((await sandbox.serve()).url);
  await link(page, 'Watch').click();
  const alert = page.getByRole('alert');
  await expect(alert).toHaveText('cannot read a: raise “new setting”');
  await button(page, 'RU').click();
  await expect(alert).toContainText('Значение вне допустимых пределов.');
  await expect(alert.locator('details')).toContainText('cannot read a');
});

test('a build’s warning is worded by the page', async ({ page, sandbox }) => {
  await page.goto((await sandbox.serve()).url);
  await link(page, 'Build').click();
  await page.getByLabel('Size').fill('2');
  await page.getByText('More settings').click();
  await page.getByLabel('Positions searched').fill('2000');
  await page.getByLabel('The most that a move may lose').fill('5');
  await button(page, 'Build a book').click();
  const warnings = page.locator('main .warn');
  await expect(
    warnings.filter({ hasText: 'a high “The most that a move may lose, in pawns”' }),
  ).toBeVisible();
  await button(page, 'RU').click();
  await expect(warnings.filter({ hasText: 'Высокое значение «Допустимая потеря' })).toBeVisible();
  await expect(page.locator('main')).not.toContainText('--');
});
